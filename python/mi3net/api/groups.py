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
from ..data.expression import table_column
from ..data.sources import as_text
from ..messages import InputError, Mi3netWarning, examples
from ..options import filled
from ..results.base import Result
from ..settings import DataSettings
from .inputs import opened


def by_group(method: Callable[..., Any], data: object, groupby: str, **options: Any) -> dict[str, Any]:
    """Run a method on each group of samples.

    A group's result is what the method gives on those samples alone, with its own gene filters and its own
    ``max_hours``. A checkpoint gets a subfolder for each group. If one group fails, the run fails.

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
    column = table_column(table, groupby, "sample")
    if (unknown := column.isna().to_numpy() & keep).any():
        raise InputError(
            f"These samples are in no group of {groupby!r}: {examples(table.index[unknown])}. Fill the "
            "column, or leave them out with the samples option."
        )
    codes = np.full(len(table), -1)
    codes[keep], groups = pd.factorize(column[keep], sort=True)
    names, sizes = as_text(groups), np.bincount(codes[keep])
    dataset = replace(dataset, sample_table=table)

    results = {}
    # Smallest first: a group with too few samples fails before the long work.
    for code in np.argsort(sizes, kind="stable"):
        name = names[code]
        own = {"samples": codes == code, "sample_table": None}
        if options["checkpoint"] is not None:
            # A name may hold anything, and two may differ only in case.
            folder = f"group-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
            own["checkpoint"] = Path(options["checkpoint"], folder)
        with _named(f"In group {name!r} of {groupby!r} ({sizes[code]:,} samples)"):
            results[name] = method(dataset, **options | own)
        if isinstance(results[name], Result):
            results[name].params |= {"groupby": groupby, "group": name}
    return {name: results[name] for name in names}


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
