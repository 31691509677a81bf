"""The server and its pages, a thin surface over the table of operations."""
