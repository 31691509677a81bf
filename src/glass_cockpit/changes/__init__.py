"""What differs from HEAD, and who reported it."""
