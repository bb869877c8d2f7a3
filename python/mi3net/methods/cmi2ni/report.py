"""From numbered edges to a labelled result, and what the user should be told about it."""

import numpy as np
import pandas as pd

from ...data.expression import BLOCK_VALUES, Expression
from ...estimators.gaussian import mutual_information
from ...estimators.transforms import NATS_PER
from ...execution.stage import spans
from ...results.direct import KEPT, NOT_TESTED, DirectNetwork
from ..effects import Perturbations
from .marginal import Associations
from .options import Cmi2niSettings
from .orders import Pruning
from .orientation import orientations
from .rules import PAPER_THRESHOLD, Rules

# A network is very dense with this many edges per gene, or with a fifth of that and a tenth of all pairs.
_DENSE_EDGES_PER_GENE = 50


def _edge_table(
    expression: Expression, start: Associations, pruning: Pruning, per_unit: float, support: np.ndarray | None
) -> tuple[pd.DataFrame, bool]:
    """The edges, and whether they are directed. If they are, one without a direction stands both ways."""
    edges = np.flatnonzero(pruning.kept)
    sources, targets = expression.regulators[start.sources[edges]], start.targets[edges]
    columns = {
        "weight": pruning.strengths[edges] / per_unit,
        "sign": np.sign(start.correlations(edges)).astype(np.int8),
        "oriented": start.graph.numbers[targets] < 0,
    } | ({} if support is None else {"support": support})
    rows = np.arange(len(edges))
    directed = len(expression.regulators) < len(expression.genes)
    if (perturbations := Perturbations.of(expression)) is not None:
        directed, undecided = True, rows[~columns["oriented"]]
        found = orientations(expression, perturbations, sources[undecided], targets[undecided])
        columns["oriented"][undecided], turned = found != 0, undecided[found < 0]
        sources[turned], targets[turned] = targets[turned], sources[turned]
        expression.notes.tell(
            f"Perturbations orient {np.count_nonzero(found):,} of {len(found):,} edges between regulators."
        )
    if directed:
        both = rows[~columns["oriented"]]
        rows = np.concatenate([rows, both])
        sources, targets = np.concatenate([sources, targets[both]]), np.concatenate([targets, sources[both]])
    order = np.lexsort((targets, sources, -columns["weight"][rows]))
    names = {"source": expression.genes[sources[order]], "target": expression.genes[targets[order]]}
    return pd.DataFrame(names | {name: values[rows[order]] for name, values in columns.items()}), directed


