"""Files as users have them. This module imports no numerical library."""

from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from ...common_options import Preparation
from ...files import PathName
from ...options import Option, documented, resolve

if TYPE_CHECKING:
    from anndata import AnnData

    from .dataset import dataset_for, read_dataset
    from .edges import read_edges
    from .plain import dataset_from_frame
    from .tables import read_table

__all__ = [
    "dataset_for",
    "dataset_from_frame",
    "read",
    "read_dataset",
    "read_edges",
    "read_genes",
    "read_table",
]
_HOMES = {
    "dataset_for": "dataset",
    "dataset_from_frame": "plain",
    "read_dataset": "dataset",
    "read_edges": "edges",
    "read_table": "tables",
}


@documented
def read(
    path: PathName,
    *,
    genes: Annotated[
        Literal["rows", "columns"] | None,
        Option("Where a plain table has its genes. If left out, the format or the gene lists must show it."),
    ] = None,
    sheet: Annotated[
        str | int | None, Option("The sheet of an xlsx file, by name or number.", at_least=1)
    ] = None,
    backed: Annotated[bool, Option("Leave the matrix of an h5ad file on disk.")] = False,
    **preparation: Unpack[Preparation],
) -> "AnnData":
    """Read expression values as an AnnData of samples by genes.

    Takes CSV, TSV and xlsx tables, GEO series matrices, GCT, featureCounts tables, h5ad and R files,
    gzipped or not. Genes keep the file's order; annotation columns go to ``var`` and the samples'
    annotations to ``obs``. Repeated names and missing values stay unless ``collapse`` or ``missing`` is set.
    """
    settings = resolve(read, locals())
    from .adata import read_anndata

    asked = {name for name, value in preparation.items() if value is not None and value is not False}
    return read_anndata(path, settings, asked)


@documented
def read_genes(
    path: PathName,
    *,
    column: Annotated[str | int | None, Option("A table's column, by heading or number.", at_least=1)] = None,
    gene_set: Annotated[str | None, Option("The set to take from a GMT file that has several.")] = None,
) -> list[str]:
    """Read a gene list: one name a line, a column of a table, or a set of a GMT file."""
    settings = resolve(read_genes, locals())
    from .tables import read_gene_list

    return read_gene_list(path, settings.column, settings.gene_set)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
