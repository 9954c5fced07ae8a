"""One module a command, each with a function named `command`. Heavy imports wait until it runs."""
