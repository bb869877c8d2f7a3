"""Pair models: one of them, all of them, and their cofactors."""

from itertools import cycle
from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd

from ..api.results import as_models
from ..common_options import Group, Preparation
from ..messages import InputError, examples
from ..options import Option, checked
from ..results.models import PairModels
from . import style
from .model_values import model_detail

# More points than this are stored as pixels in vector formats.
_MOST_VECTOR_POINTS = 3000
_ALPHA = 0.05


@checked
def model(
    models: Any,
    data: Any,
    *,
    target: Annotated[str | None, Option("The model's target; that of the best model if left out.")] = None,
    rank: Annotated[int, Option("Which of the target's models.", at_least=1)] = 1,
    as_ranks: Annotated[bool, Option("Show ranks in place of values, which suits skewed genes.")] = False,
    group: Group = None,
    ax: Any = None,
    **preparation: Unpack[Preparation],
) -> Any:
    """One model: the target over its two regulators, beside the information triangle (MI3 paper, Figure 4).

    ``data`` is what was searched. The search's recorded options, such as ``layer`` and ``log``, apply again;
    ``samples``, ``sample_table`` and ``probe_map`` are not recorded, so repeat them. ``ax`` is two axes.
    """
    models = as_models(models, group)
    row = _chosen_model(models, target, rank)
    values, between = model_detail(models, row, data, preparation)
    left, right = ax = style.axes(ax, (9.5, 4.4), panels=2)
    names = [style.short(name) for name in values]
    first, second, target_values = (values.rank() if as_ranks else values).to_numpy().T
    low, high = np.quantile(target_values, [0.02, 0.98])
    dots = left.scatter(
        first,
        second,
        c=target_values,
        s=np.clip(9000 / len(values), 3, 36),
        linewidths=0,
        cmap="viridis",
        rasterized=len(values) > _MOST_VECTOR_POINTS,
        **({"vmin": low, "vmax": high} if low < high else {}),
    )
    x, y, colour = (_with_unit(name, "rank" * as_ranks) for name in names)
    left.figure.colorbar(dots, ax=left, extend="both", aspect=30).set_label(colour, **style.literal())
    style.describe(left, f"{names[2]} over its regulators", x, y)
    _triangle(right, names, row, between, models.unit)
    return ax


def _chosen_model(models: PairModels, target: str | None, rank: int) -> pd.Series:
    table = models.table
    if table.empty:
        raise InputError("There is no model to draw.")
    target = _best_first(table)["target"].iloc[0] if target is None else target
    rows = table[table["target"] == target]
    if rows.empty:
        raise InputError(
            f"No model has the target {target!r}. Targets are {examples(table['target'].unique())}."
        )
    if rank not in rows["rank"].to_numpy():
        raise InputError(f"{target!r} has {len(rows)} models, so none of rank {rank}.")
    return rows[rows["rank"] == rank].iloc[0]


def _best_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("adjusted" if "adjusted" in table else "score", ascending=False, kind="stable")


def _triangle(ax: Any, names: list[str], row: pd.Series, between: float, unit: str) -> None:
    corners = np.array([(0, 0), (1, 0), (0.5, 0.87)])
    sides = {(0, 2): row["mi_1"], (1, 2): row["mi_2"], (0, 1): between}
    widest = max(*sides.values(), row["correlative"], 1e-9)
    centred = {"ha": "center", "va": "center", **style.literal()}
    for ends, value in sides.items():
        line = corners[list(ends)]
        ax.plot(*line.T, color=style.BLUE, linewidth=1 + 9 * max(value, 0) / widest, solid_capstyle="round")
        middle = line.mean(axis=0)
        ax.text(
            *(middle + 0.42 * (middle - corners.mean(axis=0))), f"{value:.2f}", color=style.BLUE, **centred
        )
    box = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": style.INK}
    for corner, name in zip(corners, names, strict=True):
        ax.text(*corner, name, bbox=box, **centred)
    inside = f"correlative\n{row['correlative']:.2f}\ncoordinative\n{row['coordinative']:+.2f}"
    ax.text(0.5, 0.27, inside, linespacing=1.4, **centred)
    ax.set(xlim=(-0.25, 1.25), ylim=(-0.2, 1), aspect="equal")
    ax.set_axis_off()
    test = f", q = {row['q_value']:.2g}" if "q_value" in row else ""
    style.describe(ax, f"{_with_unit('Mutual information', unit)}\nscore {row['score']:.2f}{test}")


