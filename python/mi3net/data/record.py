"""The options that take objects, such as masks and tables, as plain values that mean the same to the data.

A result keeps these in ``params``, so that it can be made again. They hold no path, and of a sample table
only the rows and columns that the job used: the rest may be confidential.
"""

import pandas as pd

from ..settings import DataSettings
from .annotation import GENE_COLUMN, chosen_samples, gene_symbols
from .design_step.depth import DEPTH_COLUMNS
from .expression import Dataset
from .names import mask_or_names
from .sources import as_text


def recorded_objects(dataset: Dataset, settings: DataSettings) -> dict[str, object]:
    """``samples``, ``keep_genes``, ``sample_table`` and ``probe_map``. The job has checked them already."""
    table, keep = chosen_samples(dataset, settings, _silent)
    genes = dataset.gene_table
    # A list of genes is matched by symbol as well as by ID, so it could mean more rows than a mask did.
    has_symbols = settings.probe_map is not None or settings.gene_symbols or GENE_COLUMN in genes
    return {
        "samples": _choice(settings.samples, table, by_name=True),
        "keep_genes": _choice(settings.keep_genes, genes, by_name=not has_symbols),
        "sample_table": None if settings.sample_table is None else _used_columns(table[keep], settings),
        "probe_map": None if settings.probe_map is None else _probe_map(dataset, settings),
    }


def _silent(_: str) -> None:
    """The job has said all there is to say about these options."""


def _choice(choice: object, table: pd.DataFrame, by_name: bool) -> object:
    """Text as it was given. A mask as names, which hold in any order of the data, if names can say it."""
    if choice is None or isinstance(choice, str):
        return choice
    chosen = mask_or_names("", choice, table, "", _silent)
    if isinstance(chosen, list):
        return chosen
    return list(table.index[chosen]) if by_name and table.index.is_unique else chosen.tolist()


def _used_columns(table: pd.DataFrame, settings: DataSettings) -> dict[str, list[object]]:
    named = [*(settings.covariates or ()), *(settings.strata or ()), *(settings.perturbed or ())]
    named += filter(None, [settings.donor, settings.condition, *DEPTH_COLUMNS])
    if isinstance(settings.samples, str):
        named += [settings.samples, settings.samples.partition("=")[0].strip()]
    wanted = {name.casefold() for name in named}
    used = {str(name): _plain(column) for name, column in table.items() if str(name).casefold() in wanted}
    return {"mi3net_sample": list(table.index), **used}


def _plain(column: pd.Series) -> list[object]:
    """Categories become text, so that batches 1, 2 and 3 stay labels."""
    is_plain = pd.api.types.is_numeric_dtype(column) or pd.api.types.infer_dtype(column) == "boolean"
    values = column.infer_objects().tolist() if is_plain else as_text(column)
    return [None if is_missing else value for value, is_missing in zip(values, column.isna(), strict=True)]


def _probe_map(dataset: Dataset, settings: DataSettings) -> dict[str, list[str]]:
    pairs = zip(dataset.gene_table.index, gene_symbols(dataset, settings, _silent), strict=True)  # type: ignore[arg-type]
    symbols = {probe: symbol for probe, symbol in pairs if symbol}
    return {"mi3net_probe": list(symbols), settings.gene_symbols or "symbol": list(symbols.values())}
