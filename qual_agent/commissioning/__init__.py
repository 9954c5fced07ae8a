"""Bringing a real arm into use: writing its config, and finding what is wrong with it."""
