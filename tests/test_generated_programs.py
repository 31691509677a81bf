"""No edit that changes a generated program's result leaves its claim valid."""

import json
import re
import tempfile
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from rig import Repo

# Each defines something called NAME that yields BODY, and gives the expression that uses it.
SHAPES = [
    ("NAME = BODY", "NAME"),
    ("def NAME():\n    return BODY", "NAME()"),
    ("def NAME(k=DIGIT):\n    return k + BODY", "NAME()"),
    ("def NAME():\n    yield BODY", "next(NAME())"),
    ("def NAME_old():\n    return BODY\nNAME = NAME_old", "NAME()"),
    ("def NAME_a():\n    return BODY\ndef NAME_b():\n    return DIGIT\nNAME = {'a': NAME_a, 'b': NAME_b}",
     "NAME['a']()"),
    ("def NAME_a():\n    return BODY\ndef NAME(arm):\n    return globals()['NAME_' + arm]()", "NAME('a')"),
    ("NAME = []\n@NAME.append\ndef NAME_step():\n    return BODY", "NAME[False]()"),
    ("class NAME:\n    k = DIGIT\n    def __call__(self):\n        return self.k + BODY", "NAME()()"),
    ("class NAME:\n    @property\n    def value(self):\n        return BODY\n    def idle(self):\n        return DIGIT",
     "NAME().value"),
    ("class NAME_base:\n    def get(self):\n        return BODY\nclass NAME(NAME_base):\n    pass", "NAME().get()"),
    ("def NAME():\n    return int(open('NAME.txt').read()) + BODY", "NAME()"),
]  # fmt: skip
# How a module gets at a name in another: the import, and what then stands for the name.
IMPORTS = [
    ("import MODULE", "MODULE.NAME"),
    ("import MODULE as MODULE_", "MODULE_.NAME"),
    ("from MODULE import NAME", "NAME"),
    ("from MODULE import NAME as NAME_", "NAME_"),
    ("from MODULE import *", "NAME"),
    ("import MODULE", "getattr(MODULE, 'NAME'.lower())"),
]
DIGIT = r"(?<!\w)\d(?!\w)"


def term(random, module, defined, imports):
    """An expression that uses one of the things defined so far."""
    home, name, use = random.choice(defined)
    if home != module:
        statement, spelling = (text.replace("MODULE", home).replace("NAME", name) for text in random.choice(IMPORTS))
        imports.append(statement)
        name = spelling
    return use.replace("NAME", name)


def program(random):
    files, defined = {}, []
    for module in ("alpha", "beta", "gamma"):
        imports, pieces = [], []
        for name in (f"{module[0]}_{letter}" for letter in "xyz"):
            shape, use = random.choice(SHAPES)
            terms = [term(random, module, defined, imports) for _ in range(random.randint(0, 2) if defined else 0)]
            pieces.append(shape.replace("NAME", name).replace("BODY", " + ".join(["DIGIT", *terms])))
            files |= {f"{name}.txt": "1"} if "open(" in shape else {}
            defined.append((module, name, use))
        files[f"{module}.py"] = "\n\n".join(["\n".join(imports), *pieces]).replace("DIGIT", "1").lstrip() + "\n"
    imports = []
    value = " + ".join(term(random, "main", defined[-4:], imports) for _ in range(2))
    files["main.py"] = "\n".join(["import json", *imports, f"json.dump({{'v': {value}}}, open('out.json', 'w'))\n"])
    return files


def edited(random, text):
    """One number changed, a neighbouring pair of definitions swapped, or a definition or a method added."""
    pieces = text.strip().split("\n\n")
    at = random.randrange(len(pieces))
    match random.choice(["number", "number", "number", "swap", "redefine", "override"]):
        case "swap" if at:
            pieces[at - 1 : at + 1] = pieces[at], pieces[at - 1]
        case "redefine" if names := re.findall(r"\b[abg]_[xyz]\w*", text):
            pieces.insert(at + 1, f"def {random.choice(names)}(*_):\n    return 7")
        case "override" if "    pass" in text:
            return text.replace("    pass", "    def get(self):\n        return 7", 1)
        case _:
            place = random.choice([found.start() for found in re.finditer(DIGIT, text)])
            return f"{text[:place]}2{text[place + 1 :]}"
    return "\n\n".join(pieces) + "\n"


def result(repo):
    """With no Cockpit. None if the program fails."""
    failed = repo.call("python main.py", expect=None).returncode
    return None if failed else json.loads(repo.read("out.json"))["v"]


def verdicts(random, repo):
    """For each of a few edits: the claim's status, whether the result changes, and what the edit was."""
    files = program(random)
    for name, text in files.items():
        repo.write(name, text)
    repo.run("python main.py")
    repo.claim()
    recorded = repo.read("out.json")
    for name in random.choices(sorted(files.keys() - {"main.py"}), k=8):
        repo.write(name, text := edited(random, files[name]))
        yield repo.status(), result(repo) != json.loads(recorded)["v"], f"{name} became:\n{text}\nin {files}"
        repo.write(name, files[name])
        repo.write("out.json", recorded)


@pytest.mark.parametrize("version", ["3.11", "3.15"])
def test_an_edit_that_changes_the_result_is_never_valid(version):
    seen = Counter()

    @settings(
        max_examples=15,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.randoms(use_true_random=True))
    def check(random):
        with tempfile.TemporaryDirectory() as folder:
            repo = Repo(folder)
            repo.use_version(version)
            # Python would trust its bytecode after a quick edit of the same size.
            repo.env["PYTHONDONTWRITEBYTECODE"] = "1"
            for status, changes, edit in verdicts(random, repo):
                assert not (changes and status == "valid"), edit
                seen[changes, status] += 1

    check()
    assert seen[True, "recheck"] >= 20, seen
    assert seen[False, "valid"] >= 20, seen
