"""What the columns of a table of edges mean, whether it came from a file or was given as a data frame."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd

from ..messages import InputError, examples, tell, warn
from .headings import any_of
from .sources import as_text

# The columns that name the three genes of a pair model.
MODEL_GENES = ["target", "regulator_1", "regulator_2"]
SIGN_WORDS = {
    **dict.fromkeys(["+", "positive", "activation", "activator", "activates", "stimulation", "up"], 1),
    **dict.fromkeys(
        ["-", "negative", "repression", "repressor", "represses", "inhibition", "inhibits", "down"], -1
    ),
    "unsigned": 0,
}
_NO_SIGN = ("", "0", "?", "+-", "-+", "+/-", "+?", "-?", "unknown", "dual", "both", "na")

# An end of an edge may be named in several ways, as in source_genesymbol, regulatorName and Name.TF.
_WAY = "(gene |official )?(name|symbol|id|values)|gene"
_ROLES = {
    "source": any_of(rf"""
(({_WAY}) )?(source|src|tf|regulator|regulatory|transcription factor)( ({_WAY}))?
from|(gene|node|protein) [1a]|.* interactor a
"""),
    "target": any_of(rf"""
(({_WAY}) )?(target|regulated|tg)( ({_WAY}))?
to|(gene|node|protein) [2b]|.* interactor b
"""),
    "weight": any_of("""
(edge )?weights?|importance|(combined )?(score|confidences?)|strength|force|likelihood
mi( values)?|mutual information
"""),
    "sign": any_of("sign|mor|(tf )?mode|mode of regulation|regulation|effect|direction"),
}
# Numbers under these headings are tests, IDs, places and flags, and measure no edge's strength.
_NO_WEIGHT = re.compile(
    r"sign|type|oriented|known|group|rank|(?<![a-z])[pq](.?val|$)|fdr|padj|pubmed|pmid|id$|year|distance"
    r"|^is_|consensus|code|chr|start|end$|^mode"
)
# The letter grades of DoRothEA and the levels of evidence of RegulonDB, best first.
_GRADES = (
    ("a", "b", "c", "d", "e"),
    ("c", "s", "w"),
    ("confirmed", "strong", "weak"),
    ("high", "medium", "low"),
)


def our_spelling(headings: Iterable[Hashable]) -> dict[Hashable, Hashable]:
    """Each heading in lower case with underscores, unless two would then be the same."""
    spelled = {old: re.sub(r"[ .-]", "_", old.lower()) if isinstance(old, str) else old for old in headings}
    uses = Counter(spelled.values())
    return {old: new if uses[new] == 1 else old for old, new in spelled.items()}


def role_of(heading: Hashable) -> str | None:
    """Source, target, weight, sign or None. RegulonDB numbers its headings, as in '2)regulatorName'."""
    words = re.sub(r"^[# ]*(\d+\))?", "", str(heading))
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(words)), None)


def edge_table(table: pd.DataFrame, columns: Sequence[str] = ()) -> pd.DataFrame:
    """The table with the columns ``source``, ``target``, and ``weight`` and ``sign`` if it has them.

    ``columns`` names them, in that order, by heading or by number from 1; no other column is then kept.
    """
    if columns:
        table = _named(table, columns)
    else:
        table = table.drop(columns=["unnamed", "unnamed:_0"] * (table.shape[1] > 2), errors="ignore")
        table = _with_roles(table, _ends(table))
        table = _with_roles(table, _sign(table))
        table = _with_roles(table, _weight(table))
    table = without_nameless(table)
    if "sign" in table:
        table = table.assign(sign=_signs(table["sign"]))
    if "weight" in table:
        table = table.assign(weight=_weights(table["weight"]))
    return table


def _with_roles(table: pd.DataFrame, roles: dict[Hashable, str]) -> pd.DataFrame:
    """Rename columns. One that bears a role's name but does not have that role makes way."""
    displaced = {role: f"{role}_2" for role in roles.values() if role in table and role not in roles}
    return table.rename(columns=displaced | roles)


