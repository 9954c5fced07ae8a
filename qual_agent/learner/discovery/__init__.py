"""How knowledge is found: the search for rules, contexts, landmarks and policies."""
