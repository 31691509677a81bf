"""One piece of wiring: an edit to one file that knows how to undo itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple


@dataclass(frozen=True)
class Piece(ABC):
    """A file that is absent is the empty text. Each method may raise `Unsafe`."""

    path: str
    is_program: ClassVar[bool] = False

    @abstractmethod
    def add(self, text: str) -> str:
        """Changes nothing where the piece is there already."""

    @abstractmethod
    def remove(self, text: str) -> str:
        """Changes nothing where the piece is not there."""

    def by_hand(self) -> str:
        """What a person would add."""
        return self.add("")

    def flaw(self, text: str) -> str:
        """Why the piece has no effect in a file that `add` returned, if it has none."""
        return ""


class Chore(NamedTuple):
    """What is left for a person to do."""

    path: str
    reason: str
    add: str = ""
