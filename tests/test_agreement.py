"""Which numbers a claim's text may hold."""

import pytest

from glass_cockpit.base.errors import Refused
from glass_cockpit.evidence.agreement import Agreement
from glass_cockpit.evidence.events import Citation, ClaimMade


def is_allowed(text, values, command="python eval.py"):
    citations = [Citation("R-00000000", "out.json", f"f{place}", value) for place, value in enumerate(values)]
    try:
        Agreement(ClaimMade("C-00000000", text, citations)).require_true(command.split()[1:])
    except Refused:
        return False
    return True


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Accuracy is 91.25%", [0.9125]),
        ("Accuracy is 91.25%", [91.25]),
        ("Accuracy is 91.3 %, or 91.2%, or 91 percent, or .91.", [0.9125]),
        (r"Accuracy is 91.25\%", [0.9125]),
        ("Up 0.0625, which is 6.25 points, or 1.07x", [0.9125, 0.85]),
        ("It moved by -0.0625", [0.9125, 0.85]),
        ("The bias is \u22120.5", [-0.5]),
        ("Between 0.85-0.91", [0.9125, 0.85]),
        ("There are 1,234 rows", [1234]),
        ("Errors are 0.5%, and B gains 0.3 points", [0.5, 91.3, 91.0]),
        ("The loss is 1.2e-4", [0.000123]),
        ("Over 3 seeds it is 0.91", [0.9125]),
        ("On `Python 3.11` and numpy 2.1.0, the F1 of GPT-4 on 2027-01-04 is 80", [80]),
    ],
)
def test_numbers_that_the_run_wrote(text, values):
    assert is_allowed(text, values)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Accuracy is 91.26%", [0.9125]),
        ("Accuracy is 92%", [0.9125]),
        ("Accuracy is 0.9130", [0.9125]),
        ("Accuracy is 91.25", [0.9125]),
        ("Accuracy is 91.25%, up from 85%", [0.9125]),
        ("acc=0.95", [0.9125]),
        ("Errors are 1%", [0.9125]),
        ("Up...99.5%", [0.9125]),
        ("Faster by x3.5", [0.9125]),
        ("It is 99 points", [0.9125]),
        ("It is \u201391.25%", [0.9125]),
        ("acc_0.95 or acc@0.95", [0.9125]),
        ("The bias is -0.5", [0.5]),
        ("There are 81 rows", [80]),
        ("There are 81 rows", [80.0]),
        ("It takes 2.5s", [3.5]),
        ("It passed 1.0", [True]),
        ("On Python 3.11 it is 0.91", [0.9125]),
    ],
)
def test_numbers_that_it_did_not(text, values):
    assert not is_allowed(text, values)


def test_a_number_in_the_command_may_be_repeated():
    assert is_allowed("With a rate of 0.001 and 5 folds, 80 pass", [80], "python eval.py --lr=1e-3 -k5")
    assert not is_allowed("With a rate of 0.002, 80 pass", [80], "python eval.py --lr=1e-3")
    assert not is_allowed("Accuracy is 100%", [0.5], "python eval.py --seed 1")
