"""Names given by the user, matched to those in the data, with the likely cause where they differ."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..messages import InputError, examples, warn
from .expression import table_column
from .sources import as_text
from .spelling import folded, tidy_labels

_ID_TYPES = {
    "Ensembl IDs": re.compile(r"ENS[A-Z]*[GT]\d{6,}(\.\d+)?"),
    "probe IDs": re.compile(r".+_(at|st)|ILMN_\d+|A_\d\d_P\d+"),
    "RefSeq IDs": re.compile(r"[NX][MR]_\d+(\.\d+)?"),
    "numbers, such as Entrez IDs": re.compile(r"\d+"),
}
TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0"], False
)
# Differences that are worth naming where they explain why names do not match. ``spelling.py`` overlooks the
# first two by itself, unless a name could then mean either of two genes.
_NEAR_MISSES = {
    "case were ignored": str.casefold,
    "suffixes such as .12 were removed": lambda name: re.sub(r"\.\d+$", "", name),
    "leading zeros were ignored": lambda name: name.lstrip("0"),
    "folders and file endings were removed": lambda name: re.sub(r"^.*/|\.\D.*$", "", name),
}


def id_type(names: Iterable[str]) -> str | None:
    """The kind of database ID that most of the names are, if any."""
    names = list(names)
    some = names[:: max(1, len(names) // 200)]
    for kind, pattern in _ID_TYPES.items():
        if sum(pattern.fullmatch(name) is not None for name in some) > len(some) / 2:
            return kind
    return None


def are_gene_ids(names: Iterable[str]) -> bool:
    """Whether the names are a database's IDs of genes. Plain numbers are not: samples are numbered too."""
    kind = id_type(names)
    return kind is not None and not kind.startswith("numbers")


def near_miss(unknown: Sequence[str] | pd.Index, known: Sequence[str] | pd.Index) -> str:
    """A sentence, with a leading space, on the difference in spelling that explains most misses."""
    best, sentence = 0, ""
    for change, respell in _NEAR_MISSES.items():
        respelled = {respell(name): name for name in known}
        close = [(name, respelled[respell(name)]) for name in unknown if respell(name) in respelled]
        if len(close) > best:
            best = len(close)
            sentence = f" {best:,} would match if {change} ({close[0][0]!r} and {close[0][1]!r})."
    return sentence


def unmatched_genes(
    option: str, listed: Sequence[str], known: pd.Index, samples: pd.Index, gene_table: pd.DataFrame
) -> str | None:
    """What to say about a gene list that matches in part. No match is an error."""
    wanted = as_text(listed).unique()
    unknown = wanted[~wanted.isin(known)]
    if not len(wanted):
        raise InputError(f"{option} is empty. Name some genes, or leave it out to use all.")
    if not len(unknown):
        return None
    n_found, n_samples = len(wanted) - len(unknown), int(unknown.isin(samples).sum())
    if n_samples > n_found:
        raise InputError(
            f"{option} names samples of the data, not genes ({examples(unknown[unknown.isin(samples)])}), so "
            "the matrix seems to be transposed. Python takes samples by genes and R genes by samples; for a "
            "file, set genes to the other of rows and columns."
        )
    text = (
        f"{n_found:,} of the {len(wanted):,} names in {option} are genes of the data. Not found: "
        f"{examples(unknown)}. The data have {examples(known.unique())}."
    ) + (
        near_miss(unknown, known)
        or (_other_ids(wanted, known, gene_table) if n_found < len(wanted) / 10 else "")
    )
    if n_found:
        return text
    if len(wanted) == 1 and re.search(r"\.(txt|tsv|csv|gmt|gz)$", wanted[0]):
        text += " To take names from a file, read it with read_genes."
    raise InputError(text)


