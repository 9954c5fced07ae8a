"""A robot that teaches itself readable rules, and turns them into skills."""
