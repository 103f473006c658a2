"""A conversation whose messages were edited or regenerated is a tree. One branch is imported."""

from collections.abc import Mapping


def branch(parents: Mapping[str, str], times: Mapping[str, float], leaf: str) -> list[str]:
    """From the root to `leaf` or, if there is no such node, to the latest leaf."""
    if leaf not in parents:
        inner = set(parents.values())
        leaves = [node for node in parents if node not in inner] or list(parents)
        leaf = max(reversed(leaves), key=lambda node: times.get(node, 0), default="")
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))
