"""The real data sets: where each comes from, and the rules that clean it."""
