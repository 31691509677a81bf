"""Edits to data, folders and other programs' files. Each runs with strace and without."""

from cases import data_files, data_programs, data_runs

CASES = [*data_files.CASES, *data_programs.CASES, *data_runs.CASES]
