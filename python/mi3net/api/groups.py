"""One result for each group of samples: each cell type, tissue or condition."""

import hashlib
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.annotation import chosen_samples
from ..data.expression import Dataset, table_column
from ..data.prepare import prepare
from ..data.sources import as_text
from ..data.spelling import tidy_labels
from ..messages import InputError, Mi3netWarning, examples, tell
from ..options import filled
from ..settings import DataSettings
from .inputs import opened


def by_group(method: Callable[..., Any], data: object, groupby: str, **options: Any) -> dict[str, Any]:
    """Run a method on each group of samples.

    A group's result is what the method gives on those samples alone, with its own ``max_hours``. Only
    ``most_variable`` is applied to all groups together, so that they have the same genes. A checkpoint gets a
    subfolder for each group. If one group fails, the run fails.

    Parameters
    ----------
    method
        One of the methods, such as ``mi3net.rank_edges``.
    data
        What that method takes.
    groupby
        A column of the sample table.
    **options
        The method's options.

    Returns
    -------
    dict
        Each group's result, or with ``dry_run`` its estimate, under the group's name.

    Examples
    --------
    >>> data = mi3net.datasets.nine_genes().data
    >>> table = {"half": dict(zip(data.index, ["a", "b"] * 175))}
    >>> list(mi3net.by_group(mi3net.cmi2ni, data, "half", sample_table=table))
    ['a', 'b']
    """
    options = filled(method, options)
    dataset, settings = opened(data, DataSettings.of(options))
    table, keep = chosen_samples(dataset, settings)
    # A condition says best which samples a result is of. It takes the place of any other choice of samples,
    # so where there is one, each group gets a mask.
    by_condition = settings.samples is None and "=" not in groupby and groupby == groupby.strip()
    column = table_column(table, groupby, "sample")[keep]
    column = tidy_labels(column, (lambda _: None) if by_condition else tell)  # a condition says it itself
    if column.isna().any():
        raise InputError(
            f"These samples are in no group of {groupby!r}: {examples(column.index[column.isna()])}. Fill "
            "the column, or leave them out with the samples option."
        )
    codes = np.full(len(table), -1)
    codes[keep], groups = pd.factorize(column, sort=True)
    names, sizes = as_text(groups), np.bincount(codes[keep])
    options |= {"sample_table": settings.sample_table, "probe_map": settings.probe_map}  # files are read once
    if settings.most_variable is not None:
        options |= {"keep_genes": _most_variable_genes(dataset, settings), "most_variable": None}

    results = {}
    # Smallest first: a group with too few samples fails before the long work.
    for code in np.argsort(sizes, kind="stable"):
        name = names[code]
        own: dict[str, object] = {"samples": f"{groupby}={name}" if by_condition else codes == code}
        if options["checkpoint"] is not None:
            # A name may hold anything, and some file systems ignore case.
            folder = f"group-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
            own["checkpoint"] = Path(options["checkpoint"], folder)
        with _named(f"In group {name!r} of {groupby!r} ({sizes[code]:,} samples)"):
            results[name] = method(dataset, **options | own)
    return {name: results[name] for name in names}


def _most_variable_genes(dataset: Dataset, settings: DataSettings) -> list[str]:
    """The genes that ``most_variable`` keeps on all groups together. Only then do results compare."""
    values_only = replace(settings, min_detected=None, cell_states=0, merge_replicates=False, condition=None)
    with warnings.catch_warnings(action="ignore", category=Mi3netWarning):  # each group gives its own
        pooled = prepare(dataset, values_only)
    # Repeated rows that are kept apart have numbered names, which the data do not know.
    known = dataset.gene_table.index
    genes = [gene if gene in known else pooled.symbols.get(gene, gene) for gene in pooled.genes]
    return [*genes, *pooled.dropped.get("constant", ())]


@contextmanager
def _named(place: str) -> Iterator[None]:
    """Say in every error and warning which group it is about."""
    with warnings.catch_warnings():
        show = warnings.showwarning

        def show_with_place(message: Any, category: Any, *details: Any) -> None:
            show(
                Mi3netWarning(f"{place}: {message}") if category is Mi3netWarning else message,
                category,
                *details,
            )

        warnings.showwarning = show_with_place  # type: ignore[assignment]
        try:
            yield
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        except Exception as error:
            error.add_note(f"{place}.")
            raise
