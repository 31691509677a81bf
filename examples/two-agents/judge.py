"""Grades a corrector's answers."""


def is_correct(answer: str, meant: str) -> bool:
    return answer == meant


def accuracy(pairs: list[tuple[str, str]]) -> float:
    return sum(is_correct(answer, meant) for answer, meant in pairs) / len(pairs)
