"""Names and labels that mean the same thing but are spelled differently."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

import pandas as pd

from ..messages import examples, tell, warn

# Only Ensembl and RefSeq IDs have versions. In AC004556.1 and the like, the number is part of the name.
_VERSION = re.compile(r"(?i)^(ENS[A-Z]*[GT]\d{6,}|[NX][MR]_\d+)\.\d+$")
# A symbol and an ID in one: "TP53 (7157)" in DepMap, "TP53|7157" in TCGA, "ENSG00000141510_TP53" in RSEM.
_TWO_NAMES = re.compile(
    r"(\S+) \((\d+|ENS\S+)\)|([^|]+)\|([^|]+)|(ENS[A-Z]*G[\d.]+)[_: ](.+)|(.+)[_: ](ENS[A-Z]*G[\d.]+)"
)
# Genotypes, such as AA, Aa and aaBb, are the one kind of label in which case carries meaning.
_ALLELES = re.compile(r"(?:([a-z])/?\1)+")


def folded(name: str) -> str:
    """The text in lower case and plain letters, with single spaces, and without a full stop at its end."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).removesuffix(".").casefold()


def _forms(name: str) -> set[str]:
    """The name, and each half of a double name, without the differences that matching overlooks.

    These are letter case, a version suffix, and what R does to a name: it turns punctuation into dots, and
    puts an X before a leading digit.
    """
    name = unicodedata.normalize("NFKC", name).strip(" \t\r\n\"'.")
    double = _TWO_NAMES.fullmatch(name)
    parts = [name, *filter(None, double.groups())] if double else [name]
    plain = (re.sub(r"^X(?=\d)", "", _VERSION.sub(r"\1", part)) for part in parts)
    return {re.sub(r"\W", ".", part).casefold() for part in plain if re.search(r"\w", part)}


def respellings(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each name that is not among ``known`` as it stands, the one known name that it can only mean.

    A name that could mean two known names, or none, is not in the result.
    """
    known = set(known)
    unknown = [name for name in dict.fromkeys(names) if name not in known]
    owners = defaultdict(set)
    for name in known if unknown else ():
        for form in _forms(name):
            owners[form].add(name)
    meanings = {name: set().union(*(owners.get(form, ()) for form in _forms(name))) for name in unknown}
    return {name: meant.pop() for name, meant in meanings.items() if len(meant) == 1}


def respelled_names(
    names: Iterable[str], known: Iterable[str], what: str, say: Callable[[str], None] = tell
) -> list[str]:
    """The names, spelled as in ``known`` wherever that is unambiguous. ``say`` is told of any change."""
    names = list(names)
    if changes := respellings(names, known):
        old, new = next(iter(changes.items()))
        say(f"Matched {len(changes):,} names in {what} despite their spelling, such as {old!r} to {new!r}.")
    return [changes.get(name, name) for name in names]


def tidy_labels(column: pd.Series, say: Callable[[str], None] = warn) -> pd.Series:
    """The column with one spelling for labels that differ only in case or spaces, such as north and North.

    The most frequent spelling is kept, and ``say`` is told. Numbers and missing values stay as they are.
    """
    if column.dtype.kind != "O":
        return column
    spellings = defaultdict(list)
    for label, count in column.value_counts().items():
        if isinstance(label, str) and count:
            spellings[folded(label)].append((-count, label != label.strip(), label))
    changes, genotypes = dict[str, str](), list[str]()
    for plain, found in spellings.items():
        usual, *others = (label for _, _, label in sorted(found))
        if others and _ALLELES.fullmatch(plain):
            genotypes += [usual, *others]
        else:
            changes |= dict.fromkeys(others, usual)
    if genotypes:
        say(f"In column {column.name!r}, {examples(genotypes)} look like genotypes, so they are kept apart.")
    if not changes:
        return column
    say(
        f"In column {column.name!r}, labels that differ only in case or spaces count as one: "
        f"{examples(changes)} as {examples(changes.values())}. Rename them if they are different."
    )
    return column.astype(object).map(lambda label: changes.get(label, label))
