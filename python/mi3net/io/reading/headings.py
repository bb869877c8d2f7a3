"""What the headings of a table of edges or models mean, in a file and in a data frame alike."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import Any

_ROLES = {
    "source": r"source|tf|regulator|from|gene ?[1a]|node ?1|regulatory ?gene|transcription ?factor",
    "target": r"target|to|gene ?[2b]|node ?2|target ?gene",
    "weight": r"weight|importance|edge ?weight|score|confidence",
}
_NO_WEIGHT = re.compile(r"sign|type|oriented|group|rank|(?<![a-z])[pq].?val|fdr|padj", re.IGNORECASE)


def our_spelling(headings: Iterable[Any]) -> dict[Any, Any]:
    """Each heading in lower case with underscores, unless two would then be the same."""
    spelled = {old: re.sub(r"[ .-]", "_", old.lower()) if isinstance(old, str) else old for old in headings}
    uses = Counter(spelled.values())
    return {old: new if uses[new] == 1 else old for old, new in spelled.items()}


def role_of(heading: Any) -> str | None:
    words = re.sub(r"[._-]", " ", str(heading).lstrip("# ").lower())
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, words)), None)


def edge_roles(headings: Collection[Any], holds_numbers: Callable[[Any], bool]) -> dict[str, Any]:
    """The heading of the source, the target and the weight: by name, or else the first that is left."""
    roles = {role: heading for heading in reversed(list(headings)) if (role := role_of(heading))}
    roles |= {role: role for role in _ROLES if role in headings}
    rest = [heading for heading in headings if heading not in roles.values()]
    for role in "source", "target":
        if rest and role not in roles:
            roles[role] = rest.pop(0)
    if rest and "weight" not in roles and not _NO_WEIGHT.search(str(rest[0])) and holds_numbers(rest[0]):
        roles["weight"] = rest[0]
    return {role: roles[role] for role in _ROLES if role in roles}
