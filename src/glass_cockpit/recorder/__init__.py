"""Running a command, and observing what it touches."""
