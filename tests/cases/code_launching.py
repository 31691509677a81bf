"""Ways to start Python, notebooks, and modules that hide others."""

import json

from cases import Case, writes
from cases.code_shapes import HELPER, IDLE, PRICES, RAN, in_lib

SNIPPET = "python -c \"import json, lib; json.dump({'v': %s}, open('out.json', 'w'))\""
THREAD = "import lib\nfrom concurrent.futures import ThreadPoolExecutor"
QUITS = (
    "import lib, os\nwith open('out.json', 'w') as out:\n    print('{\"v\": %s}' % lib.gross(1), file=out)\nos._exit(0)"
)
FROM_SRC = {
    "main.py": writes(
        "prices.gross(1)",
        "import os, sys\nsys.path.insert(0, os.path.dirname(os.path.abspath(__file__)) + '/src')\nimport prices",
    ),
    "src/prices.py": PRICES,
}
WANDERS = {
    "main.py": "import os, runpy\nfound = runpy.run_path('job.py')\nos.chdir('sub')\n"
    + writes("found['gross'](1)").replace("out.json", "../out.json"),
    "job.py": PRICES,
    "sub/keep": "",
}
RUNS_CELLS = """\
import json
for cell in json.load(open('study.ipynb'))['cells']:
    if cell['cell_type'] == 'code':
        exec(''.join(line for line in cell['source'] if line[0] not in '%!'))
"""
CELLS = [
    {"cell_type": "markdown", "source": ["# Prices"]},
    {
        "cell_type": "code",
        "execution_count": 1,
        "source": ["%matplotlib inline\n", "!pip list\n", "import lib  # ours"],
    },
    {"cell_type": "code", "source": writes("[lib.gross(100), lib.discount.__doc__]").splitlines(keepends=True)},
]
NOTEBOOK = {"main.py": RUNS_CELLS, "study.ipynb": json.dumps({"cells": CELLS}), "lib.py": PRICES}
MEAN = {"main.py": writes("statistics.mean([1, 3])", "import statistics")}
LAYERED = {
    "main.py": writes("prices.gross(1)", "import sys\nsys.path.append('vendor')\nimport prices"),
    "vendor/prices.py": PRICES,
}
FLAT = "def gross(net):\n    return 0\n"

CASES = [
    in_lib("in-a-thread", True, "ThreadPoolExecutor().submit(lib.gross, 1).result()", PRICES, RAN, setup=THREAD),
    Case("process-ends-abruptly", True, {"main.py": QUITS, "lib.py": PRICES}, [("lib.py", *RAN)]),
    Case("snippet", True, {"lib.py": PRICES}, [("lib.py", *RAN)], run=[SNIPPET % "lib.gross(1)"]),
    Case("snippet-and-a-new-helper", False, {"lib.py": PRICES}, [("lib.py", *HELPER)], run=[SNIPPET % "lib.gross(1)"]),
    Case("snippet-reads-a-default", True, {"lib.py": PRICES}, [("lib.py", "gross(net)", "gross(net=1)")],
         run=[SNIPPET % "lib.gross.__defaults__"]),
    in_lib("script-on-stdin", True, "lib.gross(1)", PRICES, RAN, run=["sh -c 'python - < main.py'"]),
    in_lib("no-site", True, "lib.gross(1)", PRICES, RAN, run=["python -S main.py"]),
    in_lib("no-environment-and-an-idle-function", False, "lib.gross(1)", PRICES, IDLE, run=["python -E main.py"]),
    Case("isolated-with-its-own-path", True, FROM_SRC, [("src/prices.py", *RAN)], run=["python -I main.py"]),
    Case("isolated-and-an-idle-function", False, FROM_SRC, [("src/prices.py", *IDLE)], run=["python -I main.py"]),
    in_lib("under-the-profiler", False, "lib.gross(1)", PRICES, IDLE, run=["python -m cProfile -o /dev/null main.py"]),
    Case("relative-script-after-a-chdir", True, WANDERS, [("job.py", *RAN)]),
    # Notebooks
    Case("notebook-code", True, NOTEBOOK, [("study.ipynb", "100", "200")]),
    Case("notebook-prose-counts-and-comments", False, NOTEBOOK,
         [("study.ipynb", "# Prices", "# Costs"), ("study.ipynb", 'count": 1', 'count": 7'),
          ("study.ipynb", "ours", "x")]),
    Case("function-that-a-notebook-calls", True, NOTEBOOK, [("lib.py", *RAN)]),
    Case("docstring-that-a-notebook-reads", True, NOTEBOOK, [("lib.py", "return net * 0.9", "'Sale.'")]),
    Case("new-helper-beside-a-notebook", False, NOTEBOOK, [("lib.py", *HELPER)]),
    # Shadowing
    Case("module-hides-the-standard-library", True, MEAN, [("statistics.py", None, "mean = max\n")]),
    Case("module-hides-it-with-no-probe", True, MEAN, [("statistics.py", None, "mean = max\n")],
         run=["python -E main.py"]),
    Case("module-earlier-on-the-path", True, LAYERED, [("prices.py", None, FLAT)]),
    Case("package-hides-a-module", True, LAYERED, [("vendor/prices/__init__.py", None, FLAT)]),
    Case("module-later-on-the-path", False, LAYERED, [("vendor/json.py", None, "dump = None\n")]),
    Case("optional-module-appears", True,
         {"main.py": writes("RATE", "try:\n    from local import RATE\nexcept ImportError:\n    RATE = 1")},
         [("local.py", None, "RATE = 2\n")]),
]  # fmt: skip
