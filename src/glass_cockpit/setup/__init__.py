"""Wiring agents and git to Cockpit, and undoing that."""
