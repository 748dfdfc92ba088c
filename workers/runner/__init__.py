"""The process that runs uploaded bots, each seat and game in a sandbox of its own."""
