"""Inputs that are nearly right, which get further into a parser than noise does."""

import copy
import itertools
import os
import time

from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

SECONDS, SEED = float(os.environ.get("FUZZ_SECONDS", 30)), int(os.environ.get("SEED", 0))
_ODD_VALUES = [
    None,
    True,
    0,
    -1,
    2**63,
    10**400,
    1e308,
    -1e-320,
    "",
    "x",
    "..",
    "~",
    "a\0b",
    "\n",
    "-x",
    "[",
    "9" * 5000,
]
_ODD_VALUES += [[], {}, [[]], [""], {"": ""}]


def for_a_while(*strategies):
    """Tries the function at once, in batches with a seed each, until the time is up."""

    def attempt(check):
        batch = settings(max_examples=50, database=None, deadline=None, suppress_health_check=list(HealthCheck))
        end, tried = time.monotonic() + SECONDS, itertools.count()

        def counted(values):
            next(tried)
            check(*values)

        for number in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(SEED * 10**6)):
            seed(number)(batch(given(st.tuples(*strategies))(counted)))()
        print(f"{next(tried):,} inputs")

    return attempt


def made_of(pieces, most=25):
    """Text from a format's own pieces, with a stray character now and then."""
    piece = st.sampled_from(pieces)
    return st.lists(st.one_of(piece, piece.map(str), st.characters(codec="utf-8")), max_size=most).map("".join)


@st.composite
def spliced(draw, sample):
    """Stretches of it are cut out, copied elsewhere, or replaced by noise."""
    for _ in range(draw(st.integers(1, 3))):
        start, source = (draw(st.integers(0, len(sample))) for _ in range(2))
        new = draw(st.binary(max_size=3) | st.integers(0, 80).map(lambda size, at=sample[source:]: at[:size]))
        sample = sample[:start] + new + sample[start + draw(st.integers(0, 80)) :]
    return sample


@st.composite
def altered(draw, document):
    """A JSON document with a few values removed, or replaced by odd ones or by others of its own."""
    dice, document = draw(st.randoms(use_true_random=False)), copy.deepcopy(document)
    for _ in range(dice.randint(1, 3)):
        if places := list(_places(document)):
            parent, key = dice.choice(places)
            values = [*_ODD_VALUES, *(holder[name] for holder, name in places)]
            alike = [value for value in values if type(value) is type(parent[key])]
            parent[key] = copy.deepcopy(dice.choice(dice.choice([_ODD_VALUES, alike, alike[:8]])))
            if dice.random() > 0.8:
                del parent[key]
    return document


def _places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from _places(node[key])
