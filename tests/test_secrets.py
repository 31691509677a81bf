"""No secret reaches a committed file."""

import pytest

from glass_cockpit.evidence.secret_names import masked_name
from glass_cockpit.log.redaction import Redactor, is_secret_name

SECRET = "hunter2" + "Zq81"
# Put together here, so that no scanner takes this file for a leak.
TOKENS = [
    "sk-" + "a1" * 20,
    "ghp_" + "b2" * 18,
    "AKIA" + "C3" * 8,
    "hf_" + "d4" * 17,
    "xoxb-" + "e5-" * 8,
    "AIza" + "f" * 35,
]
TOKENS += ["eyJ" + "g" * 12 + ".eyJ" + "h" * 12 + "." + "i" * 12]
ECHO = """
import json, os, sys
print(sys.argv[1:], os.environ.get("MY_API_KEY"), os.environ.get("DATABASE_URL"), os.path.expanduser("~/data"))
json.dump({"v": 1, "arguments": " ".join(sys.argv[1:]), "key": os.environ.get("MY_API_KEY")}, open("out.json", "w"))
"""


@pytest.mark.parametrize(
    ("arguments", "env"),
    [
        (f"--password {SECRET}", {}),
        (f"--api-key={SECRET}", {}),
        (f"'db.password=a; {SECRET}'", {}),
        (f"postgres://me:a/{SECRET}@db/x", {}),
        (f"--api-keys {SECRET} --pw {SECRET}", {}),
        (f"--wandb-key {SECRET} --vendor-key={SECRET}", {}),
        (f"model.auth_token={SECRET}", {}),
        (f"--url https://me:{SECRET}@example.invalid/x", {}),
        (f"--url 'https://example.invalid/?a=1&access_token={SECRET}'", {}),
        (f"-H 'Authorization: Bearer {SECRET}'", {}),
        (f'--body \'{{"client_secret": "{SECRET}"}}\'', {}),
        (f"-c 'HF_TOKEN={SECRET} train --token {SECRET}'", {}),
        (f"--plain {SECRET}", {"MY_API_KEY": SECRET}),
        ("", {"DATABASE_URL": f"postgres://me:{SECRET}@db/x"}),
        (" ".join(TOKENS), {}),
    ],
)
def test_secrets_in_arguments_environment_and_output_stay_out_of_git(repo, arguments, env):
    repo.write("main.py", ECHO)
    repo.run(f"python main.py {arguments}", env=env)
    repo.cockpit("claim 'It holds' --cite out.json#arguments --cite out.json#key")
    repo.cockpit("claim 'It is 9.9' --cite out.json#arguments", expect=1)
    repo.run(f"python main.py {arguments}", env=env)
    assert repo.status() == "valid"
    repo.commit()
    committed = repo.git("show HEAD -- .cockpit")
    assert [secret for secret in [SECRET, *TOKENS, str(repo.home)] if secret in committed] == []
    assert "~/data" in committed


def test_a_secret_in_a_file_name_is_masked_and_never_passes(repo):
    repo.write(".gitignore", "*.txt\n")
    for name in (f"in-{SECRET}.txt", f"listed/{TOKENS[1]}.txt", "other/a.txt"):
        repo.write(name, "1")
    repo.write("main.py", f"import os\nos.listdir('other')\n{ECHO}")
    repo.run("python main.py")
    repo.claim()
    repo.write(f"other/{TOKENS[3]}.txt", "1")
    uses = "k = os.environ['MY_API_KEY']; open(f'in-{k}.txt'); os.listdir('listed'); open(f'out-{k}.txt', 'w')"
    repo.write("named.py", f"import os\n{uses}\nopen('named.json', 'w').write('[1]')\n")
    repo.run("python named.py", env={"MY_API_KEY": SECRET})
    repo.claim("named.json#0")
    assert repo.statuses() == ["recheck", "unknown"]
    assert "in-[redacted].txt: has a secret in its name" in repo.reasons()
    assert [secret for secret in [SECRET, *TOKENS] if secret in repo.log_text()] == []


def test_no_write_logs_a_secret_in_the_name_of_a_file_that_git_sees(study):
    name, knowing = f"in-{SECRET}.py", {"MY_API_KEY": SECRET}
    study.commit()
    study.write(name, "eval(input())\n")
    study.cockpit("hook stop", input="{}", env=knowing)
    study.cockpit("report Added", env=knowing)
    assert study.json("report Again") == {"reported": [], "unreported": []}
    for write in ("premise So --ground {}", "canvas move {} 1 1", "review add {} 1 Wrong"):
        assert study.refusal(write.format(name), env=knowing)["code"] == "secret-in-name"
    study.write(name, "")
    assert len(study.json("report Emptied")["reported"]) == 1
    assert SECRET not in study.log_text()


def test_a_file_in_a_folder_of_outputs_cannot_be_cited_by_a_secret_name(repo):
    repo.write("many/keep", "")
    repo.write("main.py", "import os\nfor n in range(30): open(f'many/{n}-' + os.environ['MY_API_KEY'], 'w')")
    repo.run("python main.py", env={"MY_API_KEY": SECRET})
    assert repo.refusal(f"claim So --cite many/7-{SECRET}")["code"] == "secret-in-name"
    assert SECRET not in repo.log_text()


@pytest.mark.parametrize("name", ["hf_resnet50_loader_utils.py", "sk-learn-baseline-results.json", "postgres/key=2024"])
def test_a_name_that_only_resembles_a_secret_stays(name):
    assert masked_name(name, Redactor({"DB_PASSWORD": "postgres"}).text) == name


def test_what_people_type_is_redacted_too(study):
    study.claim("results.json#acc", f"With `{TOKENS[0]}` it holds")
    study.cockpit(f"retire {study.claim_id} --why 'password={SECRET} leaked'")
    study.cockpit(f"claim x --cite {TOKENS[1]}.json", expect=1)
    assert [secret for secret in [SECRET, *TOKENS] if secret in study.log_text()] == []


def test_a_secret_is_no_part_of_the_recipe(repo):
    repo.write("main.py", ECHO)
    runs = [repo.run(f"python main.py --token {key}", env={"MY_API_KEY": key}) for key in ("first-one", "second-one")]
    assert runs[0]["recipe"] == runs[1]["recipe"]


def test_a_key_that_picks_a_task_is_part_of_the_recipe(repo):
    runs = [repo.run(f"true --task-key {task}") for task in ("math", "code")]
    assert runs[0]["command"] == "true --task-key math"
    assert runs[0]["recipe"] != runs[1]["recipe"]


@pytest.mark.parametrize("text", ['{\\"token\\": \\"%s\\"}', 'key=b"%s"', "password: '%s x'"])
def test_quoted_secrets_in_output(text):
    assert SECRET not in Redactor({}).text(text % SECRET)


@pytest.mark.parametrize("name", ["HF_TOKEN", "--apiKey", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "--key", "db.pwd"])
def test_secret_names(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name", ["--max-tokens", "--tokenizer", "--sort-key", "--keyword", "--author", "PWD", "pass_k"]
)
def test_plain_names(name):
    assert not is_secret_name(name)


def test_a_private_key_goes_whole_and_ordinary_output_stays():
    key = "-----BEGIN OPENSSH PRIVATE" + " KEY-----\nabc\ndef\n-----END OPENSSH PRIVATE KEY-----"
    ordinary = "5 passed; loss=0.5 max_tokens: 100 /home/mel/x task-list-of-the-long-kind"
    assert Redactor({}, home="/home/me").text(f"{key}\n{ordinary}") == f"[redacted]\n{ordinary}"
