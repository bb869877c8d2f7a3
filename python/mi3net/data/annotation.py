"""Sample tables and probe maps, joined to the data by name."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..messages import InputError, examples, tell
from ..settings import DataSettings
from .expression import Dataset, table_column
from .names import mask_or_names, near_miss
from .sources import as_text, numbered
from .spelling import respelled_names, respellings

# Where ``read`` records each probe's gene, so that a later job still knows which probes belong together.
GENE_COLUMN = "mi3net_gene"
_NO_SYMBOL = ["", "---", "-", "nan", "<NA>", "N/A", "#N/A", "NA"]


def as_table(table: Any, option: str) -> pd.DataFrame:
    """A data frame, a series or a dictionary as a data frame whose headings are text."""
    if isinstance(table, Mapping):
        is_flat = all(map(pd.api.types.is_scalar, table.values()))
        try:
            table = pd.Series(table) if is_flat else pd.DataFrame(table)
        except ValueError as error:
            raise InputError(f"{option} is not a table: {error}") from error
    if isinstance(table, pd.Series):
        table = table.to_frame("value" if table.name is None else table.name)
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"{option} must be a data frame or a file's path, not {type(table).__name__}.")
    return table.set_axis(as_text(table.columns), axis=1)


def _keyed(table: pd.DataFrame, names: pd.Index, option: str, say: Callable[[str], None]) -> pd.DataFrame:
    """The table, indexed by whichever of its index and columns holds most of the names."""
    index, columns = [(-1, table.index)], [(n, column) for n, (_, column) in enumerate(table.items())]
    # Row numbers come last: they match the row numbers of any other table, in whatever order that is.
    is_unlabelled = table.index.name is None and table.index.equals(pd.RangeIndex(len(table)))
    keys = {n: as_text(values) for n, values in ([*columns, *index] if is_unlabelled else [*index, *columns])}
    found = {n: int(names.isin(key).sum()) for n, key in keys.items()}
    if not any(found.values()):
        found = {n: len(respellings(key, names)) for n, key in keys.items()}
    best = max(found, key=found.__getitem__)
    if not found[best]:
        return table.set_axis(keys[-1])
    rest = table if best == -1 else _index_as_column(table.drop(columns=table.columns[best]))
    # A name that some row has exactly is not open to another row's spelling.
    is_spare, lacking = ~keys[best].isin(names), names[~names.isin(keys[best])]
    key = keys[best].to_numpy(copy=True)
    key[is_spare] = respelled_names(key[is_spare], lacking, option, say)
    return rest.set_axis(as_text(key))


def _index_as_column(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(drop=not table.index.name or table.index.name in table.columns)


def _sample_rows(table: pd.DataFrame, samples: pd.Index, say: Callable[[str], None]) -> pd.DataFrame:
    """The table's rows for these samples, indexed by their names. Some samples may have none."""
    keyed = _keyed(table, samples, "sample_table", say)
    if not samples.isin(keyed.index).any():
        if len(table) == len(samples) and samples.equals(numbered("S", len(samples))):
            return _index_as_column(table).set_axis(samples)  # the data have no names to match
        raise _unmatched_samples(samples, samples, _likely_names(table))
    if not samples.is_unique:
        raise InputError(
            "sample_table is matched by name, but these samples' names repeat in the data: "
            f"{examples(samples[samples.duplicated()].unique())}."
        )
    keyed = keyed[keyed.index.isin(samples)]
    if not keyed.index.is_unique:
        repeated = keyed.index[keyed.index.duplicated()].unique()
        raise InputError(f"sample_table has several rows for {examples(repeated)}; keep one for each sample.")
    return keyed


def possible_names(table: pd.DataFrame) -> list[str]:
    """The index, the first column and each column of mostly distinct text: any of them may name the rows."""
    columns = [
        column
        for _, column in table.items()
        if column.dtype.kind == "O" and column.nunique() > len(table) / 2
    ]
    return [name for names in (_likely_names(table), *map(as_text, columns)) for name in names]


def _likely_names(table: pd.DataFrame) -> pd.Index:
    is_numbered = isinstance(table.index, pd.RangeIndex) and len(table.columns)
    return as_text(table.iloc[:, 0] if is_numbered else table.index)


def _unmatched_samples(absent: pd.Index, samples: pd.Index, rows: pd.Index) -> InputError:
    return InputError(
        f"sample_table has no row for {len(absent):,} of the {len(samples):,} samples: {examples(absent)}. "
        f"It has {examples(rows)}.{near_miss(absent, rows)} Add them, or leave them out with the samples "
        "option."
    )


