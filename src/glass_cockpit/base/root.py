"""Finding the project that a command means."""

import os

from glass_cockpit.base.checkout import FOLDER, STATE_FILES, Checkout, is_marked
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import ancestors
from glass_cockpit.base.git import Git, is_git_top


def find_checkout(repo: str | None = None, starting: bool = False) -> Checkout:
    """The nearest marked folder in this work tree, else its top, else here.

    `repo` or COCKPIT_REPO chooses a folder. One inside a project means that project, unless a new one is `starting`.
    """
    checkout = Checkout(_chosen_root(repo, starting))
    if checkout.git and os.path.exists(f"{checkout.git.git_dir}/info/sparse-checkout"):
        _require_records(checkout.git, checkout.prefix)
    return checkout


def _require_records(git: Git, prefix: str) -> None:
    """A project whose records are off the disk would pass for one with nothing to check."""
    if folders := sorted({prefix + path.partition("/")[0] for path in git.left_out(FOLDER, *STATE_FILES)}):
        message = f"This sparse checkout leaves out {' and '.join(folders)}, where the project's records are."
        raise CockpitError("sparse-checkout", message, f"git sparse-checkout add {' '.join(folders)}")


def _chosen_root(repo: str | None, starting: bool) -> str:
    if chosen := repo or os.environ.get("COCKPIT_REPO"):
        if not os.path.isdir(chosen):
            fix = "Give --repo, or COCKPIT_REPO, the project's folder."
            raise CockpitError("repo-not-found", f"{chosen} is not a folder.", fix)
        nearest = _nearest_root(chosen := os.path.realpath(chosen))
        return nearest if is_marked(nearest) and not starting else chosen
    return _nearest_root(os.getcwd())


def _nearest_root(folder: str) -> str:
    return next((up for up in [folder, *ancestors(folder)] if is_marked(up) or is_git_top(up)), folder)
