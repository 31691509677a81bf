"""Having other processes record commands: on this machine, or as Slurm jobs."""
