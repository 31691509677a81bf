"""Scales a count."""

FACTOR = 2


class Scale:
    def apply(self, count: int, *, offset: float = 0.5) -> float:
        return float(f"{count * FACTOR + offset:.2f}")

    def describe(self) -> str:
        return "doubles"
