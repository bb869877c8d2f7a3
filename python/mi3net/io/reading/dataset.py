"""Any supported file of expression values, as a ``Dataset``."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from ...data.annotation import as_table, likely_names
from ...data.expression import Dataset
from ...data.sources import refuse_matrix_choice
from ...files import PathName
from ...messages import InputError
from ...settings import DataSettings
from .rows import ending, open_rows

_OTHER_TOOLS = (".h5", ".loom", ".zarr", ".h5mu", ".h5seurat")


def read_dataset(
    path: PathName,
    *,
    genes: str | None = None,
    sheet: str | int | None = None,
    layer: str | None = None,
    use_raw: bool = False,
    listed: Collection[str] = (),
    samples: Collection[str] = (),
) -> Dataset:
    """Without ``genes``, a plain table is oriented by where it has ``listed`` genes or ``samples``."""
    kind = ending(path)
    if kind in _OTHER_TOOLS:
        raise InputError(
            f"mi3net does not read {kind} files. Read {str(path)!r} with Scanpy and save it as h5ad."
        )
    if kind in (".xls", ".ods", ".parquet"):
        raise InputError(f"mi3net does not read {kind} files. Save {str(path)!r} as xlsx or CSV.")
    if kind == ".mtx" or Path(path).expanduser().is_dir():
        from .tenx import read_mtx

        refuse_matrix_choice("a 10x matrix", layer, use_raw)
        return read_mtx(Path(path).expanduser(), listed)
    if kind == ".h5ad":
        from .h5ad import read_h5ad

        return read_h5ad(path, layer, use_raw)
    from .formats import read_gct, read_geo
    from .plain import in_rows, read_plain

    refuse_matrix_choice("a table", layer, use_raw)
    with open_rows(path, sheet) as rows:
        opening = rows.peek(1)[0].cells()[0]
        if opening in ("#1.2", "#1.3"):
            in_rows(rows, genes, "a GCT file")
            return read_gct(rows)
        if opening.startswith(("!Series_", "!Sample_", "!series_matrix_table_begin")):
            in_rows(rows, genes, "a GEO series matrix")
            return read_geo(rows)
        return read_plain(rows, genes, set(listed), set(samples))


def dataset_for(path: PathName, settings: DataSettings) -> Dataset:
    """As a job with these settings needs it. Whatever names they hold help to find the orientation."""
    listed = [name for names in settings.gene_lists().values() for name in names]
    samples: list[str] = []
    if settings.genes is None and ending(path) != ".h5ad":
        if isinstance(settings.keep_genes, list | tuple | pd.Index):
            listed += [name for name in settings.keep_genes if isinstance(name, str)]
        listed += _row_names(settings.probe_map, "probe_map")
        samples = _row_names(settings.sample_table, "sample_table")
    return read_dataset(
        path,
        genes=settings.genes,
        sheet=settings.sheet,
        layer=settings.layer,
        use_raw=settings.use_raw,
        listed=listed,
        samples=samples,
    )


def _row_names(table: object, option: str) -> list[str]:
    return [] if table is None else list(likely_names(as_table(table, option)))