def _other_ids(listed: pd.Index, known: pd.Index, gene_table: pd.DataFrame) -> str:
    for heading, column in gene_table.items():
        if column.dtype.kind != "f" and listed.isin(as_text(column)).mean() > 0.1:
            return f" They are in the gene table's column {heading!r}; set gene_symbols to that."
    listed_type, known_type = id_type(listed), id_type(known)
    if listed_type == known_type:
        return ""
    return (
        f" The list seems to hold {listed_type or 'symbols'} and the data {known_type or 'symbols'}; rename "
        "the data's genes with gene_symbols or probe_map."
    )


def mask_or_names(
    option: str, choice: Any, table: pd.DataFrame, kind: str, say: Callable[[str], None] = warn
) -> np.ndarray | list[str]:
    """A choice among the table's rows, as a mask or as names. ``kind`` is 'sample' or 'gene', for messages.

    The user may give names, a mask, a true/false column, or 'column=value,value'.
    """
    if isinstance(choice, str):
        if choice in table.columns:
            return _true_rows(option, table[choice])
        if choice in table.index:
            return [choice]
        if choice.casefold() in as_text(table.columns).str.casefold():
            return _true_rows(option, table_column(table, choice, kind))
        column, equals, values = choice.partition("=")
        if equals:
            return _rows_with(table_column(table, column.strip(), kind), values, say)
        raise InputError(
            f"{option} is {choice!r}, which is neither a {kind} nor a column of the {kind} table. The "
            f"{kind}s are {examples(table.index)}; the columns are {examples(table.columns, 12) or 'none'}."
        )
    if not isinstance(choice, Iterable) or getattr(choice, "ndim", 1) != 1:
        raise InputError(f"{option} must be names, a mask, a true/false column, or 'column=value,value'.")
    values_given = choice if isinstance(choice, pd.Series) else pd.Series(list(choice), dtype=object)
    if pd.api.types.infer_dtype(values_given) != "boolean":
        return list(as_text(values_given))
    return _mask(option, values_given, table.index, kind)


def _mask(option: str, mask: pd.Series, names: pd.Index, kind: str) -> np.ndarray:
    """A mask with labels is matched to the names by them, and any other by position."""
    if mask.isna().any():
        raise InputError(f"The mask given as {option} has missing values; make each true or false.")
    labels = as_text(mask.index)
    if not isinstance(mask.index, pd.RangeIndex) and labels.is_unique and names.isin(labels).all():
        return mask.to_numpy(bool)[labels.get_indexer(names)]
    if len(mask) != len(names):
        raise InputError(f"The mask given as {option} has {len(mask):,} values for {len(names):,} {kind}s.")
    if mask.index.dtype.kind not in "iu" and not labels.equals(names):
        raise InputError(
            f"The mask given as {option} is labelled {examples(labels)}, but the {kind}s are "
            f"{examples(names)}."
        )
    return mask.to_numpy(bool)


def _true_rows(option: str, column: pd.Series) -> np.ndarray:
    words = as_text(column)
    if not words.str.strip().str.lower().isin([*TRUTH, "", "na", "n/a"]).all():
        raise InputError(
            f"The column {column.name!r} is not true or false: it holds {examples(words.unique())}. Set "
            f"{option} to, for example, '{column.name}={words[0]}'."
        )
    return np.array([TRUTH.get(word.strip().lower(), False) for word in words])


def _rows_with(column: pd.Series, listed: str, say: Callable[[str], None]) -> np.ndarray:
    """The rows that have one of the listed values, whatever its case and spaces."""
    words = as_text(tidy_labels(column, say))
    wanted = [listed] if listed in words else [value.strip() for value in listed.split(",")]
    if pd.api.types.infer_dtype(column) == "boolean":
        wanted = [str(TRUTH.get(value.lower(), value)) for value in wanted]
    spelled = {folded(word): word for word in words.unique()}
    wanted = [value if value in words else spelled.get(folded(value), value) for value in wanted]
    if absent := [value for value in wanted if value not in words]:
        raise InputError(
            f"The column {column.name!r} has no value {examples(absent)}. It holds "
            f"{examples(words.unique(), 12)}."
        )
    return words.isin(wanted)
