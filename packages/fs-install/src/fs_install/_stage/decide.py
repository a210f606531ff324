"""What to do about one entry, given what is wanted, found and known to be ours. No I/O."""

from collections.abc import Sequence
from stat import S_IFMT, S_ISLNK, S_ISREG

from fs_install._record.version import Tree


def unexplained(found: Tree, versions: Sequence[Tree]) -> list[str]:
    """The suffixes in `found` whose loss would be someone's loss: no version holds the same."""
    if found in versions:
        return []
    ours = {
        (suffix, S_IFMT(mode), digest)
        for version in versions
        for suffix, (mode, digest) in version.items()
    }
    return sorted(s for s, (mode, digest) in found.items() if (s, S_IFMT(mode), digest) not in ours)


def conflicting(found: Tree, wanted: Tree, owned: Sequence[Tree]) -> list[str]:
    """The suffixes that forbid replacing or removing `found` without force."""
    lost = unexplained(found, [*owned, wanted])
    if lost or owned:
        return lost
    # A stranger becomes ours only with every wanted file in it. Git keeps neither the record nor
    # empty folders and exact modes, so those may differ.
    whole = all(suffix in found for suffix, (mode, _) in wanted.items() if _is_file(mode))
    return [] if whole else [""]


def likest(found: Tree, versions: Sequence[Tree]) -> int:
    """The index of the version that `found` is, or else differs least from."""
    if len(versions) < 2:
        return 0
    return min(range(len(versions)), key=lambda index: len(found.items() ^ versions[index].items()))


def part_to_swap(found: Tree, wanted: Tree) -> str:
    """The suffix to replace. If one file alone differs, its swap is atomic for the entry."""
    differing = [suffix for suffix, facts in wanted.items() if found.get(suffix) != facts]
    if len(differing) != 1 or not found.keys() <= wanted.keys():
        return ""
    new = wanted[part := differing[0]]
    return part if _is_file(new[0]) and _is_file(found.get(part, new)[0]) else ""


def unchanged_files(found: Tree, wanted: Tree) -> list[str]:
    """The suffixes of the files inside the entry that are already as wanted."""
    return [s for s, facts in found.items() if s and _is_file(facts[0]) and wanted.get(s) == facts]


def _is_file(mode: int) -> bool:
    """A link counts as one."""
    return S_ISREG(mode) or S_ISLNK(mode)
