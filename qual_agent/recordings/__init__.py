"""Recorded runs, as the observations and commands that an agent can watch."""
