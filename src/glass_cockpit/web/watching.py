"""Noticing that a project may have changed.

Folders are watched one by one, so that no environment or data set that git ignores is walked.
"""

import asyncio
import os
from collections.abc import Iterable
from contextlib import suppress

from watchfiles import awatch

from glass_cockpit.base.checkout import EVENTS_FOLDER, Checkout
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import ancestors
from glass_cockpit.recorder.places import is_clutter

_QUIET_MS, _LONGEST_MS = 30, 200
_MOST_FOLDERS = 4000


def folders_to_watch(checkout: Checkout, evidence: Iterable[str]) -> frozenset[str]:
    """Those of the log, of git's state, of the evidence and of what git sees. Past the limit, the deepest go."""
    own, visible = [checkout.root, checkout.folder, f"{checkout.root}/{EVENTS_FOLDER}"], []
    with suppress(CockpitError, OSError):
        if git := checkout.git:
            own += [git.git_dir, f"{git.git_dir}/logs"]
            visible = [*git.visible(), *git.paths("ls-files", "-z", "--others", "--exclude-standard", "--directory")]
    needed, seen = (set(map(checkout.path, set(map(os.path.dirname, names)))) for names in (evidence, visible))
    seen |= {above for folder in needed | seen for above in ancestors(folder) if checkout.contains(above)}
    ranked = [*own, *needed, *sorted(seen, key=lambda folder: (folder.count("/"), folder))]
    return frozenset(filter(os.path.isdir, ranked[:_MOST_FOLDERS]))


class Watcher:
    def __init__(self) -> None:
        self.stirred = asyncio.Event()
        self._folders: frozenset[str] = frozenset()
        self._stop = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def follow(self, folders: frozenset[str]) -> None:
        if folders != self._folders:
            earlier, self._stop, self._folders = self._stop, asyncio.Event(), folders
            self._task = asyncio.create_task(self._watch(folders, self._stop))
            await asyncio.sleep(0)
            earlier.set()
            # Something may have changed before the watch began.
            self.stirred.set()

    def stop(self) -> None:
        self._stop.set()

    async def _watch(self, folders: frozenset[str], stop: asyncio.Event) -> None:
        # Polling is for a system that has run out of watches.
        for polling in (None, True):
            with suppress(OSError, RuntimeError, ValueError):
                async for changes in awatch(
                    *folders,
                    watch_filter=lambda _, path: not is_clutter(os.path.basename(path)),
                    debounce=_LONGEST_MS,
                    step=_QUIET_MS,
                    stop_event=stop,
                    recursive=False,
                    force_polling=polling,
                    ignore_permission_denied=True,
                ):
                    # A folder that was removed and made again has lost its watch.
                    if any(path in folders for _, path in changes):
                        self._folders = frozenset()
                    self.stirred.set()
                return
            self.stirred.set()
