"""How knowledge is used: backchaining, attempts, and choosing what to practise."""
