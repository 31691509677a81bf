"""What every part stands on. Nothing here imports msgspec, so a project with no events starts fast."""
