"""Completion, through the script in a real bash."""

import shlex


def completed(repo, line):
    words = shlex.join(["cockpit", *line.split(" ")])
    ask = f'COMP_WORDS=({words}); COMP_CWORD={line.count(" ") + 1}; _cockpit; echo "${{COMPREPLY[@]}}"'
    return repo.call(["bash", "-c", f'eval "$(cockpit completion bash)"; {ask}']).stdout.split()


def test_commands_options_choices_and_ids_are_completed(study):
    expected = {
        "cla": ["claim", "claims"],
        "fleet idea ": ["new", "list", "move", "graduate"],
        "fleet standards --q": ["--quiet"],
        "claim text --ci": ["--cite"],
        "init --only ev": ["evidence"],
        "completion z": ["zsh"],
        "accept ": [study.claim_id],
        "why c-": [study.claim_id],
        "runs ": [study.json("runs")["runs"][0]["id"]],
        "restore gra": [],
        "run python --": [],
        "run -- python C-": [],
        "no-such ": [],
    }
    assert {line: completed(study, line) for line in expected} == expected
