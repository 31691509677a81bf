"""From red back to green: which runs to repeat, in what order, and exactly how."""
