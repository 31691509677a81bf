"""Numbers in documents, as people write them."""

import pytest

from glass_cockpit.evidence.papers.marks import marks_in
from glass_cockpit.evidence.papers.rules import document_findings
from glass_cockpit.evidence.verdict import Cited, Verdict


def statuses(name, text, *values):
    claims = [
        Verdict(f"C-{n}" + "0" * 7, "1", "valid", [Cited("R", "f", "v", v, "R", v)]) for n, v in enumerate(values)
    ]
    return [f.status for f in document_findings(name, marks_in(name, text.encode()), {v.id: v for v in claims})]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *((w, 0.9125) for w in ("91.25%", r"91.3\%", "0.9125", "91.25", r"\textbf{91.3}\,\%", "**91**%", "91,25 %")),
        *((w, 1024) for w in ("1,024", "1{,}024", r"1\,024", "1024")),
        *((w, 0.0012) for w in ("1.2e-3", r"$1.2\times10^{-3}$", "1.2 \u00d7 10\u207b³", "1.2e\u22123")),
        *((w, -0.5) for w in ("\u22120.5", "$-$0.5", "&minus;0.5", "-0.50")),
    ],
)
@pytest.mark.parametrize(("name", "form"), [("p.md", "It is {}<!-- cockpit:C-0 -->."), ("p.tex", "{} % cockpit:C-0")])
def test_a_number_agrees_with_its_value_and_no_other(name, form, written, value):
    line = form.format(written)
    assert [statuses(name, line, v) for v in (value, -value, value * 1.2)] == [["pass"], ["fail"], ["fail"]]


def test_swapped_cells_fail_and_so_does_a_number_that_only_rounds_alike():
    row = r"Ours \cite{a1} & %s & %s \\ %% cockpit:C-0, C-1"
    assert statuses("p.tex", row % (91.3, 85.0), 0.9125, 0.85) == ["pass", "pass"]
    assert "fail" in statuses("p.tex", row % (85.0, 91.3), 0.9125, 0.85)
    assert statuses("p.md", "| 85%<!-- cockpit:C-0 --> | 91%<!-- cockpit:C-1 --> |", 0.9125, 0.85) == ["fail"] * 2
    assert statuses("p.tex", r"Table 1 has 85\% % cockpit:C-0", 0.9125) == ["fail"]


def test_examples_in_code_cite_nothing():
    assert not statuses("p.md", "`1<!-- cockpit:C-9 -->`\n```md\n1<!-- cockpit:C-9 -->\n```\n")
    assert not statuses("p.tex", "% was 1 % cockpit:C-9\n\\verb|1 % cockpit:C-9|")
    assert statuses("p.tex", "% \\begin{comment}\n2 % cockpit:C-0\n% \\end{comment}", 1) == ["fail"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_check_names_the_file_and_line_through_edits_and_commits(study, end):
    def failures():
        return [(f["path"], f["line"]) for f in study.json("check", None)["findings"] if f["status"] == "fail"]

    assert not failures()
    study.write("a/p.md", f"\ufeff# T{end}{end}91.25%<!-- cockpit:{study.claim_id} -->{end}".encode())
    study.commit()
    assert not failures()
    assert "cited by a/p.md:3: 91.25%" in study.cockpit(f"why {study.claim_id}").stdout
    study.edit("a/p.md", "91.25", "92.25")
    assert failures() == [("a/p.md", 3)]
    study.write("a/p.md", "1<!-- cockpit:C-zzzzzzzz -->")
    study.commit()
    study.write("a/p.md", "No numbers")
    assert not failures()
    study.git("checkout a")
    assert failures() == [("a/p.md", 1)]
