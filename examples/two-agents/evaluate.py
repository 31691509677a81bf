"""Have one corrector mend every typo, and grade it."""

import argparse
import csv
import json
from functools import partial
from pathlib import Path

from correctors import ARMS
from judge import accuracy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arm", choices=ARMS, required=True)
    arm = parser.parse_args().arm
    words = Path("words.txt").read_text().split()
    with open("typos.csv", newline="") as file:
        pairs = [(min(words, key=partial(ARMS[arm], row["typed"])), row["meant"]) for row in csv.DictReader(file)]
    Path(f"results/{arm}.json").write_text(json.dumps({"acc": round(accuracy(pairs), 4)}) + "\n")


if __name__ == "__main__":
    main()
