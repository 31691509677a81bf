"""The table of operations, and the verbs that combine parts."""
