"""What one look at a project sees. The sections of `status` share it."""

from contextlib import suppress
from functools import cached_property

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.git import Commit, WorkTree
from glass_cockpit.project.checking import check_project
from glass_cockpit.project.session_checking import work_tree_record
from glass_cockpit.project.view import Project

_RECENT_COMMITS = 10


class Glance:
    def __init__(self, project: Project) -> None:
        """git works while the rules are checked."""
        self.project, self._git = project, project.checkout.git
        self._work_tree = self._commits = None
        with suppress(CockpitError):
            if self._git:
                self._work_tree = self._git.start_work_tree()
                own = ["--", "."] if project.checkout.prefix else ["--"]
                self._commits = self._git.start_commits(f"-{_RECENT_COMMITS}", "HEAD", *own)
        self.record = work_tree_record(project.checkout)
        self.problems = [finding for finding in check_project(project, hurried=True) if finding.is_problem]

    @cached_property
    def work_tree(self) -> WorkTree | None:
        """None outside a repository. Raises CockpitError if git cannot say."""
        return (self._work_tree or self._git.start_work_tree())() if self._git else None

    def commits(self) -> list[Commit]:
        return self._commits() if self._commits else []

    def has_remote(self) -> bool:
        return bool(self._git and self._git.call("remote"))

    def commits_on_no_remote(self) -> int:
        return (
            int(self._git.call("rev-list", "--count", "--ignore-missing", "HEAD", "--not", "--remotes"))
            if self._git
            else 0
        )

    def page(self, path: str) -> str:
        """A session file's text after its frontmatter, or nothing if it cannot be read."""
        from glass_cockpit.sessions.frontmatter import body

        with suppress(OSError):
            if self.record and (found := self.record.tree.find(path)):
                return body(self.record.tree.read(found))
        return ""
