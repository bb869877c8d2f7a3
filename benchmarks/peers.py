"""Other methods that rank edges. Each returns regulators by targets."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from public_data import Problem

FOREST_TREES = 200


def _per_target(problem: Problem, fit: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> pd.DataFrame:
    """Each target has a model of its own, so leaving out those that are not scored changes no figure."""
    candidates = problem.expression[problem.regulators]
    columns = {}
    for target, values in problem.expression[problem.scored_targets].items():
        others = candidates.drop(columns=target, errors="ignore")
        columns[target] = pd.Series(fit(others.to_numpy(), values.to_numpy()), others.columns)
    return pd.DataFrame(columns, index=problem.regulators).fillna(0)


def grnboost2(problem: Problem) -> pd.DataFrame:
    """arboreto's own model and importances, called per target, as its Dask graph fails under current Dask."""
    from arboreto.core import SGBM_KWARGS, fit_model, to_feature_importances

    def fit(others: np.ndarray, target: np.ndarray) -> np.ndarray:
        return to_feature_importances("GBM", SGBM_KWARGS, fit_model("GBM", SGBM_KWARGS, others, target))

    return _per_target(problem, fit)


def genie3(problem: Problem) -> pd.DataFrame:
    """GENIE3's random forest, by scikit-learn."""
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(FOREST_TREES, max_features="sqrt", random_state=0)
    return _per_target(problem, lambda x, y: forest.fit(x, y / y.std()).feature_importances_)


def rustscenic(problem: Problem) -> pd.DataFrame:
    """GRNBoost2 written in Rust, with its defaults."""
    from rustscenic import grn

    edges = grn.infer(problem.expression.astype(np.float32), problem.regulators, verbose=False)
    return edges.pivot(index="TF", columns="target", values="importance").fillna(0)


def portia(problem: Problem) -> pd.DataFrame:
    """PORTIA's default method, which uses the knock-out labels where the problem has them."""
    import portia

    genes, dataset = problem.expression.columns, portia.GeneExpressionDataset()
    for sample, values in enumerate(problem.expression.to_numpy()):
        names = "" if problem.knocked_out is None else problem.knocked_out.iloc[sample]
        knocked_out = [genes.get_loc(name) for name in names.split(",") if name]
        dataset.add(portia.Experiment(sample, values, knockout=knocked_out))
    scores = portia.run(dataset, tf_idx=genes.get_indexer(problem.regulators), verbose=False)
    return pd.DataFrame(scores, genes, genes).loc[problem.regulators]


def inferelator(problem: Problem) -> pd.DataFrame:
    """Inferelator's best-subset regression on the regulators' activities, which it takes from known edges.

    It runs its default of two bootstraps. To bound its time, it fits only the targets that are scored.
    """
    from inferelator import MPControl, inferelator_workflow
    from inferelator.postprocessing.model_performance import RankSummingMetric
    from inferelator.utils import InferelatorData

    known = problem.known.assign(sign=problem.known.get("sign", 1)).replace({"sign": {0: 1}})
    prior = known.pivot(index="target", columns="source", values="sign").fillna(0)
    MPControl.set_multiprocess_engine("local")
    workflow = inferelator_workflow(regression="bbsr", workflow="tfa")
    workflow.data, workflow.tf_names = InferelatorData(problem.expression), problem.regulators
    workflow.priors_data = workflow.gold_standard = prior
    workflow.startup_run = workflow.process_priors_and_gold_standard  # There are no files to read.
    workflow.startup()
    workflow.response = InferelatorData(problem.expression[problem.scored_targets])
    explained = workflow.run_regression()[1]
    return RankSummingMetric.compute_combined_confidences(explained).T


def counting(problem: Problem) -> pd.DataFrame:
    """Each regulator's number of known targets, for every gene alike. It does not look at expression."""
    counts = problem.known["source"].value_counts()
    return pd.DataFrame(dict.fromkeys(problem.expression.columns, counts))


def correlation(problem: Problem) -> pd.DataFrame:
    """Absolute Pearson correlation."""
    expression = problem.expression
    scaled = (expression - expression.mean()) / expression.std(ddof=0)
    return (scaled[problem.regulators].T @ scaled).abs() / len(expression)


def clr(problem: Problem) -> pd.DataFrame:
    """CLR's background correction, on Gaussian mutual information from Spearman's correlation."""
    squared = np.corrcoef(problem.expression.rank().to_numpy().T) ** 2
    np.fill_diagonal(squared, np.nan)
    information = -np.log1p(-np.minimum(squared, 1 - 1e-12)) / 2
    above = np.maximum((information - np.nanmean(information, axis=0)) / np.nanstd(information, axis=0), 0)
    genes = problem.expression.columns
    return pd.DataFrame(np.hypot(above, above.T), genes, genes).loc[problem.regulators].fillna(0)
