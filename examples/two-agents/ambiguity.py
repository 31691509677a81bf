"""Counts the typos that are no nearer to the word meant than to another."""

import csv
import json
from pathlib import Path

from correctors import letters


def main() -> None:
    words = Path("words.txt").read_text().split()
    with open("typos.csv", newline="") as file:
        rows = [(row["typed"], row["meant"]) for row in csv.DictReader(file)]
    ambiguous = sum(
        any(letters(typed, word) <= letters(typed, meant) for word in words if word != meant) for typed, meant in rows
    )
    Path("results/ambiguity.json").write_text(json.dumps({"share": round(ambiguous / len(rows), 4)}) + "\n")


if __name__ == "__main__":
    main()
