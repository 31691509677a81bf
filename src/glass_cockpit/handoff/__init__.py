"""Who owns a checkout, and what the last agent verified."""
