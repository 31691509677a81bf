"""Misspell each word a few times: hit a neighbouring key, or swap two letters."""

import csv
import json
import random
from pathlib import Path

from layout import neighbours

TYPOS_A_WORD = 4


def misspell(word: str, dice: random.Random) -> str:
    place = int(dice.random() * len(word))
    if dice.random() < 0.4 and place + 1 < len(word) and word[place] != word[place + 1]:
        return word[:place] + word[place + 1] + word[place] + word[place + 2 :]
    keys = neighbours(word[place])
    return word[:place] + keys[int(dice.random() * len(keys))] + word[place + 1 :]


def main() -> None:
    dice = random.Random(7)
    words = Path("words.txt").read_text().split()
    rows = [(misspell(word, dice), word) for word in words for _ in range(TYPOS_A_WORD)]
    with open("typos.csv", "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("typed", "meant"), *rows])
    Path("results").mkdir(exist_ok=True)
    Path("results/data.json").write_text(json.dumps({"words": len(words), "typos": len(rows)}) + "\n")


if __name__ == "__main__":
    main()
