"""What `cockpit explain` says of review's rules."""

from glass_cockpit.base.findings import Rule

_DESCRIBED = {
    "loosened-match": ("A grader's comparison, pattern or tolerance accepts more.", "Restore it"),
    "test-leak": ("Training code reads test data.", "Keep test data for evaluation"),
    "unseeded": ("Randomness has no seed, or the seed was removed.", "Seed it"),
    "hard-coded-result": ("A metric is a constant.", "Compute it"),
    "weakened-test": ("An assertion or test was removed or loosened, or a skip added.", "Put the check back"),
    "absolute-path": ("A path holds on one machine only.", "Use a relative path or an argument"),
    "todo": ("A comment marks unfinished work.", "Finish it"),
    "bare-except": ("An `except` names no error.", "Name the errors"),
    "swallowed-except": ("Every error passes in silence.", "Name the errors, or report them"),
    "mutable-default": ("All calls share a default value.", "Default to None"),
    "pickle": ("Loading a pickle runs the code in it.", "Use a format for data"),
    "eval": ("Text is run as code.", "Parse it instead"),
    "shell-true": ("Text is run as a command line.", "Pass a list of arguments"),
    "sql-string": ("SQL is built from strings.", "Pass parameters"),
    "inner-html": ("A value goes into HTML unescaped.", "Set `textContent`"),
}
RULES = tuple(
    Rule(name, "warn", f"{when} `cockpit review` finds it.", f"{fix}, or comment `cockpit: ignore`.")
    for name, (when, fix) in _DESCRIBED.items()
)
