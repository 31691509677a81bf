"""The high and medium findings that review gives on a repository's last commits, for someone to judge.

    python bench/reviewed_commits.py COUNT REPOSITORY...

Only commits that change source count, and merges do not.
"""

import sys
from collections.abc import Iterator
from itertools import islice


def reviewed(folder: str) -> Iterator[list[str]]:
    from glass_cockpit.base.git import Git
    from glass_cockpit.graph.languages import is_source
    from glass_cockpit.review.reviewed import remarks_of
    from glass_cockpit.review.rules import Reviewer

    git = Git(folder)
    for commit in git.lines("rev-list", "--no-merges", "--min-parents=1", "HEAD"):
        fields = iter(
            git.paths("diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=AMR", f"{commit}^", commit)
        )
        changes = [(old := next(fields), next(fields) if kind[0] == "R" else old) for kind in fields]
        if changes := [(old, new) for old, new in changes if is_source(new)]:
            reviewer, texts = Reviewer(), {}
            for old, new in changes:
                before, texts[new] = git.blobs([f"{commit}^:{old}", f"{commit}:{new}"])
                reviewer.add(new, before, texts[new])
            findings = [found for found in remarks_of(reviewer.finish(60)) if found.is_serious]
            yield [
                f"{commit[:8]} {f.severity} [{f.rule}] {f.said}\n    {texts[f.path].splitlines()[f.line - 1].strip()!r}"
                for f in findings
            ]


if __name__ == "__main__":
    for repository in sys.argv[2:]:
        commits = list(islice(reviewed(repository), int(sys.argv[1])))
        print(f"{repository}: {sum(map(bool, commits))} of {len(commits)} commits have findings")
        print(*(line for lines in commits for line in lines), sep="\n")
