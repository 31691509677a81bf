"""Rules about changed lines."""
