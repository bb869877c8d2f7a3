"""Which associations are direct: CMI2NI and PCA-CMI. ``job`` runs these steps:

1. ``marginal`` correlates all pairs. Those that reach the threshold, which ``chance`` may set, are the edges
   of a ``graph``.
2. ``orders`` removes the edges that other genes explain. The tests are in ``conditioning``, and on a dense
   graph the ``screen`` spares most of them.
3. ``support`` repeats this on half-samples, and ``report`` names the edges, with their ``orientation``.
"""