def _all_pairs(
    expression: Expression, start: Associations, pruning: Pruning, per_unit: float
) -> tuple[np.ndarray, np.ndarray]:
    """Strengths and orders of removal, regulators by genes. The strengths overwrite the correlations."""
    strengths, regulators = start.correlation, expression.regulators
    removed_at = np.zeros(strengths.shape, dtype=np.int8)
    for span in spans(len(strengths), BLOCK_VALUES // 64 // len(regulators)):
        same = ~expression.different_genes(span, regulators)
        strengths[span] = np.where(same, 0, mutual_information(strengths[span]) / per_unit)
        removed_at[span][same] = NOT_TESTED
    orders = np.full(len(pruning.kept), KEPT, dtype=np.int8)
    for edges, given in pruning.removals:
        orders[edges] = given.shape[1]
    numbers = start.graph.numbers[start.targets]
    mirrored = numbers >= 0
    mirror = regulators[start.sources[mirrored]], numbers[mirrored]
    for matrix, values in ((strengths, pruning.strengths / per_unit), (removed_at, orders)):
        matrix[start.targets, start.sources] = values
        matrix[mirror] = values[mirrored]
    return strengths.T, removed_at.T


def _explanations(start: Associations, pruning: Pruning) -> np.ndarray:
    """A row for each removed pair: its source, its target and its deciding set, padded with -1."""
    width = max((given.shape[1] for edges, given in pruning.removals if len(edges)), default=1)
    rows = np.full((np.count_nonzero(~pruning.kept), 2 + width), -1, dtype=np.int32)
    done = 0
    for edges, given in pruning.removals:
        if len(edges):
            part, done = rows[done : done + len(edges)], done + len(edges)
            part[:, 0], part[:, 1] = start.sources[edges], start.targets[edges]
            part[:, 2 : 2 + given.shape[1]] = given
    return rows


def _why_empty(network: DirectNetwork, rules: Rules) -> str:
    """The message for a network without edges: how near the best pair came, and what to change."""
    best, unit = network.strengths.to_numpy().max(), network.unit
    text = (
        f"The network has no edges: with {network.n_samples} samples the threshold is "
        f"{network.threshold:.3g} {unit}, and the strongest pair ends at {best:.3g} {unit}"
    )
    if best > 0 and best >= network.threshold:
        text += ", which chance explains with so few samples or so many tied values"
    elif network.order:
        text += f" given other genes ({network.orders['edges'][0]:,} pairs passed at order 0)"
    remedies = ["Lower threshold or max_order." if network.order else "Lower threshold to see weaker pairs."]
    if rules.transform != "standardize":
        remedies.append(
            "If single samples are knock-outs or overexpressions, ranks erase their signal: name the genes "
            "in perturbed, or set transform to 'standardize'."
        )
    return " ".join([f"{text}.", *remedies])


def _why_dense(network: DirectNetwork, rules: Rules, n_edges: int, n_pairs: int) -> str:
    # The mutual information of unrelated genes passes 2 / N in about 5% of pairs.
    low = max(PAPER_THRESHOLD, 2 / network.n_samples)
    if not network.order:
        reason = "No pair was conditioned on other genes: raise max_order or max_tests."
    elif rules.combine != "min":
        reason = f"With combine at {rules.combine!r} an edge outlives a gene that explains it: use 'min'."
    elif rules.threshold is not None and rules.threshold < low:
        reason = f"A threshold of {network.threshold:.3g} is low for {network.n_samples} samples."
    else:
        reason = "If batch, cell type or depth links the genes, name it in covariates."
    return (
        f"The network is very dense: {n_edges:,} of {n_pairs:,} pairs are edges at order {network.order}. "
        f"{reason} A higher threshold thins it."
    )


def _remarks(network: DirectNetwork, rules: Rules, pruning: Pruning) -> list[str]:
    """The warnings for a run that stopped early, or whose network is empty or very dense."""
    remarks, following = [], network.order + 1
    if network.stopped == "max_tests":
        remarks.append(
            f"Stopped after order {network.order}: order {following} would need {pruning.untaken_tests:.1e} "
            f"tests, and the budget is {rules.budget(following):.1e}. To go on, raise max_tests or set "
            "max_order; fewer regulators or a higher threshold need fewer tests."
        )
    if network.stopped == "samples":
        remarks.append(
            f"Stopped after order {network.order}: {network.n_samples} samples cannot support conditioning "
            f"on {following} genes."
        )
    n_pairs, n_edges = pruning.history[0][1], pruning.history[-1][-1]
    crowded = _DENSE_EDGES_PER_GENE * network.strengths.shape[1]
    if not n_edges:
        remarks.append(_why_empty(network, rules))
    elif n_edges > crowded or n_edges > max(crowded / 5, n_pairs / 10):
        remarks.append(_why_dense(network, rules, n_edges, n_pairs))
    return remarks


def labelled_network(
    expression: Expression,
    settings: Cmi2niSettings,
    start: Associations,
    pruning: Pruning,
    stopped: str,
    support: np.ndarray | None,
) -> DirectNetwork:
    """This uses up ``start``: the result takes over its largest array."""
    per_unit, genes = NATS_PER[settings.unit], expression.genes
    edges, directed = _edge_table(expression, start, pruning, per_unit, support)
    strengths, removed_at = _all_pairs(expression, start, pruning, per_unit)
    labels = genes[expression.regulators].rename("source"), genes.rename("target")
    threshold = start.threshold / per_unit if settings.threshold is None else settings.threshold
    network = DirectNetwork(
        unit=settings.unit,
        n_samples=expression.n_samples,
        edges=edges,
        strengths=pd.DataFrame(strengths, *labels, copy=False),
        directed=directed,
        threshold=threshold,
        order=pruning.order,
        stopped=stopped,
        orders=pd.DataFrame(pruning.history, columns=["order", "tests", "removed", "edges"]),
        removed_at=removed_at,
        explanations=_explanations(start, pruning),
    )
    for remark in _remarks(network, Rules.of(settings), pruning):
        expression.notes.warn(remark)
    return network
