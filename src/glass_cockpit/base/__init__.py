"""What every part stands on. Nothing here loads msgspec by itself, so a project with no events starts fast."""
