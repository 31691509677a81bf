"""One lazy view of a checkout: its status, its check and the write gate."""
