"""Where the genes of a graph stand."""

import numpy as np

from ..messages import require

# Kamada and Kawai's layout, which follows the distances in the graph, is clearer than one of springs. But it
# takes many seconds for more nodes than this.
_MOST_FOR_DISTANCES = 500
# The room between two parts, across and down, where a node has about 1 to itself. Names are wide and flat.
_GAPS = np.array([1.9, 1.1])


def positions(ends: np.ndarray, n_nodes: int) -> np.ndarray:
    """Coordinates for nodes numbered from 0. Connected parts are laid out alone, then packed in rows."""
    networkx = require("networkx", "plot")
    graph = networkx.empty_graph(n_nodes)
    graph.add_edges_from(ends.tolist())
    parts = sorted(map(sorted, networkx.connected_components(graph)), key=len, reverse=True)
    shapes = []
    for nodes in parts:
        part = networkx.Graph(graph.subgraph(nodes))
        if len(nodes) <= _MOST_FOR_DISTANCES:
            found = networkx.kamada_kawai_layout(part)
        else:
            found = networkx.spring_layout(part, seed=0)
        shapes.append(_spread(np.array([found[node] for node in nodes])))

    # Each part, the largest first, rises to the highest free place that is wide enough for it. The skyline
    # holds how far down the picture is filled, at 200 places across its width.
    boxes = np.array([shape.max(axis=0) + _GAPS for shape in shapes])
    width = max(boxes[:, 0].max(), 1.15 * np.sqrt(boxes.prod(axis=1).sum()))
    placed = np.empty((n_nodes, 2))
    skyline = np.zeros(200)
    for nodes, shape, box in zip(parts, shapes, boxes, strict=True):
        span = min(len(skyline), int(np.ceil(box[0] / width * len(skyline))))
        depths = np.lib.stride_tricks.sliding_window_view(skyline, span).max(axis=1)
        start = int(depths.argmin())
        placed[nodes] = shape + np.array([start / len(skyline) * width, depths[start]])
        skyline[start : start + span] = depths[start] + box[1]
    return placed * [1, -1]


def _spread(shape: np.ndarray) -> np.ndarray:
    """Lay a part on its long side, widen it if it is narrow, and give each node about the same room."""
    # The singular vectors are the part's long and short axis. The short one is stretched by at most 2.
    turned, lengths, _ = np.linalg.svd(shape - shape.mean(axis=0), full_matrices=False)
    shape = turned[:, :2] * [lengths[0], min(lengths[0], 2 * lengths[-1])]
    shape = (shape - shape.min(axis=0)) / np.ptp(shape, axis=0).max()
    room = 1.5 * np.sqrt(len(shape)) - 1
    return shape * room / np.sqrt(max(shape.max(axis=0).prod(), 0.4))
