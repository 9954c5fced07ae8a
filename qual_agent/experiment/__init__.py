"""Running an agent in a world, judging it, and keeping the results."""
