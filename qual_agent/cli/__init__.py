"""The qual-agent program."""
