"""The count matrices of 10x Genomics' Cell Ranger, and of the tools that copy its layout."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from anndata.utils import make_index_unique
from scipy import io, sparse

from ...data.expression import Dataset
from ...data.sources import as_text, labelled
from ...messages import InputError, Notes, examples
from .paths import ending, open_bytes
from .rows import Row, read_rows

# The columns of features.tsv, under the names that Scanpy gives them.
_FEATURE_COLUMNS = ["gene_ids", "symbol", "feature_types"]


def read_mtx(path: Path, listed: Collection[str]) -> Dataset:
    """A Matrix Market file with its lists of genes and barcodes, or the folder that holds the three."""
    if path.is_dir():
        matrices = sorted(file for file in path.iterdir() if ending(file) == ".mtx")
        plain = [file for file in matrices if file.name.startswith("matrix.")]
        if not plain and len(matrices) != 1:
            inside = [file.relative_to(path) for file in matrices or sorted(path.glob("*/matrix.mtx*"))]
            raise InputError(
                f"{str(path)!r} is a folder, but neither a Zarr store nor a 10x folder with one matrix.mtx. "
                f"Name a file{', such as ' + examples(inside) if inside else ''}."
            )
        path = (plain or matrices)[0]
    features, barcodes = _names_beside(path, "features", "genes"), _names_beside(path, "barcodes", "cells")
    with open_bytes(path) as stream:
        try:
            matrix = sparse.coo_matrix(io.mmread(stream, spmatrix=False))
        except ValueError as error:
            raise InputError(f"{str(path)!r} is not a sound Matrix Market file: {error}") from error
    # A header is the one row too many. Cell Ranger has genes in rows, but kallisto and others have cells.
    for cells_by_genes in matrix.T, matrix:
        n_cells, n_genes = cells_by_genes.shape
        if len(barcodes) - n_cells in (0, 1) and len(features) - n_genes in (0, 1):
            genes = features.tail(n_genes).iloc[:, :3]
            genes = genes.set_axis(_FEATURE_COLUMNS[: genes.shape[1]], axis=1)
            return _dataset(cells_by_genes.tocsr(), genes, barcodes[0].tail(n_cells), path, listed)
    raise InputError(
        f"{str(path)!r} is {matrix.shape[0]:,} by {matrix.shape[1]:,}, but the files beside it name "
        f"{len(features):,} genes and {len(barcodes):,} cells."
    )


def _names_beside(matrix: Path, *words: str) -> pd.DataFrame:
    """The file whose name differs in one word, as GSM1_barcodes.tsv.gz does from GSM1_matrix.mtx."""
    prefix = re.sub(r"(?i)[._-]?(matrix|counts?)?\.mtx.*", "", matrix.name)
    for word in words:
        pattern = re.compile(rf"{re.escape(prefix)}[._-]?{word}\.(tsv|txt|csv)(\.\w+)?", re.IGNORECASE)
        if found := sorted(file for file in matrix.parent.iterdir() if pattern.fullmatch(file.name)):
            return pd.DataFrame(map(Row.names, read_rows(found[0], delimiters="\t,"))).fillna("")
    raise InputError(
        f"{str(matrix)!r} holds no names, and there is no {prefix}{'_' * bool(prefix)}{words[0]}.tsv beside "
        "it. Keep the three files of a 10x folder together: matrix.mtx, features.tsv and barcodes.tsv."
    )


def read_tenx_h5(file: h5py.File, path: Path, listed: Collection[str]) -> Dataset:
    """Cell Ranger 3 and later write one group, 'matrix'. Earlier versions write one for each genome."""
    groups = [group for group in file.values() if isinstance(group, h5py.Group) and "indptr" in group]
    if len(groups) != 1:
        raise InputError(
            f"{str(path)!r} must hold one 10x count matrix, but it holds {len(groups)}. "
            f"Its parts are {examples(file)}."
        )
    group = groups[0]
    keys = (
        ["features/id", "features/name", "features/feature_type"]
        if "features" in group
        else ["genes", "gene_names"]
    )
    genes = pd.DataFrame(
        {name: as_text(group[key][:]) for name, key in zip(_FEATURE_COLUMNS, keys, strict=False)}
    )
    # The file stores genes by cells column by column, which is cells by genes row by row.
    parts = tuple(group[key][:] for key in ("data", "indices", "indptr"))
    matrix = sparse.csr_matrix(parts, shape=tuple(group["shape"][:][::-1]))
    return _dataset(matrix, genes, as_text(group["barcodes"][:]), path, listed)


def _dataset(
    matrix: sparse.csr_matrix,
    genes: pd.DataFrame,
    cells: pd.Series | pd.Index,
    path: Path,
    listed: Collection[str],
) -> Dataset:
    """Genes named by their symbols, without the antibodies, guides and peaks that the user has not listed."""
    notes = Notes()
    symbols = genes.get("symbol", genes["gene_ids"])
    genes = genes.drop(columns="symbol", errors="ignore").set_axis(
        as_text(symbols.mask(symbols == "", genes["gene_ids"]))
    )
    kinds = genes.get("feature_types", pd.Series("", genes.index))
    is_kept = np.asarray((kinds == "Gene Expression") | genes.index.isin(listed))
    if (kinds == "Gene Expression").any() and not is_kept.all():
        notes.tell(
            f"{str(path)!r}: left out {(~is_kept).sum():,} features that are not genes "
            f"({examples(kinds[~is_kept].unique())})."
        )
        matrix, genes = matrix[:, is_kept], genes[is_kept]
    return replace(labelled(matrix, with_distinct_names(genes, path, notes), cells), notes=notes)


def with_distinct_names(genes: pd.DataFrame, path: Path, notes: Notes) -> pd.DataFrame:
    """A few symbols of every genome stand for several genes. Scanpy numbers them in the same way."""
    if genes.index.is_unique:
        return genes
    repeats = genes.index.duplicated()
    genes = genes.set_axis(make_index_unique(genes.index))
    notes.tell(f"{str(path)!r}: numbered the genes that share a symbol: {examples(genes.index[repeats])}.")
    return genes
