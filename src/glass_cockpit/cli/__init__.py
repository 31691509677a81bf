"""The command line, a thin surface over the table of operations."""
