"""The command line: arguments become API calls."""
