"""The log: immutable event files, their index and their journal."""
