"""The tables that a result holds beside its main one."""

import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from ..api.results import as_models, as_network, as_result, loaded
from ..io.tables import Output, write_table
from ..messages import InputError
from ..results.base import Result, stack
from ..results.comparison import only_comparison

PARTS = ("table", "network", "cofactors", "summary", "regulons", "strengths", "removed", "details")


def write_part(source: Any, part: str, output: Output, group: str | None = None) -> None:
    """Results by group are stacked, unless ``group`` picks one."""
    source = loaded(source)
    if isinstance(source, Mapping) and group is None and part != "strengths":
        table = stack({name: _part(as_result(member), part) for name, member in source.items()})
    else:
        table = _part(as_result(source, group), part)
    write_table(table, output, index=part == "strengths")


def _part(result: Result, part: str) -> pd.DataFrame:
    if part == "cofactors":
        return as_models(result).cofactors()
    if part == "summary":
        return only_comparison(result).summary()
    if part == "regulons":
        return result.regulons()
    if part == "table":
        return result.to_frame()
    if part == "network":
        return as_network(result).edges
    if not result._is_whole:
        raise InputError(
            f"A printed table does not hold this part ({part}). Save the result to a .mi3net file."
        )
    if part == "details":
        return _details(result)
    network: Any = as_network(result)
    if part == "strengths":
        return network.strengths
    if not hasattr(network, "removed"):
        raise InputError(f"Only cmi2ni removes associations, and this result is from {network.method}.")
    return network.removed()


def _details(result: Result) -> pd.DataFrame:
    """The result's plain fields and its options, as names and values."""
    values = {field.name: getattr(result, field.name) for field in fields(result)}
    del values["samples"]  # the option of that name and ``dropped`` say the same more briefly
    # An option that was left to the method, such as a threshold, is shown as the method chose it.
    values |= {
        name: values.get(name) if given is None else given for name, given in values.pop("params").items()
    }
    texts = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in values.items()
        if not isinstance(value, pd.DataFrame | np.ndarray)
    }
    return pd.DataFrame(texts.items(), columns=["name", "value"])
