"""One pair model: how its target follows the two regulators, and the information among the three."""

from typing import TYPE_CHECKING, Annotated, Any, Unpack

import numpy as np
import pandas as pd

from ..api.results import as_models
from ..common_options import Group, Preparation
from ..data.design import Design
from ..data.spelling import respellings
from ..messages import InputError, examples
from ..options import Option, checked
from ..results.models import PairModels
from . import style
from .model_values import model_values

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Where this share of a gene's samples have its lowest value, as zeros do, the dots would hide one another.
_MANY_TIES = 0.2
# A mean of fewer samples is too unsure to draw.
_FEWEST_IN_BIN = 5


@checked
def model(
    models: object,
    data: object,
    *,
    target: str | None = None,
    rank: Annotated[int, Option(at_least=1)] = 1,
    binned: bool | None = None,
    as_ranks: bool = False,
    group: Group = None,
    ax: Any = None,
    **preparation: Unpack[Preparation],
) -> Any:
    """One model: the target over its two regulators, beside the information triangle (MI3 paper, Figure 4).

    Binned, there is a line for each level of the second regulator. Parallel lines mean that the effects add,
    lines that fan out an AND, lines that close in an OR, and lines that cross an XOR or a switch.

    Parameters
    ----------
    models
        The result of ``search_pairs``, or its file.
    data
        What was searched. The search's recorded options, such as ``layer`` and ``log``, apply again.
    target
        The model's target; that of the best model if left out.
    rank
        Which of the target's models.
    binned
        Show the target's mean in bins of the regulators, with depth, cell states and covariates allowed for,
        in place of a dot for each sample. If left out, this is done where a gene has many zeros.
    as_ranks
        Show ranks in place of values, which suits skewed genes.
    ax
        Two axes to draw on; those of a new figure if left out.

    Returns
    -------
    array of two matplotlib.axes.Axes

    Examples
    --------
    >>> data = mi3net.datasets.nine_genes().data
    >>> models = mi3net.search_pairs(data, targets="u5")
    >>> mi3net.pl.save(mi3net.pl.model(models, data), "u5.png")
    """
    result = as_models(models, group)
    row = _chosen_model(result, target, rank)
    values, design, between = model_values(result, row, data, preparation)
    left, right = ax = style.axes(ax, (7.5, 3.5), panels=2)
    names = style.gene_labels(values, result.symbols)
    shown = (values.rank() if as_ranks else values).to_numpy().T
    titles = [style.with_unit(name, "rank" * as_ranks) for name in names]
    if (values == values.min()).mean().max() >= _MANY_TIES if binned is None else binned:
        _draw_means(left, values.to_numpy().T[:2], shown[2], design, names[1])
        axis_titles = names[0], f"{titles[2]}, mean ± standard error"
    else:
        _draw_dots(left, shown, titles[2])
        axis_titles = titles[0], titles[1]
    logic = f"\nlogic: {row['logic']}, interaction p = {row['p_interaction']:.2g}" if "logic" in row else ""
    style.describe(left, f"{names[2]} over its regulators{logic}", *axis_titles)
    _draw_triangle(right, style.gene_labels(values, result.symbols, "\n"), row, between, result.unit)
    return ax


def best_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("adjusted" if "adjusted" in table else "score", ascending=False, kind="stable")


def _chosen_model(models: PairModels, target: str | None, rank: int) -> pd.Series:
    """A symbol stands for the best model among its probes."""
    table = best_first(models.table)
    if table.empty:
        raise InputError("There is no model to draw.")
    targets = table["target"].unique()
    meanings = {models.symbols.get(name): name for name in targets[::-1]} | {name: name for name in targets}
    asked = (
        targets[0] if target is None else respellings([target], filter(None, meanings)).get(target, target)
    )
    if asked not in meanings:
        raise InputError(f"No model has the target {target!r}. Targets are {examples(targets)}.")
    rows = table[table["target"] == meanings[asked]]
    if rank not in rows["rank"].to_numpy():
        raise InputError(f"{asked!r} has {len(rows)} models, so none of rank {rank}.")
    return rows[rows["rank"] == rank].iloc[0]


def _draw_dots(ax: Axes, values: np.ndarray, colour_title: str) -> None:
    first, second, target = values
    # The few most extreme samples would take up most of the colours.
    low, high = np.quantile(target, [0.02, 0.98])
    dots = ax.scatter(
        first,
        second,
        c=target,
        s=np.clip(6000 / len(target), 3, 30),
        linewidths=0,
        cmap="viridis",
        vmin=low if low < high else None,
        vmax=high if low < high else None,
        rasterized=len(target) > style.MOST_VECTOR_POINTS,
    )
    ax.locator_params(nbins=5)
    ax.figure.colorbar(dots, ax=ax, extend="both", aspect=30).set_label(colour_title, **style.literal())


