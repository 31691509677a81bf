"""The files that say where a project stands, and the rules that hold them to the disk and git."""
