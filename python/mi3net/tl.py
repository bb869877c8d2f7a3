"""The methods as Scanpy tools, which write into an AnnData."""

import warnings
from collections.abc import Mapping
from typing import Annotated, Any, TypedDict, Unpack

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .api.groups import by_group
from .api.inputs import opened
from .api.results import as_network, one_group
from .api.table import METHODS
from .common_options import DryRun
from .data.steps import Steps
from .io.storage import storable, to_parts
from .messages import InputError, Mi3netWarning, examples, warn
from .methods.cmi2ni.options import Cmi2niOptions
from .methods.compare.options import CompareOptions
from .methods.pairs.options import PairOptions
from .methods.ranking.options import RankingOptions
from .options import Option, checked, parameters, same_help_as
from .results.base import Result, stack
from .results.network import gene_positions
from .results.restore import from_parts
from .settings import DataSettings

__all__ = ["cmi2ni", "compare_edges", "rank_edges", "result", "search_pairs"]


class ToolOptions(TypedDict, total=False):
    """What a tool takes besides its method's options."""

    mask_obs: Annotated[Any, Option("Cells to use: a mask or a column of obs.", kind="object")]
    mask_var: Annotated[Any, Option("Genes to use: a mask or a column of var.", kind="object")]
    groupby: Annotated[
        str | None,
        Option("A column of obs. Each of its values gets a result, its rows in uns, and varp[key_value]."),
    ]
    key_added: Annotated[str | None, Option("The key in uns and varp; the function's name if left out.")]
    copy: Annotated[bool, Option("Return a copy, and leave adata as it is.", default=False)]
    dry_run: DryRun


class PairTool(PairOptions, ToolOptions): ...


class Cmi2niTool(Cmi2niOptions, ToolOptions): ...


class RankingTool(RankingOptions, ToolOptions): ...


class CompareTool(CompareOptions, ToolOptions): ...


@checked
@same_help_as(METHODS["search_pairs"].function)
def search_pairs(adata: AnnData, **options: Unpack[PairTool]) -> Any:
    """Run ``mi3net.search_pairs``, and store the result in ``adata``.

    Parameters
    ----------
    adata
        Cells by genes.

    Returns
    -------
    None, or with ``copy`` the new AnnData
        ``uns[key]["table"]`` has the models and ``uns[key]["params"]`` the options. ``varp[key]`` has the
        weights of their network, with sources in rows. ``tl.result`` gives the result object back.

    Examples
    --------
    >>> adata = anndata.AnnData(mi3net.datasets.nine_genes().data)
    >>> mi3net.tl.search_pairs(adata, targets="u5", top=3)
    >>> len(adata.uns["search_pairs"]["table"])
    3
    """
    return _run("search_pairs", adata, dict(options))


@checked
@same_help_as(METHODS["cmi2ni"].function)
def cmi2ni(adata: AnnData, **options: Unpack[Cmi2niTool]) -> Any:
    """Run ``mi3net.cmi2ni``, and store the result in ``adata``.

    Parameters
    ----------
    adata
        Cells by genes.

    Returns
    -------
    None, or with ``copy`` the new AnnData
        ``uns[key]["edges"]`` has the edges and ``uns[key]["params"]`` the options. ``varp[key]`` has the
        edges' weights, with sources in rows. ``tl.result`` gives the result object back.

    Examples
    --------
    >>> adata = anndata.AnnData(mi3net.datasets.nine_genes().data)
    >>> mi3net.tl.cmi2ni(adata, key_added="direct")
    >>> adata.varp["direct"].shape
    (9, 9)
    """
    return _run("cmi2ni", adata, dict(options))


@checked
@same_help_as(METHODS["rank_edges"].function)
def rank_edges(adata: AnnData, **options: Unpack[RankingTool]) -> Any:
    """Run ``mi3net.rank_edges``, and store the result in ``adata``.

    Parameters
    ----------
    adata
        Cells by genes.

    Returns
    -------
    None, or with ``copy`` the new AnnData
        ``uns[key]["edges"]`` has the edges and ``uns[key]["params"]`` the options. ``varp[key]`` has the
        edges' weights, with sources in rows. ``tl.result`` gives the result object back.

    Examples
    --------
    >>> adata = anndata.AnnData(mi3net.datasets.nine_genes().data)
    >>> mi3net.tl.rank_edges(adata, regulators=["x1", "x2", "x3"])
    >>> mi3net.tl.result(adata).directed
    True
    """
    return _run("rank_edges", adata, dict(options))