@checked
def information(
    models: Any,
    *,
    labels: Annotated[
        int, Option("For one result: name the targets of this many best models.", at_least=0)
    ] = 8,
    group: Group = None,
    ax: Any = None,
) -> Any:
    """Coordinative against correlative information, a point for each model (MI3 paper, Figure 5).

    Above the line, two regulators tell more together than apart. With a dictionary or list of results, an
    ellipse marks each one's mean and standard deviations.
    """
    results = {label: as_models(one, group) for label, one in style.labelled(models, group).items()}
    units = {result.unit for result in results.values()} - {""}
    if len(units) > 1:
        raise InputError("The results differ in unit, so they cannot share axes.")
    ax = style.axes(ax, (6, 5))
    from matplotlib.patches import Ellipse

    tables = {style.short(label): result.table for label, result in results.items()}
    table, *others = tables.values()
    total = sum(map(len, tables.values()))
    colours: Any = style.SERIES
    if not others and "q_value" in table:
        passes = table["q_value"] <= _ALPHA
        tables, colours = (
            {f"q > {_ALPHA}": table[~passes], f"q ≤ {_ALPHA}": table[passes]},
            (style.GREY, style.BLUE),
        )
    entries = []
    for (label, rows), colour, marker in zip(tables.items(), cycle(colours), cycle("os^Dv"), strict=False):
        points = rows[["correlative", "coordinative"]].to_numpy()
        look = {"color": colour, "marker": marker, "linewidths": 0}
        size, opacity = np.clip(20_000 / max(total, 1), 5, 30), 0.7 if total < 5000 else 0.4
        ax.scatter(*points.T, s=size, alpha=opacity, rasterized=total > _MOST_VECTOR_POINTS, **look)
        entries.append((ax.scatter([], [], s=30, **look), label))
        if others and len(points) > 1:
            spread = 2 * points.std(axis=0, ddof=1)
            ax.add_patch(
                Ellipse(points.mean(axis=0), *spread, fill=False, color=colour, linewidth=2, zorder=3)
            )
    ax.axhline(0, color=style.PALE, linewidth=1, zorder=0)
    unit = "".join(units)
    x, y = (_with_unit(text, unit) for text in ("Correlative: I(T; R1, R2)", "Coordinative: synergy above 0"))
    style.describe(ax, f"{total:,} models", x, y)
    if len(entries) > 1:
        style.legend(ax, entries, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0.1)
    best = _best_first(table).drop_duplicates("target").head(0 if others else labels)
    if len(best):
        points = best[["correlative", "coordinative"]].to_numpy()
        style.place_labels(ax, points, list(best["target"]), np.full(len(best), 2), np.full(len(best), 8))
    return ax


@checked
def cofactors(
    models: Any,
    *,
    top: Annotated[int, Option("Cofactors to draw, the most often chosen.", at_least=1, at_most=200)] = 20,
    group: Group = None,
    ax: Any = None,
) -> Any:
    """How often each regulator is chosen, beside the count expected with ``given`` shuffled, if known.

    The q-values that colour the bars test the information that a cofactor adds, not its count.
    """
    models = as_models(models, group)
    counts = models.cofactors().head(top)
    ax = style.axes(ax, (6, 1.6 + 0.22 * len(counts)))
    from matplotlib.patches import Patch

    rows = np.arange(len(counts))
    passes = counts["q_value"] <= _ALPHA if "q_value" in counts else np.ones(len(counts), dtype=bool)
    ax.barh(rows, counts["count"], color=np.where(passes, style.BLUE, style.PALE).tolist() or None)
    ax.set_yticks(rows, [*map(style.short, counts["regulator"])], **style.literal())
    ax.set_ylim(len(counts) - 0.3, -0.7)
    ax.locator_params(axis="x", integer=True)
    given = models.params.get("given")
    style.describe(
        ax, f"Cofactors of {style.short(given)}" if given else "Most often chosen regulators", "Models"
    )
    if "expected" in counts:
        (marks,) = ax.plot(
            counts["expected"], rows, "D", color=style.ORANGE, markeredgecolor=style.INK, markersize=5
        )
        entries = [
            (Patch(color=style.BLUE), f"Adds more than\nchance (q ≤ {_ALPHA})"),
            (Patch(color=style.PALE), f"q > {_ALPHA}"),
        ]
        style.legend(ax, [*entries, (marks, "Expected count")], loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _with_unit(text: str, unit: str) -> str:
    return f"{text} ({unit})" if unit else text
