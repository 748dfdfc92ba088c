"""`arena up`: finds a Redis, then starts, watches and stops the service's processes. Unix only."""
