"""One module a node, each with a function named `main`."""
