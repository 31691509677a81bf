"""Edits to Python code. Each runs on Python 3.11, where reach is static, and on 3.15, where it is watched."""

from cases import code_classes, code_definitions, code_launching, code_newest, code_reflection, code_tests

CASES = [
    *code_definitions.CASES,
    *code_classes.CASES,
    *code_reflection.CASES,
    *code_launching.CASES,
    *code_newest.CASES,
    *code_tests.CASES,
]
