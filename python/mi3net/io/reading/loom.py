"""Loom files: HDF5 with a dense matrix of genes by cells, and an array for each annotation."""

import html
from dataclasses import replace
from pathlib import Path

import h5py
import pandas as pd
from scipy import sparse

from ...data.expression import BLOCK_VALUES, Dataset
from ...data.sources import as_text, labelled
from ...messages import InputError, Notes, examples
from .tenx import with_distinct_names

# The format does not fix which annotation holds the names. These are loompy's, Scanpy's and others' choices.
_GENE_NAMES = ("Gene", "var_names", "gene_name", "gene_names", "Accession")
_CELL_NAMES = ("CellID", "obs_names", "cell_names", "Cell")


def read_loom(file: h5py.File, path: Path, layer: str | None) -> Dataset:
    """The matrix is read in pieces and held as a sparse one, since single cells are mostly zeros."""
    layers = list(file.get("layers", ()))
    if layer is not None and layer not in layers:
        raise InputError(
            f"{str(path)!r} has no layer {layer!r}. Its layers are {examples(layers) or 'none'}."
        )
    stored = file["matrix" if layer is None else f"layers/{layer}"]
    step = max(1, BLOCK_VALUES // stored.shape[1], (stored.chunks or [1])[0])
    matrix = sparse.vstack([sparse.csr_matrix(stored[at : at + step]) for at in range(0, len(stored), step)])
    notes = Notes()
    genes = with_distinct_names(_annotations(file["row_attrs"], _GENE_NAMES, path), path, notes)
    return replace(labelled(matrix.T, genes, _annotations(file["col_attrs"], _CELL_NAMES, path)), notes=notes)


def _annotations(group: h5py.Group, naming: tuple[str, ...], path: Path) -> pd.DataFrame:
    """Embeddings and regulons, which have several values for each row, are left out."""
    # Before version 3, loom stored ASCII, with XML's character references for all else.
    table = pd.DataFrame(
        {
            name: as_text(array[:]).map(html.unescape) if array.dtype.kind in "SO" else array[:]
            for name, array in group.items()
            if array.ndim == 1 and array.dtype.names is None
        }
    )
    names = [name for name in naming if name in table] or list(table.select_dtypes(object))
    if not names:
        raise InputError(f"{str(path)!r} has no names in {group.name}, such as an array {naming[0]!r}.")
    return table.set_index(names[0]).rename_axis(None)
