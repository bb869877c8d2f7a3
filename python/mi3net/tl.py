"""The three methods as Scanpy tools, which write into an AnnData."""

import warnings
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .data.sources import as_dataset
from .data.steps import Steps
from .groups import by_group
from .messages import InputError, Mi3netWarning, examples, warn
from .methods import cmi2ni as direct
from .methods import pairs, ranking
from .options import Option, Settings, documented, resolve
from .results.convert import as_network, edges_of, gene_positions, one_group, stack
from .results.storage import from_parts, storable, to_parts

__all__ = ["cmi2ni", "rank_edges", "result", "search_pairs"]

_DOC = """Run ``mi3net.{name}``, and store the result in ``adata``.

Every option of ``mi3net.{name}`` applies. With ``key`` as ``key_added`` or "{name}", this writes:

``adata.varp[key]``
    The edges' weights, sparse, with sources in rows. With ``groupby``, ``varp[key + "_" + group]``.
``adata.uns[key]["{table}"]``
    The main table; with ``groupby``, those of all groups, with a column ``group``.
``adata.uns[key]["params"]``
    The options.

``tl.result(adata, key)`` gives the result object back.
"""


def _tool(method: Callable[..., Any], table: str) -> Callable[..., Any]:
    def tool(
        adata: AnnData,
        *,
        layer: str | None = None,
        use_raw: bool = False,
        gene_symbols: str | None = None,
        mask_obs: Annotated[Any, Option("Cells to use: a mask or a column of obs.", kind="object")] = None,
        mask_var: Annotated[Any, Option("Genes to use: a mask or a column of var.", kind="object")] = None,
        groupby: Annotated[str | None, Option("A column of obs: one result for each of its values.")] = None,
        key_added: Annotated[str, Option("The key in uns and varp.")] = method.__name__,
        copy: Annotated[bool, Option("Return a copy, and leave adata as it is.")] = False,
        **options: Any,
    ) -> Any:
        own = resolve(tool, locals() | {"options": {}})
        _check_place(adata, own.key_added)
        options |= {"layer": layer, "use_raw": use_raw, "gene_symbols": gene_symbols}
        for name, mask in (
            ("samples", mask_obs),
            ("keep_genes", _raw_mask(adata, mask_var) if use_raw else mask_var),
        ):
            if mask is not None and options.setdefault(name, mask) is not mask:
                raise InputError(f"Set either {name} or its mask, not both.")
        settings = resolve(method, options | {"preparation": options})
        found = method(adata, **options) if groupby is None else by_group(method, adata, groupby, **options)
        if settings.dry_run:
            return found
        rows = _gene_rows(adata, settings)
        if own.copy:
            adata = adata.to_memory(copy=True) if adata.isbacked else adata.copy()
        _store(adata, own.key_added, table, found, rows)
        return adata if own.copy else None

    tool.__name__ = tool.__qualname__ = method.__name__
    tool.__doc__ = _DOC.format(name=method.__name__, table=table)
    return documented(tool)


search_pairs = _tool(pairs.search_pairs, "table")
cmi2ni = _tool(direct.cmi2ni, "edges")
rank_edges = _tool(ranking.rank_edges, "edges")


def result(adata: AnnData, key: str | None = None, group: str | None = None) -> Any:
    """The result that a tool stored under ``key``, which can be left out if there is only one.

    After ``groupby``, it is the result of ``group``, or a dictionary of all groups' results.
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


def _gene_rows(adata: AnnData, settings: Settings) -> pd.Series:
    """The rows of ``var``, labelled as the result names them. Collapsed rows share a label."""
    with warnings.catch_warnings(action="ignore", category=Mi3netWarning):  # the job has given them
        steps = Steps.start(as_dataset(adata, settings), settings)
        steps.keep_genes()
        steps.name_genes()
    selection = steps.selection
    rows = pd.Series(selection.origins, selection.names if steps.collapse == "none" else selection.symbols)
    if not settings.use_raw or adata.raw.var_names.equals(adata.var_names):
        return rows
    labels = pd.Series(rows.index, adata.raw.var_names[rows.to_numpy()], name="label")
    places = pd.Series(np.arange(adata.n_vars), adata.var_names, name="row")
    return labels.to_frame().join(places, how="inner").set_index("label")["row"]


def _store(adata: AnnData, key: str, table: str, found: Any, rows: pd.Series) -> None:
    grouped = isinstance(found, dict)
    results = found if grouped else {"": found}
    # HDF5 reads "/" as a path.
    slots = [f"{key}_{name.replace('%', '%25').replace('/', '%2F')}" if grouped else key for name in results]
    matrices = [_adjacency(member, rows, adata.n_vars) for member in results.values()]
    parts = [to_parts(member) for member in results.values()]
    tables = [member["frames"].pop(table) for member in parts]
    first, *others = (member.params for member in results.values())
    entry = {
        # Each row keeps its number within its group, by which a model finds its signs.
        table: storable(stack(found)).set_axis(np.concatenate([own.index for own in tables]))
        if grouped
        else tables[0],
        "params": {
            name: value
            for name, value in first.items()
            if value is not None and all(other.get(name) == value for other in others)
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


def _adjacency(found: Any, rows: pd.Series, n_vars: int) -> sparse.csr_matrix:
    edges, directed = edges_of(as_network(found))
    edges = edges[edges["weight"] > 0]
    codes, genes = pd.factorize(rows.index)
    source, target = (gene_positions(edges[end], genes) for end in ("source", "target"))
    inside = (source >= 0) & (target >= 0)
    if not inside.all():
        warn(f"{(~inside).sum():,} edges have a gene that only raw has. They are in uns, but not in varp.")
    weights = edges["weight"].to_numpy()[inside]
    by_gene = sparse.csr_matrix((weights, (source[inside], target[inside])), shape=(len(genes),) * 2)
    spread = sparse.csr_matrix((np.ones(len(rows)), (rows.to_numpy(), codes)), shape=(n_vars, len(genes)))
    return (spread @ (by_gene if directed else by_gene.maximum(by_gene.T)) @ spread.T).sorted_indices()