@checked
@same_help_as(METHODS["compare_edges"].function)
def compare_edges(adata: AnnData, **options: Unpack[CompareTool]) -> Any:
    """Run ``mi3net.compare_edges``, and store the result in ``adata``.

    Parameters
    ----------
    adata
        Cells by genes.

    Returns
    -------
    None, or with ``copy`` the new AnnData
        ``uns[key]["edges"]`` has the edges and ``uns[key]["params"]`` the options. ``varp[key]`` has -log10 p
        of the edges that changed, with sources in rows. ``tl.result`` gives the result object back.

    Examples
    --------
    >>> adata = anndata.AnnData(mi3net.datasets.nine_genes().data)
    >>> adata.obs["arm"] = ["KO", "WT"] * 175
    >>> mi3net.tl.compare_edges(adata, condition="arm")
    >>> mi3net.tl.result(adata).conditions
    ['WT', 'KO']
    """
    return _run("compare_edges", adata, dict(options))


def _run(name: str, adata: AnnData, given: dict[str, Any]) -> Any:
    """Run the method of this name, and store what it finds."""
    method, key = METHODS[name].function, name if given["key_added"] is None else given["key_added"]
    _check_place(adata, key)
    options = {option: given[option] for option in parameters(method)}
    mask_var = _raw_mask(adata, given["mask_var"]) if given["use_raw"] else given["mask_var"]
    for option, mask in (("samples", given["mask_obs"]), ("keep_genes", mask_var)):
        if mask is not None:
            if options[option] is not None:
                raise InputError(f"Set either {option} or its mask, not both.")
            options[option] = mask
    groupby = given["groupby"]
    found = method(adata, **options) if groupby is None else by_group(method, adata, groupby, **options)
    if given["dry_run"]:
        return found
    rows = _gene_rows(adata, DataSettings.of(options))
    if given["copy"]:
        adata = adata.to_memory(copy=True) if adata.isbacked else adata.copy()
    _store(adata, key, found, rows)
    return adata if given["copy"] else None


def result(adata: AnnData, key: str | None = None, group: str | None = None) -> Any:
    """The result that a tool stored in an AnnData.

    Parameters
    ----------
    adata
        The AnnData, which may have been saved and read since.
    key
        The tool's ``key_added``. It can be left out if there is only one result.
    group
        After ``groupby``: the group whose result is wanted.

    Returns
    -------
    Result or dict
        The result, or a dictionary of all groups' results.

    Examples
    --------
    >>> adata = anndata.AnnData(mi3net.datasets.nine_genes().data)
    >>> mi3net.tl.cmi2ni(adata)
    >>> mi3net.tl.result(adata).method
    'cmi2ni'
    """
    keys = [name for name, entry in adata.uns.items() if _is_ours(entry)]
    if key is None and len(keys) == 1:
        key = keys[0]
    if key not in keys:
        raise InputError(f"Set key to one of {examples(keys, 20)}." if keys else "adata.uns holds no result.")
    entry = adata.uns[key]
    name = "table" if "table" in entry else "edges"
    if name not in entry:
        raise InputError(f"The result {key!r} has lost its table.")

    def restored(number: int, table: pd.DataFrame) -> Any:
        parts = entry["mi3net"][str(number)]
        return from_parts({**parts, "frames": {**parts["frames"], name: table.copy()}})

    if "groups" not in entry:
        if group is not None:
            raise InputError(f"The result {key!r} is not by group.")
        return restored(0, entry[name])
    table, numbers = entry[name], {str(label): number for number, label in enumerate(entry["groups"])}
    results = {
        label: restored(number, table[table["group"] == label].drop(columns="group"))
        for label, number in (numbers if group is None else {group: one_group(numbers, group)}).items()
    }
    return results if group is None else results[group]


def _is_ours(entry: Any) -> bool:
    return isinstance(entry, Mapping) and "mi3net" in entry


