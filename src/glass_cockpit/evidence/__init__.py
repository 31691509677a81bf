"""Runs, what they depend on, and the claims that cite them."""
