"""ROC and precision-recall curves."""

from itertools import cycle
from typing import Any, Unpack

from ..api.evaluation import Directed, Scope
from ..api.results import as_network, fitted
from ..common_options import Choice
from ..methods.evaluation import Agreement
from ..options import checked
from . import style


@checked
def roc(
    net: Any,
    truth: Any,
    *,
    directed: Directed = None,
    scope: Scope = None,
    ax: Any = None,
    **choice: Unpack[Choice],
) -> Any:
    """The ROC curve of a network, scored as ``evaluate`` scores it.

    Parameters
    ----------
    net
        Any result, a table of edges, or the file of either. A dictionary or list gives a curve for each.
    truth
        The reference edges, or their file.
    ax
        The axes to draw on; those of a new figure if left out.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> data, truth = mi3net.datasets.nine_genes()
    >>> mi3net.pl.save(mi3net.pl.roc(mi3net.cmi2ni(data), truth), "curve.png")
    """
    comparisons = _compare(net, truth, directed, scope, choice)
    ax = style.axes(ax, (4.8, 4.6))
    curves = {label: comparison.roc_curve() for label, comparison in comparisons.items()}
    chance = ax.plot([0, 1], [0, 1], color=style.PALE, linewidth=1)[0]
    entries = _draw(ax, comparisons, curves, "auroc", "default")
    style.describe(ax, "ROC curve", "False positive rate", "Sensitivity")
    style.legend(ax, [*entries, (chance, "Chance")], loc="lower right")
    return ax


@checked
def precision_recall(
    net: Any,
    truth: Any,
    *,
    directed: Directed = None,
    scope: Scope = None,
    ax: Any = None,
    **choice: Unpack[Choice],
) -> Any:
    """Precision against recall for a network. The area is the ``aupr`` of ``evaluate``.

    Parameters
    ----------
    net
        Any result, a table of edges, or the file of either. A dictionary or list gives a curve for each.
    truth
        The reference edges, or their file.
    ax
        The axes to draw on; those of a new figure if left out.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> data, truth = mi3net.datasets.nine_genes()
    >>> mi3net.pl.save(mi3net.pl.precision_recall(mi3net.cmi2ni(data), truth), "curve.png")
    """
    comparisons = _compare(net, truth, directed, scope, choice)
    ax = style.axes(ax, (4.8, 4.6))
    curves = {label: comparison.precision_recall_curve() for label, comparison in comparisons.items()}
    levels = {comparison.chance() for comparison in comparisons.values()}
    chance = [ax.axhline(level, color=style.PALE, linewidth=1) for level in sorted(levels)]
    entries = _draw(ax, comparisons, curves, "aupr", "steps-post")
    style.describe(ax, "Precision and recall", "Recall", "Precision")
    style.legend(ax, [*entries, (chance[0], "Chance")], loc="best")
    return ax


def _compare(
    nets: Any, truth: Any, directed: bool | None, scope: str | None, choice: Choice
) -> dict[str, Agreement]:
    reference = as_network(truth)
    networks = {
        label: as_network(net, **choice) for label, net in style.by_label(nets, choice["group"]).items()
    }
    if directed is None:  # curves on one pair of axes answer one question
        directed = all(network.directed for network in (*networks.values(), reference))
    return {
        label: Agreement(net, fitted(reference, net, "the reference"), directed, scope)
        for label, net in networks.items()
    }


def _draw(
    ax: Any, comparisons: dict[str, Agreement], curves: dict[str, Any], area: str, drawstyle: str
) -> list[tuple[Any, str]]:
    entries = []
    looks = zip(cycle(style.SERIES), cycle(["-", "--", "-.", ":"]))
    for (label, curve), (colour, dashes) in zip(curves.items(), looks, strict=False):
        (line,) = ax.plot(*curve, color=colour, linestyle=dashes, drawstyle=drawstyle, linewidth=1.7)
        figure = f"{area.upper()} {comparisons[label].areas()[area]:.3f}"
        entries.append((line, f"{style.short(label)} ({figure})" if label else figure))
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return entries
