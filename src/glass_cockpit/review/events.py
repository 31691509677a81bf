"""The events of review."""

EVENTS = ()
