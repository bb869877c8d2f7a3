"""Any supported file of expression values, as a ``Dataset``."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from ...data.annotation import as_table, possible_names
from ...data.expression import Dataset
from ...data.sources import refuse_matrix_choice
from ...files import PathName
from ...messages import InputError
from ...settings import DataSettings
from .formats import in_rows, read_gct, read_geo_dataset, read_geo_series
from .paths import ending, is_zarr
from .plain import read_plain
from .rows import read_rows

_HDF5 = (".h5ad", ".h5", ".hdf5", ".loom", ".h5mu")
_OTHER_FORMATS = {".h5seurat": "h5ad or rds", ".xls": "xlsx", ".ods": "xlsx", ".parquet": "CSV", ".zip": "gz"}
# How the formats that fix their own layout begin. All have their genes in rows.
_OPENINGS = {
    ("#1.2", "#1.3"): read_gct,
    ("!Series_", "!Sample_", "!series_matrix_table_begin"): read_geo_series,
    ("^DATABASE", "^DATASET", "^SUBSET", "!dataset_"): read_geo_dataset,
}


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
    """``listed`` and ``samples`` are names that the user gave as genes and as samples.

    They are never taken for annotations and, without ``genes``, they show which way a plain table runs.
    The readers of binary files are imported only when needed, because anndata is slow to import.
    """
    kind, file = ending(path), Path(path).expanduser()
    if kind in _OTHER_FORMATS:
        raise InputError(f"mi3net does not read {kind} files. Save {str(path)!r} as {_OTHER_FORMATS[kind]}.")
    if sheet is None and (kind in _HDF5 or is_zarr(file)):
        from .stores import read_store

        return read_store(file, layer, use_raw, listed)
    refuse_matrix_choice("a table", layer, use_raw)
    if sheet is None and (kind == ".mtx" or file.is_dir()):
        from .tenx import read_mtx

        return read_mtx(file, listed)
    rows = read_rows(path, sheet)
    opening = next((line.lstrip('"') for line in rows.lines if line.strip()), "")
    for marks, reader in _OPENINGS.items():
        if opening.startswith(marks):
            in_rows(rows, genes)
            return reader(rows)
    return read_plain(rows, genes, set(listed), set(samples))


def dataset_for(path: PathName, settings: DataSettings) -> Dataset:
    """The file as a job with these settings needs it."""
    listed = [name for names in settings.gene_lists().values() for name in names]
    listed += _names_in(settings.keep_genes)
    samples = _names_in(settings.samples)
    if settings.probe_map is not None:
        listed += possible_names(as_table(settings.probe_map, "probe_map"))
    if settings.sample_table is not None:
        samples += possible_names(as_table(settings.sample_table, "sample_table"))
    return read_dataset(
        path,
        genes=settings.genes,
        sheet=settings.sheet,
        layer=settings.layer,
        use_raw=settings.use_raw,
        listed=listed,
        samples=samples,
    )


def _names_in(choice: object) -> list[str]:
    """The names in a choice of samples or genes, which may also be a mask or a condition."""
    is_list = isinstance(choice, list | tuple | set | np.ndarray | pd.Index | pd.Series)
    return [name for name in choice if isinstance(name, str)] if is_list else []  # type: ignore[attr-defined]
