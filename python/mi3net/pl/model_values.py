"""What a picture of one pair model needs beyond its row of the table, taken from the data again."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..api.inputs import opened
from ..api.pairs import search_pairs
from ..common_options import DesignOptions
from ..data.annotation import chosen_samples
from ..data.design import Design
from ..data.prepare import prepare
from ..estimators.series.information import measure
from ..estimators.transforms import NATS_PER
from ..messages import InputError, examples, tell, warn
from ..options import filled
from ..results.models import PairModels
from ..scores import mutual_information
from ..settings import DataSettings

# These choose among genes, and the model's three are chosen already.
_NO_FILTERS = dict.fromkeys(("keep_genes", "min_detected", "most_variable"))
# Results of version 0.1 record none of these options, and were made with none of these steps.
_NO_STEPS = {"normalize": False, "cell_states": 0, "merge_replicates": False, "drop_broken": False}
_COLUMNS = ("covariates", "strata", "donor", "perturbed")
# The same values give the same information but for rounding, which stays far below this.
_TOLERANCE = 1e-4


def model_values(
    models: PairModels, row: pd.Series, data: object, preparation: Mapping[str, Any]
) -> tuple[pd.DataFrame, Design, float]:
    """The values of both regulators and the target, their design, and the regulators' mutual information."""
    genes = [row["regulator_1"], row["regulator_2"], row["target"]]
    dataset, settings = opened(data, _settings(models, genes, data, preparation))
    table, keep = chosen_samples(dataset, settings)
    # Samples that the caller names are narrowed to those of the search, such as one group's.
    searched = replace(settings, samples=models.params.get("samples"))
    settings = replace(settings, samples=keep & chosen_samples(dataset, searched)[1])
    named = {str(column) for option in _COLUMNS for column in np.ravel(getattr(settings, option) or [])}
    present = {str(column).casefold() for column in table}
    if lacking := sorted(column for column in named if column.casefold() not in present):
        tell(f"The picture does not allow for {examples(lacking)}, as the search did. Give sample_table.")
        settings = replace(settings, covariates=None, strata=None, donor=None, perturbed=None)

    expression = prepare(dataset, settings)
    positions = expression.genes.get_indexer(genes)
    if (positions < 0).any():
        raise InputError(f"The data lack usable values of {examples(pd.Index(genes)[positions < 0])}.")
    values = expression.values(positions)
    with_target, between = _informations(models, values, expression.design)
    if models._is_whole and not lacking and abs(with_target - row["mi_1"]) > _TOLERANCE:
        warn(
            f"These are not the values that were searched: {genes[2]!r} and {genes[0]!r} share "
            f"{with_target:.4f} {models.unit} in these {expression.n_samples:,} samples, and "
            f"{row['mi_1']:.4f} in the search's {models.n_samples:,}. Give the same data, layer and samples."
        )
    return pd.DataFrame(values.T, columns=genes), expression.design, between


def _settings(models: PairModels, genes: list[str], data: object, given: Mapping[str, Any]) -> DataSettings:
    """The search's settings, narrowed to three genes. Options that the user gives now win."""
    recorded = [*DesignOptions.__annotations__, "strata"]
    # A printed table records nothing, so it gets the defaults.
    options: dict[str, Any] = dict(_NO_STEPS) if models._is_whole else {}
    options |= {name: models.params[name] for name in recorded if name in models.params}
    if not isinstance(data, str | PathLike):  # these two describe a file
        options |= {"genes": None, "sheet": None}
    options |= {name: value for name, value in given.items() if value is not None and value is not False}
    options |= _NO_FILTERS | {"regulators": genes[:2], "targets": genes[2:]}
    return DataSettings.of(filled(search_pairs, options))


def _informations(models: PairModels, values: np.ndarray, design: Design) -> tuple[float, float]:
    """What the first regulator shares with the target and with the second, measured as the search did."""
    params: dict[str, Any] = (
        models.params if models._is_whole else {"estimator": "series", "transform": "extremes"}
    )
    if params.get("estimator") == "series":
        # Each row is a target and two regulators, as rows of the values. Only the first regulator is needed.
        nats = measure(values, np.array([[2, 0, 1], [1, 0, 0]]), params["transform"], design).first
        return nats[0] / NATS_PER[models.unit or "bits"], nats[1] / NATS_PER[models.unit or "bits"]
    how: dict[str, Any] = {
        name: params.get(name) for name in ("estimator", "transform", "bandwidth", "bins", "unit")
    }
    return mutual_information(values[0], values[2], **how), mutual_information(values[0], values[1], **how)
