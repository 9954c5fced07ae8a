"""Numbers to symbols: noise and gaps, quantity spaces, events and goals."""
