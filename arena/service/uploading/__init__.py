"""Taking in uploads, and telling their owners of versions, trials and logs."""
