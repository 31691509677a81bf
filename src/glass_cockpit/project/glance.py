"""What one look at a project sees. The sections of `status` share it."""

from contextlib import suppress

from glass_cockpit.base.git import Git
from glass_cockpit.project.checking import check_project
from glass_cockpit.project.session_checking import work_tree_record
from glass_cockpit.project.view import Project
lazy from glass_cockpit.sessions.frontmatter import body

_RECENT_COMMITS = 10


class GitGlance:
    """The calls start at once. Each answer can be taken once, and raises CockpitError if git cannot give it."""

    def __init__(self, git: Git, is_sub_project: bool) -> None:
        self._git = git
        self.commits = git.start_commits(f"-{_RECENT_COMMITS}", "HEAD", "--", *["."] * is_sub_project)
        self._remotes = git.start("remote")

    def has_remote(self) -> bool:
        return bool(self._remotes(b""))

    def commits_on_no_remote(self) -> int:
        return int(self._git.call("rev-list", "--count", "--ignore-missing", "HEAD", "--not", "--remotes"))


class Glance:
    def __init__(self, project: Project, is_whole: bool = False) -> None:
        """git works while the rules are checked. `is_whole` gives the handoff more room than one screen has."""
        self.project, self.is_whole, checkout = project, is_whole, project.checkout
        project.start_git_status()
        self.git = GitGlance(checkout.git, bool(checkout.prefix)) if checkout.git else None
        self.record = work_tree_record(checkout)
        self.problems = [finding for finding in check_project(project, hurried=True) if finding.is_problem]

    def page(self, path: str) -> str:
        """A session file's text after its frontmatter, or nothing if it cannot be read."""
        with suppress(OSError):
            if self.record and (found := self.record.tree.find(path)):
                return body(self.record.tree.read(found))
        return ""
