"""Edits to Python code. Each runs on Python 3.11, where reach is static, and on 3.12, where it is watched."""

from cases import Case, writes

PRICES = {
    "main.py": writes("prices.gross(100)", "import prices"),
    "prices.py": "def gross(net):\n    return net * 1.2\n\n\ndef discount(net):\n    return net * 0.9\n",
}

CASES = [
    Case("function-that-ran", True, PRICES, [("prices.py", "1.2", "1.25")]),
    Case("function-that-did-not-run", False, PRICES, [("prices.py", "0.9", "0.85")]),
]
