"""The demo's commits. The user's own identity, hooks and signing key stay out of them."""

from glass_cockpit.base.git import Git

_SETTINGS = ("user.name=Cockpit demo", "user.email=demo@example.invalid", "commit.gpgsign=false", "core.hooksPath=")
AS_THE_DEMO = [word for setting in _SETTINGS for word in ("-c", setting)]


def commit_all(git: Git, subject: str) -> None:
    git.call("add", "-A")
    git.call(*AS_THE_DEMO, "commit", "-qm", subject, "--allow-empty")
