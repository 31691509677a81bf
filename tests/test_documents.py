"""Result files read the same however they were saved, or say why they cannot be read."""

import pytest

from glass_cockpit.base.errors import Refused
from glass_cockpit.evidence.documents import NoSuchField, find_field, read_document
from glass_cockpit.evidence.tables import Ambiguous

TABLE = "step,loss,name\n1,0.75,a\n2,0.5,b\n"


def field(name, content, path):
    return find_field(read_document(name, content if isinstance(content, bytes) else content.encode()), path)[1]


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.json", '[{"loss": 0.75},\n{"loss": 0.5}]\n'),
        ("r.jsonl", '{"loss": 0.75}\n\n{"loss": 0.5}\n'),
        ("r.CSV", TABLE),
    ],
)
def test_a_byte_order_mark_and_line_ends_change_nothing(name, text, line_end, start):
    assert field(name, start + text.replace("\n", line_end), "-1.loss") == 0.5


@pytest.mark.parametrize(
    "saved",
    [
        "step;loss;name\n1;0,75;a\n2;0,5;b\n",
        "step;loss;name\n1;0.75;a\n2;0.5;b\n",
        "sep=;\r\nstep;loss\r\n1;0,75\r\n2;0,5\r\n",
        "step\tloss\n1\t0.75\n2\t0.5\n",
        '"step","loss"\n"1","0,75"\n"2","0,5"\n',
        "step , loss \n1, 0.75\n2, 0.5 \n\n,\n",
        "step,loss,,\n1,0.75,,\n2,0.5,,\n,,,\n",
        "Training log,,\n,,\nstep,loss,name\n1,0.75,a\n2,0.5,b\n",
        "Training log\nExported on Monday, 4 January\n\nstep,loss,name\n1,0.75,a\n2,0.5,b\n",
        ",loss\n0,0.75\n1,0.5\n",
        "loss\n0.75\n0.5\n",
        "loss\n0,75\n0,5\n",
        "step,loss\n1,\uff10\uff0e\uff17\uff15\n2,0.5\xa0\n",
        "step,loss\n1,75%\n2,50%\n",
        "step,loss\n1,7.5E-01\n2,5.00E-01\n",
        b"step,loss,name\n1,0.75,caf\xe9\n2,0.5,b\n",
    ],
)
def test_a_table_as_spreadsheets_save_it(saved):
    assert [field("r.csv", saved, f"{row}.loss") for row in (0, -1)] == [0.75, 0.5]


@pytest.mark.parametrize(
    ("saved", "value"),
    [('n,x\n"1,234",0.5\n', 1234), ("n;x\n1.234;0,5\n", 1234), ("n;x\n1,234;0,5\n", 1.234), ("n,x\n1.234,5\n", 1.234)],
)
def test_the_other_numbers_settle_what_a_separator_means(saved, value):
    assert field("r.csv", saved, "0.n") == value


@pytest.mark.parametrize(
    ("name", "saved", "path", "cause"),
    [
        ("r.csv", 'n,x\n"1,234",5\n', "0.n", "decimal or thousands"),
        ("r.csv", "n;x\n1.234;5\n", "0.n", "decimal or thousands"),
        ("r.csv", "n,n\n1,2\n", "0.n", "two columns"),
        ("r.csv", "n,x\n1,2\n3,4\n5,0,6\n", "-1.x", "line 4 has 3 cells"),
        ("r.csv", b"n,x\ncaf\xe9,2\n", "0.n", "UTF-8"),
        ("r.json", '{"n": 1, "n": 2}', "n", "twice"),
        ("r.jsonl", '{"n": 1}\n{"n": ', "-1.n", "line 2"),
    ],
)
def test_an_ambiguous_value_names_the_cause(name, saved, path, cause):
    value = field(name, saved, path)
    assert isinstance(value, Ambiguous)
    assert cause in value.cause


@pytest.mark.parametrize(
    ("name", "saved", "cause"),
    [
        ("r.json", b'{"n": 1,\n', "line 2"),
        ("r.csv", TABLE.encode("utf-16"), "UTF-8"),
        pytest.param("r.json", b"[" * 101 + b"]" * 101, "deep", id="past-the-limit"),
        pytest.param("r.json", b"[" * 10**6 + b"]" * 10**6, "deep", id="past-the-stack"),
    ],
)
def test_an_unreadable_file_names_the_cause(name, saved, cause):
    with pytest.raises(Refused, match=cause):
        read_document(name, saved)


def test_a_key_that_holds_dots_matches_first():
    document = '{"a.b": {"c": 1}, "a": {"b": {"c": 2, "d": 3}}, "lr=0.1": [4, 5]}'
    assert [field("r.json", document, path) for path in ("a.b.c", "a.b.d", "lr=0.1.-2")] == [1, 3, 4]
    with pytest.raises(NoSuchField):
        field("r.json", document, "lr=0.1.2")
