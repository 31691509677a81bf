"""Edits to data, folders and other programs' files. Each runs with strace and without."""

from cases import Case, writes

RATES = {"main.py": writes("open('rates/eu.txt').read()"), "rates/eu.txt": "20", "rates/us.txt": "7"}

CASES = [
    Case("file-that-was-read", True, RATES, [("rates/eu.txt", "20", "21")]),
    Case("file-beside-it", False, RATES, [("rates/us.txt", "7", "8")]),
]
