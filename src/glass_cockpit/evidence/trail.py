"""Remembering which questions an answer rested on, so that it can be kept until one of them changes."""

from collections.abc import Callable, Hashable
from typing import Any

Question = tuple[str, ...]


class Trail:
    def __init__(self) -> None:
        self._asked: set[Question] = set()
        self._known: dict[Hashable, tuple[Any, set[Question]]] = {}

    def note(self, question: Question) -> None:
        self._asked.add(question)

    def follow[T](self, work: Callable[[], T]) -> tuple[T, set[Question]]:
        """The result of some work, and all that it asked."""
        outer, self._asked = self._asked, set()
        try:
            return work(), self._asked
        finally:
            outer |= self._asked
            self._asked = outer

    def once[T](self, key: Hashable, work: Callable[[], T]) -> T:
        """Do the work the first time only. Each caller still rests on what it asked."""
        if key not in self._known:
            self._known[key] = self.follow(work)
        else:
            self._asked |= self._known[key][1]
        result: T = self._known[key][0]
        return result

    def forget(self, key: Hashable) -> None:
        del self._known[key]
