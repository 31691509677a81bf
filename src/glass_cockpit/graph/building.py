"""Building the graph from files. Each version of a file is parsed once."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from stat import S_ISREG

import msgspec

from glass_cockpit.base.cache import code_stamp
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import read_bytes, stat_or_none
from glass_cockpit.base.hashing import Hasher, digest
from glass_cockpit.base.limits import PARSED_SOURCE_BYTES
from glass_cockpit.graph.languages import language_of
from glass_cockpit.graph.model import Facts, Graph, unread
from glass_cockpit.graph.python_links import link_python
from glass_cockpit.graph.roles import why_not_source
lazy from glass_cockpit.graph.python_facts import python_facts
lazy from glass_cockpit.graph.tree_facts import tree_facts
lazy from glass_cockpit.graph.tree_links import link_family

_DECODER = msgspec.msgpack.Decoder(Facts)


def build_graph(checkout: Checkout, hasher: Hasher, paths: Iterable[str]) -> Graph:
    graph, families = Graph(), defaultdict[str, dict[str, Facts]](dict)
    for path in sorted(paths):
        try:
            facts = _facts(checkout.path(path), path, hasher)
        except OSError as error:
            facts = unread(f"cannot be read: {error.strerror}")
        graph.add_file(path, facts)
        families[language.family if (language := language_of(path)) else "python"][path] = facts
    link_python(graph, families.pop("python", {}))
    for family, files in families.items():
        link_family(graph, family, files)
    return graph


def _facts(whole: str, path: str, hasher: Hasher) -> Facts:
    if not ((found := stat_or_none(whole)) and S_ISREG(found.st_mode)):
        return unread("is a link that leads nowhere, or no regular file")
    if found.st_size > PARSED_SOURCE_BYTES:
        return unread("is larger than 2 MB")
    key, stamp = f"facts {path}", f"{code_stamp('graph', 'source')} {sys.hexversion}"
    if kept := hasher.cache.get(key, f"{stamp} {hasher.file(whole, found)}"):
        return _DECODER.decode(kept)
    facts = _parsed(path, content := read_bytes(whole))
    hasher.cache.put(key, f"{stamp} {digest(content)}", msgspec.msgpack.encode(facts))
    return facts


def _parsed(path: str, content: bytes) -> Facts:
    if problem := why_not_source(path, content):
        return unread(problem)
    if language := language_of(path):
        return tree_facts(content, language)

    return python_facts(content)