def _bins(values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each sample's bin, and the bins' names: thirds, or else the zeros and one or two bins of the rest."""
    is_lowest = values == values.min()
    if is_lowest.mean() < _MANY_TIES:
        return np.searchsorted(np.quantile(values, [1 / 3, 2 / 3]), values), ["low", "middle", "high"]
    # A gene that is seldom detected has mostly counts of 1, and halves of those would differ only in depth.
    is_high = (values > np.median(values[~is_lowest])) & (is_lowest.mean() < 2 / 3)
    names = ["none" if values.min() <= 0 else "lowest", *(["low", "high"] if is_high.any() else ["detected"])]
    return (~is_lowest).astype(int) + is_high, names


def _draw_means(ax: Axes, regulators: np.ndarray, target: np.ndarray, design: Design, second: str) -> None:
    """The target's mean in each combination of bins, once the design's effects are taken out of it.

    The bins and the design are fitted together. Taking the design out first would also take the part of a
    regulator's effect that goes with depth or cell state.
    """
    (places, place_names), (lines, line_names) = map(_bins, regulators)
    members = (3 * lines + places == np.arange(9)[:, None]).astype(float)
    columns, left = design.remove(members).T, design.remove(target[None])[0]
    effects = np.linalg.lstsq(columns, left, rcond=1e-9)[0]
    adjusted = pd.Series(
        target.mean() + (effects @ members - (effects @ members).mean()) + left - columns @ effects
    )
    bins = adjusted.groupby([lines, places]).agg(["mean", "sem", "size"])

    entries = []
    for line, own in bins[bins["size"] >= _FEWEST_IN_BIN].groupby(level=0):
        level = 2 if line == len(line_names) - 1 else line
        colour, marker = (style.GREY, style.SKY, style.VERMILION)[level], "osD"[level]
        # The lines stand a little apart, so that their error bars do not cover one another.
        x = own.index.get_level_values(1) + 0.03 * (level - 1)
        drawn = ax.errorbar(
            x, own["mean"], own["sem"], color=colour, marker=marker, markersize=5, elinewidth=1
        )
        entries.append((drawn.lines[0], f"{line_names[line]} ({np.count_nonzero(lines == line):,})"))
    ticks = [f"{name}\n({np.count_nonzero(places == place):,})" for place, name in enumerate(place_names)]
    ax.set_xticks(range(len(ticks)), ticks)
    ax.margins(x=0.12)
    style.legend(ax, entries[::-1], title=f"{second}\n(samples)", loc="center left", bbox_to_anchor=(1, 0.5))


def _draw_triangle(ax: Axes, names: list[str], row: pd.Series, between: float, unit: str) -> None:
    """The three genes at the corners. Each side is as thick as the information that its ends share."""
    corners = np.array([(0, 0), (1, 0), (0.5, 0.87)])
    sides = {(0, 2): row["mi_1"], (1, 2): row["mi_2"], (0, 1): between}
    widest = max(*sides.values(), row["correlative"], 1e-9)
    # Single cells share so little information that two decimals would show nothing.
    digits = 2 if widest >= 0.3 else 3
    centred = {"ha": "center", "va": "center", **style.literal()}
    for ends, value in sides.items():
        line = corners[list(ends)]
        ax.plot(*line.T, color=style.BLUE, linewidth=1 + 7 * max(value, 0) / widest, solid_capstyle="round")
        middle = line.mean(axis=0)
        x, y = middle + 0.55 * (middle - corners.mean(axis=0))
        ax.text(x, y, f"{value:.{digits}f}", color=style.BLUE, size=9, **centred)
    box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": style.INK}
    for (x, y), name in zip(corners, names, strict=True):
        ax.text(x, y, name, bbox=box, size=9, **centred)
    inside = f"correlative\n{row['correlative']:.{digits}f}\ncoordinative\n{row['coordinative']:+.{digits}f}"
    ax.text(0.5, 0.26, inside, linespacing=1.3, size=8, **centred)
    ax.set(xlim=(-0.2, 1.2), ylim=(-0.25, 1), aspect="equal")
    ax.set_axis_off()
    test = f", q = {row['q_value']:.2g}" if "q_value" in row else ""
    style.describe(
        ax, f"{style.with_unit('Mutual information', unit)}\nscore {row['score']:.{digits}f}{test}"
    )
