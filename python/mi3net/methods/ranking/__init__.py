"""Which regulator-target edges to trust most. ``job`` runs these steps:

1. Genes become ``profiles``. For each block of targets, ``evidence`` runs the ``stepwise`` searches and looks
   for ``nonlinear`` effects.
2. That evidence becomes ``weights``, with ``sharing`` between like targets.
3. The ``responses`` to perturbations change the weights, and so does ``learning`` from ``known`` edges.
4. ``significance`` tests each target's heaviest edges, by ``association``, and ``report`` sorts all edges.
"""
