"""Commands for an author's own machine, which need no arena."""
