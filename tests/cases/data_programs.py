"""Shell scripts, Makefiles, other languages, and Python that runs without the probe."""

from cases import Case, writes
from cases.data_files import EU, NEW_RATE, RATES, README, US

SAVE = 'echo "{\\"v\\": \\"$V\\"}" > out.json\n'


def shell(name, changes, script, edit, files=RATES, at="go.sh"):
    """The script sets V."""
    return Case(name, changes, {at: f"{script}\n{SAVE}", **files}, edit, run=[f"sh {at}"])


def make(name, changes, makefile, edit, files=RATES):
    files = {"Makefile": makefile, "main.py": writes("sys.argv[1:]", "import sys"), **files}
    return Case(name, changes, files, edit, run=["make -s"], needs=("cmd:make",))


def child(name, changes, script, edit, files=RATES, env="{}"):
    driver = f"import os, subprocess, sys\nsubprocess.run([sys.executable, 'child.py'], env={env}, check=True)\n"
    return Case(name, changes, {"main.py": driver, "child.py": script, **files}, edit)


def node(name, changes, value, edit, files=RATES):
    script = f"const fs = require('fs')\nfs.writeFileSync('out.json', JSON.stringify({{v: {value}}}))\n"
    return Case(name, changes, {"main.js": script, **files}, edit, run=["node main.js"], needs=("cmd:node",))


PROMPT, NEW_PROMPT = {"prompts/ask.md": "Be brief"}, [("prompts/ask.md", "brief", "kind")]
LIBRARY, NEW_K = {"pkgs/k.py": "K = 1\n"}, [("pkgs/k.py", "1", "2")]
USES_K = {**LIBRARY, "show.py": "import k\nprint(k.K)\n"}
TWO_GOALS = "all: rates/eu.txt\n\tpython main.py `cat $<`\n\nother:\n\tcat rates/us.txt\n"
PERL = "open(my $o, '>', 'out.json'); print $o '{\"v\": ', (-e 'local/fast' ? 1 : 0), '}';\n"
C = """
    #include <stdio.h>
    #include "k.h"
    int main(void) { fprintf(fopen("out.json", "w"), "{\\"v\\": %d}", K); return 0; }
"""

CASES = [
    shell("shell-pipe", True, "V=$(cat rates/eu.txt | tr -d x)", EU),
    shell("shell-and-a-file-that-it-never-names", False, "V=$(cat rates/eu.txt)", [*US, *README]),
    shell("shell-variables", True, 'D=rates; N=eu\nread V < "$D/${N}.txt"', EU),
    shell("shell-folder-variable-and-another-file", False, 'D=rates\nV=$(cat "$D/eu.txt")', US),
    shell("shell-cd", True, "cd rates\nV=`cat eu.txt`\ncd ..", EU),
    shell(
        "shell-sources-beside-itself",
        True,
        '. "$(dirname "$0")/k.sh"',
        [("bin/k.sh", "1", "2")],
        {"bin/k.sh": "V=1\n"},
        "bin/go.sh",
    ),
    shell("shell-test-f", True, "V=0; if [ -f rates/uk.txt ]; then V=1; fi", NEW_RATE),
    shell("shell-test-f-in-a-loop", True, 'V=0; for n in uk fr; do [ -f "rates/$n.txt" ] && V=1; done', NEW_RATE),
    shell("shell-optional-read", True, "V=$(cat rates/uk.txt 2>/dev/null || echo 0)", NEW_RATE),
    shell("shell-glob-that-matched-nothing", True, "V=$(cat rates/*.csv 2>/dev/null)", [("rates/a.csv", None, "1")]),
    shell("shell-glob-and-another-kind", False, "V=$(cat rates/*.txt)", [("rates/README.md", None, "")]),
    shell("shell-glob-of-prose", True, "V=$(cat prompts/*)", NEW_PROMPT, PROMPT),
    shell("shell-list-of-files", True, "V=$(xargs cat < list.txt)", EU, {**RATES, "list.txt": "rates/eu.txt\n"}),
    shell("shell-only-mentions-a-file", False, "echo 'next, see rates/us.txt'\nV=1", US),
    shell(
        "shell-appends-to-a-log", False, "echo ran >> run.log\nV=1", [("run.log", "old", "older")], {"run.log": "old\n"}
    ),
    shell("shell-makes-a-folder", False, "mkdir -p rates\nV=1", NEW_RATE),
    shell("shell-heredoc", True, "cat > /dev/null <<END\nit's here\nEND\nV=$(cat rates/eu.txt)\necho 'done'", EU),
    shell("python-in-a-heredoc", True, "V=$(python - <<'END'\nprint(open('rates/eu.txt').read())\nEND\n)", EU),
    shell("shell-replaces-pythonpath", True, "V=$(PYTHONPATH=pkgs python show.py)", NEW_K, USES_K),
    shell(
        "shell-exports-pythonpath-and-a-comment",
        False,
        "export PYTHONPATH=pkgs\nV=$(python show.py)",
        [("pkgs/k.py", "1", "1  # one")],
        USES_K,
    ),
    make("make-prerequisite", True, TWO_GOALS, EU),
    make("make-and-another-goal", False, TWO_GOALS, [*US, *README]),
    make(
        "make-optional-include",
        True,
        "K = 1\n-include local.mk\nall:\n\tpython main.py $(K)\n",
        [("local.mk", None, "K = 2\n")],
    ),
    make("make-wildcard", True, "ALL := $(wildcard rates/*.txt)\nall:\n\tpython main.py $(ALL)\n", NEW_RATE),
    child("bare-child-reads-prose", True, writes("open('prompts/ask.md').read()"), NEW_PROMPT, PROMPT),
    child("bare-child-lists-a-folder", True, writes("len(os.listdir('rates'))", "import os"), NEW_RATE),
    child("bare-child-lists-its-own-folder", True, writes("max(os.listdir())", "import os"), [("z.txt", None, "")]),
    child("bare-child-and-a-new-readme", False, writes("open('rates/eu.txt').read()"), [*US, *README]),
    child(
        "bare-child-extends-its-path",
        True,
        writes("k.K", "import sys\nsys.path.append('pkgs')\nimport k"),
        NEW_K,
        LIBRARY,
    ),
    child(
        "child-with-its-own-pythonpath",
        True,
        writes("k.K", "import k"),
        NEW_K,
        LIBRARY,
        "{**os.environ, 'PYTHONPATH': 'pkgs'}",
    ),
    Case(
        "launcher-sets-pythonpath",
        True,
        {"main.py": writes("k.K", "import k"), **LIBRARY},
        NEW_K,
        run=["env PYTHONPATH=pkgs python main.py"],
    ),
    Case(
        "launcher-and-a-new-file",
        False,
        {"main.py": writes("1"), **RATES},
        NEW_RATE,
        run=["timeout 60 nice python main.py"],
    ),
    node("node-reads-prose", True, "fs.readFileSync('prompts/ask.md', 'utf8')", NEW_PROMPT, PROMPT),
    node("node-lists-a-folder", True, "fs.readdirSync('rates')", NEW_RATE),
    node("node-and-a-new-readme", False, "1", README),
    Case(
        "perl-file-test",
        True,
        {"main.pl": PERL, ".gitignore": "local/\n"},
        [("local/fast", None, "")],
        run=["perl main.pl"],
        needs=("cmd:perl",),
    ),
    Case(
        "compiled-with-a-header",
        True,
        {"main.c": C, "k.h": "#define K 1\n"},
        [("k.h", "1", "2")],
        run=["cc -o prog main.c", "./prog"],
        needs=("cmd:cc",),
    ),
]
