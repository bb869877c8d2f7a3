"""What a picture of one pair model needs beyond its row, taken from the data again."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..api.inputs import opened
from ..api.pairs import search_pairs
from ..common_options import Preparation
from ..data.annotation import chosen_samples
from ..data.expression import table_column
from ..data.prepare import prepare
from ..data.sources import as_text
from ..estimators.series.information import measure as series_measure
from ..estimators.transforms import NATS_PER
from ..messages import InputError, examples, warn
from ..options import filled
from ..results.models import PairModels
from ..settings import DataSettings

# These choose among genes, and the model's three are chosen already.
_GENE_FILTERS = ("keep_genes", "min_detected", "most_variable")
_SWITCHES = ("normalize", "merge_replicates", "drop_broken")
# These change no value but for which replicates are averaged, so a picture can do without the sample table.
_COLUMNS = ("covariates", "strata", "donor", "perturbed")
_MEASURE = ("transform", "bandwidth", "bins", "unit")
_TOLERANCE = 1e-4


def model_detail(
    models: PairModels, row: pd.Series, data: Any, preparation: Mapping[str, Any]
) -> tuple[pd.DataFrame, float]:
    """The values of regulator 1, regulator 2 and the target, and the regulators' mutual information."""
    from ..scores import mutual_information

    genes = [row["regulator_1"], row["regulator_2"], row["target"]]
    repeated = (*Preparation.__annotations__, *_COLUMNS, *_MEASURE)
    options = {name: models.params.get(name) for name in repeated}
    # Results from before the design step lack its switches. Cell states do not change the values, but the
    # series estimator measures within them.
    is_series = models.params.get("estimator") == "series"
    options |= {name: models.params.get(name, False) for name in _SWITCHES}
    options["cell_states"] = models.params.get("cell_states") if is_series else 0
    if not isinstance(data, str | PathLike):
        options |= {"genes": None, "sheet": None}
    options |= {
        name: value for name, value in preparation.items() if value is not None and value is not False
    }
    options |= dict.fromkeys(_GENE_FILTERS) | {"regulators": genes[:2], "targets": genes[2:]}
    options = filled(search_pairs, options)
    dataset, settings = opened(data, DataSettings.of(options))
    table, keep = chosen_samples(dataset, settings)
    named = {column for name in _COLUMNS for column in np.ravel(options[name] or [])}
    has_columns = named <= set(table.columns)
    if not has_columns:
        merges = bool(models.dropped.get("replicates"))
        settings = replace(
            settings, merge_replicates=merges, covariates=None, strata=None, donor=None, perturbed=None
        )
    if "groupby" in models.params:
        groups = as_text(table_column(table, models.params["groupby"], "sample"))
        settings = replace(settings, samples=keep & (groups == models.params["group"]))
    expression = prepare(dataset, settings)
    positions = expression.genes.get_indexer(genes)
    if (positions < 0).any():
        raise InputError(f"The data lack usable values of {examples(pd.Index(genes)[positions < 0])}.")
    values = expression.values(positions)
    measure = {name: options[name] for name in _MEASURE}
    measure["estimator"] = models.params.get("estimator", "kernel")
    if is_series:
        measures = series_measure(
            values, np.array([[2, 0, 1], [1, 0, 0]]), options["transform"], expression.design
        )
        found, between = measures.first / NATS_PER[options["unit"] or "bits"]
    else:
        found, between = (mutual_information(values[0], values[other], **measure) for other in (2, 1))
    if models._is_whole and (has_columns or not is_series) and abs(found - row["mi_1"]) > _TOLERANCE:
        warn(
            f"These are not the values that were searched: {genes[2]!r} and {genes[0]!r} share {found:.4f} "
            f"{models.unit} in these {expression.n_samples:,} samples, and {row['mi_1']:.4f} in the search's "
            f"{models.n_samples:,}. Give the same data, layer and samples."
        )
    return pd.DataFrame(values.T, columns=genes), between
