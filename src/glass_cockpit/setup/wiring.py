"""Putting pieces of wiring into a draft, and taking them all out again."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from glass_cockpit.base.config import PARTS
from glass_cockpit.setup.clients import CLIENTS, Client, client_pieces, import_block
from glass_cockpit.setup.draft import Draft, Unsafe
from glass_cockpit.setup.git_hooks import HOOKS, GitHooks
from glass_cockpit.setup.leftovers import leftover, read_leftovers, write_leftovers
from glass_cockpit.setup.piece import Chore, Piece


def wire(draft: Draft, parts: Collection[str], clients: Sequence[Client], hooks: bool) -> list[Chore]:
    pieces = [piece for client in clients for piece in client_pieces(draft, client, parts, hooks)]
    if hooks and (top := draft.checkout.top):
        git_hooks = GitHooks(draft, top)
        pieces += [piece for hook in HOOKS for piece in git_hooks.pieces(hook)]
    before = draft.copy()
    chores = [chore for piece in pieces if (chore := add(draft, piece))]
    if edited := {piece.path for piece in pieces if draft.peek(piece.path) != before.peek(piece.path)}:
        _note_leftovers(draft, before, parts, edited)
    return list(dict.fromkeys(chores))


def unwire(draft: Draft, parts: Collection[str]) -> list[Chore]:
    """The chores are what a second pass would still stumble on."""
    _restore(draft, pieces := _every_piece(draft, parts))
    chores = _strip(draft.copy(), pieces)
    write_leftovers(draft, {})
    if draft.checkout.top:
        GitHooks(draft, draft.checkout.top).bring_back_kept()
    return chores


def add(draft: Draft, piece: Piece) -> Chore | None:
    try:
        draft.put(piece.path, text := piece.add(draft.text(piece.path) or ""), piece.is_program)
    except Unsafe as reason:
        return Chore(draft.name(piece.path), str(reason), piece.by_hand())
    return Chore(draft.name(piece.path), flaw) if (flaw := piece.flaw(text)) else None


def _every_piece(draft: Draft, parts: Collection[str]) -> list[Piece]:
    pieces = [piece for known in (parts, PARTS) for client in CLIENTS for piece in client_pieces(draft, client, known)]
    pieces += [import_block(client.instructions) for client in CLIENTS]
    return pieces + list(GitHooks(draft, draft.checkout.top).everywhere() if draft.checkout.top else ())


def _strip(draft: Draft, pieces: Iterable[Piece]) -> list[Chore]:
    chores = []
    for piece in pieces:
        try:
            if (text := draft.peek(piece.path)) != (rest := piece.remove(text)):
                draft.put(piece.path, rest or None)
        except Unsafe as reason:
            chores.append(Chore(draft.name(piece.path), str(reason)))
    return list(dict.fromkeys(chores))


def _restore(draft: Draft, pieces: Sequence[Piece]) -> None:
    wired = {piece.path: draft.peek(piece.path) for piece in pieces}
    leftovers = read_leftovers(draft)
    _strip(draft, pieces)
    stripped = {draft.name(draft.real(path)): path for path, text in wired.items() if draft.peek(path) != text}
    for name, path in stripped.items():
        if name in leftovers and leftovers[name].fits(bare := draft.peek(path)):
            draft.put(path, leftovers[name].mend(bare))


def _note_leftovers(draft: Draft, before: Draft, parts: Collection[str], edited: Iterable[str]) -> None:
    """Rehearse the uninstall, and note whatever it would not give back."""
    pieces, bare, leftovers = _every_piece(draft, parts), draft.copy(), read_leftovers(draft)
    _restore(before, pieces)
    _strip(bare, pieces)
    for path in edited:
        leftovers.pop(name := draft.name(real := draft.real(path)), None)
        with suppress(Unsafe):
            if not draft.is_gits(real) and (original := before.text(path)) not in (None, bare.text(path)):
                leftovers[name] = leftover(bare.peek(path), original or "")
    write_leftovers(draft, leftovers)
