"""A file as an AnnData, with the preparation options applied."""

from typing import Any

import anndata

from ...data.sources import is_sparse
from ...data.steps import Steps
from ...files import PathName
from ...messages import InputError
from .dataset import dataset_for
from .rows import ending, is_compressed


def read_anndata(path: PathName, settings: Any, asked: set[str]) -> anndata.AnnData:
    """``asked`` holds the preparation options that the user set."""
    is_h5ad = ending(path) == ".h5ad"
    if settings.backed and (asked or not is_h5ad or is_compressed(path)):
        raise InputError(
            "backed is for an h5ad file as it is, not gzipped. Give preparation options to the analysis "
            "instead."
        )
    if is_h5ad and not asked:
        from .h5ad import read_whole

        return read_whole(path, settings.backed)
    steps = Steps.start(dataset_for(path, settings), settings)
    steps.keep_genes()
    steps.name_genes(allow_repeats=True)
    if "missing" in asked:
        steps.handle_missing()
    steps.log_and_collapse()
    steps.filter_genes()
    selection = steps.selection.loaded()
    matrix = selection.matrix.tocsr() if is_sparse(selection.matrix) else selection.matrix
    return anndata.AnnData(matrix, obs=selection.sample_table.copy(), var=selection.gene_table.copy())
