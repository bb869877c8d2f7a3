"""The one place where paths and R objects become data. Nothing below it opens an input file."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..data.expression import Dataset
from ..data.sources import as_dataset, refuse_matrix_choice
from ..files import protect
from ..io.reading.paths import ending
from ..messages import OUT_OF_MEMORY, InputError
from ..settings import DataSettings, JobSettings

if TYPE_CHECKING:
    from ..execution.budget import Estimate
    from ..methods.driver import Job
    from ..results.base import Result


_R_FILES = (".rds", ".rda", ".rdata")


def run_job[Settings: JobSettings, Found: Result](
    kind: type[Job[Settings, Found]],
    data: object,
    settings: Settings,
    settle: Callable[[Dataset, Settings], Settings] = lambda _, settings: settings,
) -> Found | Estimate:
    """Run a method on whatever the user holds. ``settle`` may adjust the settings once the data are open."""
    from ..methods.driver import drive

    try:
        dataset, settings = opened(data, settings)
        return drive(kind, dataset, settle(dataset, settings))
    except MemoryError:
        pass  # raised anew below, once the job's arrays are no longer held by the traceback
    raise MemoryError(OUT_OF_MEMORY)


def opened[Chosen: DataSettings](data: object, settings: Chosen) -> tuple[Dataset, Chosen]:
    """The data as a ``Dataset``, and the settings with each file that they name replaced by its contents."""
    contents = {name: table_from(getattr(settings, name)) for name in ("sample_table", "probe_map")}
    for name in ("samples", "keep_genes"):
        # Text is a name or a condition here, so only a path object means a file.
        if isinstance(path := getattr(settings, name), os.PathLike):
            from ..io.reading.tables import read_gene_list

            protect(path)
            contents[name] = read_gene_list(path, None, None)
    settings = replace(settings, **contents)
    protect(data)
    return _dataset(data, settings), settings


def table_from(source: Any) -> Any:
    """The table in the file that a path names, or in an R object. Anything else is returned as it is."""
    if not isinstance(source, str | os.PathLike):
        return without_r(source)
    from ..io.reading.tables import read_table

    protect(source)
    return read_table(source)


def without_r(source: Any) -> Any:
    """An R data frame, matrix, graph or result as Python's own. Anything else is returned as it is."""
    if "rpy2" not in sys.modules:
        return source
    from ..rlink import session

    return session.call(".asNetwork", source) if session.is_r(source) else source


def _dataset(data: object, settings: DataSettings) -> Dataset:
    """Readers are imported as they are needed: data in memory should not wait for them."""
    if isinstance(data, Dataset):
        return data
    if isinstance(data, str | os.PathLike) and ending(data) not in _R_FILES:
        from ..io.reading.dataset import dataset_for

        return dataset_for(data, settings)
    if isinstance(data, str | os.PathLike) or type(data).__module__.startswith("rpy2"):
        from ..rlink.session import dataset_in_r

        refuse_matrix_choice("an R object", None, settings.use_raw)
        return dataset_in_r(data, settings.layer)
    if "rpy2.robjects.numpy2ri" in sys.modules:
        from ..rlink.session import refuse_converted_matrix

        refuse_converted_matrix(data)
    if settings.genes is not None or settings.sheet is not None:
        raise InputError(
            f"genes and sheet describe a file, but the data are a {type(data).__name__}, which must hold "
            "samples in rows and genes in columns."
        )
    return as_dataset(data, settings.layer, settings.use_raw)
