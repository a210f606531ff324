"""What to do about one entry, given what is wanted, found and known to be ours. No I/O."""

from collections.abc import Sequence
from stat import S_IFMT, S_ISDIR

from fs_install._disk.version import FILE, Tree


def unexplained(found: Tree, versions: Sequence[Tree]) -> list[str]:
    """The suffixes in `found` whose loss would be someone's loss: no version holds the same."""
    lost = []
    for suffix, (mode, digest, _) in found.items():
        for version in versions:
            ours = version.get(suffix)
            if ours and ours[1] == digest and S_IFMT(ours[0]) == S_IFMT(mode):
                break
        else:
            lost.append(suffix)
    return sorted(lost)


def differing(found: Tree, wanted: Tree) -> list[str]:
    """The suffixes at which `found` is not `wanted`. A folder's mode follows the umask."""
    different = [suffix for suffix in found if suffix not in wanted]
    for suffix, (mode, digest, _) in wanted.items():
        seen = found.get(suffix)
        if not seen or not (seen[:2] == (mode, digest) if digest else S_ISDIR(seen[0])):
            different.append(suffix)
    return different


def conflicting(found: Tree, wanted: Tree, owned: Sequence[Tree]) -> list[str]:
    """The suffixes that forbid replacing or removing `found` without force."""
    lost = unexplained(found, [*owned, wanted])
    if lost or owned:
        return lost
    # A stranger becomes ours only with every wanted file in it. Git keeps neither the record nor
    # empty folders and exact modes, so those may differ.
    whole = all(suffix in found for suffix, (mode, _, _) in wanted.items() if mode & FILE)
    return [] if whole else [""]


def part_to_swap(different: Sequence[str], found: Tree, wanted: Tree) -> str:
    """The suffix to replace. If one file alone differs, its swap is atomic for the entry."""
    if len(different) == 1:
        (suffix,) = different
        trees = (wanted, found) if suffix in found else (wanted,)
        if all(suffix in tree and S_IFMT(tree[suffix][0]) == FILE for tree in trees):
            return suffix
    return ""