def chosen_samples(
    dataset: Dataset, settings: DataSettings, say: Callable[[str], None] = tell
) -> tuple[pd.DataFrame, np.ndarray]:
    """The table of all samples, with the columns of ``sample_table``, and which of them ``samples`` keeps."""
    table, names = dataset.sample_table, dataset.sample_table.index
    extra = None
    if settings.sample_table is not None:
        extra = as_table(settings.sample_table, "sample_table")
        rows = _sample_rows(extra, names, say)
        table = pd.concat([table.drop(columns=rows.columns, errors="ignore"), rows.reindex(names)], axis=1)
    keep = np.ones(len(names), dtype=bool)
    if settings.samples is not None:
        choice = mask_or_names("samples", settings.samples, table, "sample", say)
        if isinstance(choice, list):
            choice = respelled_names(choice, names, "samples", say)
        if isinstance(choice, list) and (unknown := [name for name in choice if name not in names]):
            raise InputError(
                f"These samples are not in the data: {examples(unknown)}. The data have {examples(names)}."
                + near_miss(unknown, names)
            )
        keep = names.isin(choice) if isinstance(choice, list) else choice
        if not keep.any():
            raise InputError("The samples option keeps no sample.")
    if extra is not None and len(absent := names[keep & ~names.isin(rows.index)]):
        raise _unmatched_samples(
            absent, names[keep], _keyed(extra, names, "sample_table", lambda _: None).index
        )
    return table, keep


def gene_symbols(
    dataset: Dataset, settings: DataSettings, say: Callable[[str], None] = tell
) -> pd.Index | None:
    """Each row's gene, or empty text where it has none. None if the rows are genes already."""
    if settings.probe_map is not None:
        return _mapped(as_table(settings.probe_map, "probe_map"), dataset, settings.gene_symbols, say)
    if settings.gene_symbols is not None:
        return _symbols(table_column(dataset.gene_table, settings.gene_symbols, "gene"))
    return _symbols(dataset.gene_table[GENE_COLUMN]) if GENE_COLUMN in dataset.gene_table else None


def _symbols(column: pd.Series) -> pd.Index:
    symbols = as_text(column).str.strip()
    return symbols.where(~symbols.isin(_NO_SYMBOL), "")


def _mapped(
    probe_map: pd.DataFrame, dataset: Dataset, column: str | None, say: Callable[[str], None]
) -> pd.Index:
    """The symbol that the map gives each of the data's probes, or empty text."""
    probes = dataset.gene_table.index
    if probe_map.columns.isin(probes).sum() == 1 and probe_map.shape[1] == 2 and column is None:
        # The file has no header, and its first probe was taken for one.
        probe_map = pd.DataFrame([list(probe_map.columns), *probe_map.to_numpy()], columns=["1", "2"])
    table = _keyed(probe_map, probes, "probe_map", say)
    if not probes.isin(table.index).any():
        known = _likely_names(probe_map)
        is_transposed = dataset.sample_table.index.isin(known).any()
        raise InputError(
            f"probe_map has none of the data's IDs. It has {examples(known)}; the data have "
            f"{examples(probes)}."
            + (" It matches the samples, so the matrix seems to be transposed." if is_transposed else "")
            + near_miss(probes, known)
        )
    symbols = _symbols(table[_symbol_column(table.columns, column)])
    pairs = pd.DataFrame({"probe": table.index, "symbol": symbols})[symbols != ""].drop_duplicates()
    # A probe listed under several genes is named as the chip makers name it.
    several = pairs["probe"].duplicated(keep=False)
    joined = pairs[several].sort_values("symbol").groupby("probe")["symbol"].agg(" /// ".join)
    lookup = dict(zip(pairs["probe"], pairs["symbol"], strict=True)) | joined.to_dict()
    return as_text(lookup.get(probe, "") for probe in probes)


def _symbol_column(columns: pd.Index, chosen: str | None) -> str:
    if chosen is not None:
        candidates = columns[columns == chosen]
    elif len(columns) == 1:
        candidates = columns
    else:
        candidates = columns[columns.str.contains(r"symbol|^gene[ _.]?name$", case=False)]
    if len(candidates) != 1:
        raise InputError(
            "Set gene_symbols to the column of probe_map that names genes. Beside the IDs, it has "
            f"{examples(columns, 20) or 'no columns'}."
        )
    return candidates[0]
