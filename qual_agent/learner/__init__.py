"""The learner: from numbers to symbols, to rules, to skills. It knows nothing of any one robot."""
