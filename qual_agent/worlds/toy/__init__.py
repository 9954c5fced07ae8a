"""Small, fast worlds whose parameters are drawn at random, to show that the learner is general."""
