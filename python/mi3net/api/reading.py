"""The public functions that read files: ``read`` and ``read_genes``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from ..common_options import Missing, Preparation
from ..files import PathName, protect
from ..messages import InputError
from ..options import Option, checked
from ..settings import DataSettings

if TYPE_CHECKING:
    from anndata import AnnData


class _Reading(Preparation, total=False):
    missing: Annotated[Missing, Option("What to do with missing or infinite values. They stay if left out.")]


@checked
def read(path: PathName, *, backed: bool = False, **preparation: Unpack[_Reading]) -> AnnData:
    """Read expression values as an AnnData of samples by genes.

    Repeated names stay unless ``collapse`` is set.

    Parameters
    ----------
    path
        A CSV, TSV or xlsx table, a GEO series matrix or DataSet, a GCT or featureCounts file, a 10x folder
        or h5 file, an h5ad, loom or R file, or a Zarr store. Files may be compressed.
    backed
        Leave the matrix of an h5ad file on disk.

    Returns
    -------
    AnnData
        Genes keep the file's order. Their annotations go to ``var``, and those of samples to ``obs``.

    Examples
    --------
    >>> mi3net.datasets.nine_genes().data.T.to_csv("expression.csv")
    >>> mi3net.read("expression.csv", genes="rows").shape
    (350, 9)
    """
    import anndata

    from ..data.sources import is_sparse
    from ..data.steps import Steps
    from ..io.reading.paths import ending, is_compressed, is_zarr
    from ..io.reading.stores import read_whole
    from .inputs import opened

    protect(path)
    asked = {name for name, value in preparation.items() if value is not None and value is not False}
    asked -= {"genes", "sheet"}
    file, is_h5ad = Path(path).expanduser(), ending(path) == ".h5ad"
    if backed and (asked or not is_h5ad or is_compressed(path)):
        raise InputError(
            "backed is for an h5ad file as it is, not gzipped. Give preparation options to the analysis "
            "instead."
        )
    if (is_h5ad or is_zarr(file)) and not asked:
        return read_whole(file, backed)
    steps = Steps.start(*opened(path, DataSettings.of(preparation)))
    steps.keep_genes()
    steps.name_genes(allow_repeats=True)
    if "missing" in asked:
        steps.handle_missing()
    steps.log_and_collapse()
    steps.filter_genes()
    selection = steps.selection.loaded()
    matrix = selection.matrix.tocsr() if is_sparse(selection.matrix) else selection.matrix
    obs, var = (
        table.set_axis(table.index.astype(str)) for table in (selection.sample_table, selection.gene_table)
    )
    return anndata.AnnData(matrix, obs=obs, var=var)


@checked
def read_genes(
    path: PathName,
    *,
    column: Annotated[str | int | None, Option(at_least=1)] = None,
    gene_set: str | None = None,
) -> list[str]:
    """Read a list of genes.

    Parameters
    ----------
    path
        A file with one name a line, a table, or a GMT file.
    column
        A table's column, by heading or number.
    gene_set
        The set to take from a GMT file that has several, or a table's rows: a yes/no column, or
        'column=value,value'.

    Returns
    -------
    list of str
        The names, in the file's order.

    Examples
    --------
    >>> _ = pathlib.Path("regulators.txt").write_text("MYC\\nMAX\\n")
    >>> mi3net.read_genes("regulators.txt")
    ['MYC', 'MAX']
    """
    from ..io.reading.tables import read_gene_list

    protect(path)
    return read_gene_list(path, column, gene_set)