def _named(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Only the columns that the user named, under the headings of their roles."""
    if not 2 <= len(columns) <= 4:
        raise InputError(f"Name two to four columns (source, target, weight, sign), not {examples(columns)}.")
    numbered = {str(number): heading for number, heading in enumerate(table.columns, 1)}
    chosen = [our_spelling([name])[name] for name in columns]
    chosen = [name if name in table else numbered.get(str(name), name) for name in chosen]
    if absent := [name for name, heading in zip(columns, chosen, strict=True) if heading not in table]:
        raise InputError(
            f"The edge table has no column {examples(absent)}. It has {examples(table.columns, 20)}."
        )
    roles = ["source", "target", "weight", "sign"][: len(columns)]
    if len(roles) == 3 and _are_sign_words(table[chosen[2]]):
        roles[2] = "sign"
    return table[chosen].set_axis(roles, axis=1).assign(**table.filter(["oriented"]))


def _ends(table: pd.DataFrame) -> dict[Hashable, str]:
    """By heading, or else the first columns that are left. SIF's relation stands between its ends."""
    ends = {
        role: heading for heading in table.columns[::-1] if (role := role_of(heading)) in ("source", "target")
    }
    if "target" in table:
        ends["target"] = "target"
    rest = [name for name in table if name not in ends.values() and role_of(name) not in ("weight", "sign")]
    for role in "source", "target":
        if role not in ends:
            if len(rest) > 1 and _are_sign_words(table[rest[0]]):
                del rest[0]
            if not rest or table[rest[0]].dtype.kind == "f":
                raise InputError(
                    f"An edge table needs the columns source and target, not {examples(table.columns)}."
                )
            ends[role] = rest.pop(0)
    return {heading: role for role, heading in ends.items()}


def _others(table: pd.DataFrame) -> list[Hashable]:
    return [name for name in table if name != "sign" and role_of(name) not in ("source", "target")]


def _sign(table: pd.DataFrame) -> dict[Hashable, str]:
    """Words for signs, numbers from -1 to 1 under a heading that says so, or nothing but 1 and -1."""
    if "sign" in table:
        return {}
    if {"is_stimulation", "is_inhibition"} <= set(table):  # OmniPath
        table["sign"] = table["is_stimulation"].astype(float) - table["is_inhibition"].astype(float)
        return {}
    for name in _others(table):
        column, role = table[name], role_of(name)
        if column.dtype.kind not in "if":
            is_sign = _are_sign_words(column)
        elif role == "sign":
            is_sign = column.abs().max() <= 1 and (name != "effect" or column.isin([-1, 0, 1]).all())
        else:
            is_sign = role is None and set(column.unique()) == {-1, 1}
        if is_sign:
            return {name: "sign"}
    return {}


def _are_sign_words(column: pd.Series) -> bool:
    """A few rows may hold other words, which then count as no sign."""
    words = as_text(column[:10_000] if column.dtype.kind == "O" else ()).str.lower()
    return bool(words.isin(SIGN_WORDS).any() and words.isin([*SIGN_WORDS, *_NO_SIGN]).mean() > 0.9)


def _signs(column: pd.Series) -> np.ndarray:
    if _are_sign_words(column):
        return column.astype(str).str.lower().map(SIGN_WORDS).fillna(0).to_numpy(np.int8)
    return np.sign(_numbers(column, "signs").fillna(0)).to_numpy(np.int8)


def _weight(table: pd.DataFrame) -> dict[Hashable, str]:
    """The column that measures strength: by its heading, else the third, else the first with fractions."""
    others = _others(table)
    numeric = [name for name in others if _holds_numbers(table[name])]
    if "weight" in table and grades_of(table["weight"]) is None:
        return {}
    if named := [name for name in numeric if role_of(name) == "weight"]:
        return {named[0]: "weight"}
    for name in numeric:
        values = pd.to_numeric(table[name][:10_000], errors="coerce").astype(float)
        if _NO_WEIGHT.search(str(name)) or (name != others[0] and not (values % 1 > 0).any()):
            continue
        if _are_codes(values):
            tell(f"The edge table's column {name!r} holds codes, not weights, so rows with 0 are edges.")
            continue
        if len(numeric) > 1:
            tell(f"The edge table's weights are taken from its column {name!r}, of {examples(numeric)}.")
        return {name: "weight"}
    if numeric and "sign" not in table:
        tell(f"No column of the edge table is a strength ({examples(numeric)}), so its edges tie.")
    return {"weight": "confidence"} if "weight" in table else {}


def _holds_numbers(column: pd.Series) -> bool:
    """Mostly, at least: one word among weights is a fault to report, and does not make them text."""
    some = column[:200].dropna().astype(str).str.replace(",", ".")
    return column.dtype.kind in "biuf" or pd.to_numeric(some, errors="coerce").notna().mean() > 0.5


def _are_codes(values: pd.Series) -> bool:
    """0, 1, 2 and at most two more, each used often. Counts of evidence for all pairs are mostly 0."""
    uses = values.value_counts().sort_index()
    is_series = 3 <= len(uses) <= 5 and list(uses.index) == list(range(len(uses)))
    return is_series and len(values) >= 2 * len(uses) and uses.iloc[0] <= len(values) / 2


def _numbers(column: pd.Series, what: str) -> pd.Series:
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    if len(odd := column[numbers.isna() & column.notna()].unique()):
        raise InputError(f"The edge table has {what} that are not plain numbers: {examples(odd)}.")
    return numbers


def _weights(column: pd.Series) -> pd.Series:
    weights = column if column.dtype in (np.float32, np.float64) else _numbers(column, "weights")
    if not (is_usable := np.isfinite(weights)).all():
        raise InputError(
            f"The edge table has no usable weight in row {is_usable.argmin() + 1}. It may be cut short. To "
            "read it without weights, name only the columns of its sources and targets."
        )
    return weights


def without_nameless(table: pd.DataFrame) -> pd.DataFrame:
    """Databases leave a cell empty where a gene has no symbol. In the last row, that may be a cut file."""
    is_nameless = {end: table[end].isna() | table[end].isin([""]) for end in ("source", "target")}
    for end, lacking in is_nameless.items():
        if lacking.any() and lacking.argmax() == len(table) - 1:
            raise InputError(
                f"The edge table has no usable {end} in row {len(table):,}, its last. It may be cut "
                "short, or that row may be a total or a note to remove."
            )
    if not (lacking := is_nameless["source"] | is_nameless["target"]).any():
        return table
    if lacking.all():
        raise InputError("Every row of the edge table lacks a source or a target.")
    warn(f"Left out {lacking.sum():,} of {len(table):,} edges, which lack a source or a target.")
    return table[~lacking].reset_index(drop=True)


def grades_of(column: pd.Series) -> pd.Series | None:
    """Grades of confidence as evenly spaced numbers up to 1, or None if the column holds anything else."""
    if column.dtype.kind != "O":
        return None
    words = column.astype(object).fillna("?").astype(str).str.lower()
    for scale in _GRADES:
        if (found := set(words.unique()) - {"?", "null", ""}) and found <= set(scale):
            values = {grade: 1 - place / len(scale) for place, grade in enumerate(scale)}
            return words.map(values).fillna(values[scale[-1]])
    return None