def _check_place(adata: AnnData, key: str) -> None:
    if not isinstance(adata, AnnData):
        raise InputError(f"mi3net.tl takes an AnnData, not {type(adata).__name__}. mi3net.read makes one.")
    if key in ("", ".") or "/" in key:
        raise InputError(f"key_added must be a name without '/', which h5ad cannot store, not {key!r}.")


def _raw_mask(adata: AnnData, mask: Any) -> Any:
    """A mask that refers to ``var``, as one that refers to ``raw.var``."""
    if isinstance(mask, str) and mask in adata.var:
        mask = adata.var[mask]
    is_mask = np.shape(mask) == (adata.n_vars,) and np.asarray(mask).dtype == bool
    if not is_mask or adata.raw is None or adata.raw.var_names.equals(adata.var_names):
        return mask
    return adata.raw.var_names.isin(adata.var_names[np.asarray(mask)])


def _gene_rows(adata: AnnData, settings: DataSettings) -> pd.Series:
    """The rows of ``var``, labelled as the result names them. Collapsed rows share a label."""
    with warnings.catch_warnings(action="ignore", category=Mi3netWarning):  # the job has given them
        steps = Steps.start(*opened(adata, settings))
        steps.keep_genes()
        steps.name_genes()
    selection = steps.selection
    rows = pd.Series(selection.origins, selection.names if steps.collapse == "none" else selection.symbols)
    if not settings.use_raw or adata.raw is None or adata.raw.var_names.equals(adata.var_names):
        return rows
    labels = pd.Series(rows.index, adata.raw.var_names[rows.to_numpy()], name="label")
    places = pd.Series(np.arange(adata.n_vars), adata.var_names, name="row")
    return labels.to_frame().join(places, how="inner").set_index("label")["row"]


def _store(adata: AnnData, key: str, found: Result | dict[str, Result], rows: pd.Series) -> None:
    grouped = isinstance(found, dict)
    results = found if isinstance(found, dict) else {"": found}
    table = next(iter(results.values())).main_table
    # HDF5 reads "/" as a path.
    slots = [f"{key}_{name.replace('%', '%25').replace('/', '%2F')}" if grouped else key for name in results]
    matrices = [_adjacency(member, rows, adata.n_vars) for member in results.values()]
    parts = [to_parts(member) for member in results.values()]
    tables = [member["frames"].pop(table) for member in parts]
    first, *others = (member.params for member in results.values())
    entry = {
        # Each row keeps its number within its group.
        table: storable(stack(results)).set_axis(np.concatenate([own.index for own in tables]))
        if grouped
        else tables[0],
        "params": {
            name: value
            for name, value in first.items()
            if value is not None
            and all(other.get(name) == value for other in others)
            and name not in ("sample_table", "probe_map")  # h5ad cannot hold every heading and gap in these
        },
        "varp_keys": slots,
        "mi3net": {str(number): member for number, member in enumerate(parts)},
    }
    if grouped:
        entry["groups"] = list(results)
    for slot in adata.uns[key]["varp_keys"] if _is_ours(adata.uns.get(key)) else ():
        adata.varp.pop(slot, None)
    adata.varp.update(zip(slots, matrices, strict=True))
    adata.uns[key] = entry


def _adjacency(found: Result, rows: pd.Series, n_vars: int) -> sparse.csr_matrix:
    network = as_network(found)
    edges, directed = network.edges[network.edges["weight"] > 0], network.directed
    codes, genes = pd.factorize(rows.index)
    source, target = (gene_positions(edges[end], genes) for end in ("source", "target"))
    inside = (source >= 0) & (target >= 0)
    if not inside.all():
        warn(f"{(~inside).sum():,} edges have a gene that only raw has. They are in uns, but not in varp.")
    weights = edges["weight"].to_numpy()[inside]
    by_gene = sparse.csr_matrix((weights, (source[inside], target[inside])), shape=(len(genes),) * 2)
    spread = sparse.csr_matrix((np.ones(len(rows)), (rows.to_numpy(), codes)), shape=(n_vars, len(genes)))
    return (spread @ (by_gene if directed else by_gene.maximum(by_gene.T)) @ spread.T).sorted_indices()
