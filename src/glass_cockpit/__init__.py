"""Cockpit shows what is true of a project, from git, the disk and recorded runs."""

__version__ = "0.2.0"
