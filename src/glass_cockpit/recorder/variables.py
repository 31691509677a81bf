"""The environment variables that a run could depend on, and those that make it another recipe."""

from collections.abc import Collection, Mapping

from glass_cockpit.base.regex import regex
from glass_cockpit.log.redaction import is_secret
from glass_cockpit.recorder.probe_trace import users_python_path

ARRAY_TASK = ("SLURM_ARRAY_TASK_ID", "PBS_ARRAY_INDEX", "PBS_ARRAYID", "SGE_TASK_ID", "LSB_JOBINDEX")
_OF_THE_MACHINE = regex(
    r"""(?x)
      (SLURM|SBATCH|SRUN|PBS|LSB|LSF|SGE|OMPI|PMIX?|SSH|XDG|LC|CONDA|PYENV|GIT|GITHUB|RUNNER|CLAUDE|CODEX|TMUX)_.*
    | _ | PATH | HOME | USER | USERNAME | LOGNAME | SHELL | SHLVL | (OLD)?PWD | TMP(DIR)? | TEMP | HOST(NAME)? | CI
    | (COLOR)?TERM | COLUMNS | LINES | (NO|FORCE)_COLOR | LANG(UAGE)? | DISPLAY | EDITOR | PAGER | VIRTUAL_ENV | JOB_ID
    | (DY)?LD_LIBRARY_PATH | \w+_VISIBLE_DEVICES | \w+_NUM_THREADS | MASTER_(ADDR|PORT) | (?i:\w+_proxy)
    | PYTHON(UNBUFFERED|DONTWRITEBYTECODE|PYCACHEPREFIX|HOME|STARTUP|FAULTHANDLER|USERBASE|BREAKPOINT)
    | PYTHON_(?!LAZY_IMPORTS|GIL)\w+ | MAKE(FLAGS|LEVEL)
    """
)


def named_variables(environment: Mapping[str, str], words: Collection[str]) -> dict[str, str]:
    """Those that the run's code names, and those that Python itself reads."""
    own = {**environment, "PYTHONPATH": ":".join(users_python_path(environment))}
    return {
        name: value
        for name, value in sorted(own.items())
        if (name in words or name in ARRAY_TASK or (name.startswith("PYTHON") and value))
        and not name.startswith("COCKPIT_")
        and (value or name != "PYTHONPATH")
    }


def unset_variables(environment: Mapping[str, str], words: Collection[str]) -> list[str]:
    """What the run's code may have looked up, and not found."""
    return sorted(word for word in words if word.isupper() and word.isidentifier() and word not in environment)


def recipe_variables(variables: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in variables.items()
        if name in ARRAY_TASK or not (is_secret(name, value) or _OF_THE_MACHINE.fullmatch(name))
    }
