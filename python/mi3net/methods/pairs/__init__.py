"""Which two regulators act together on each gene.

A *model* is a target with two regulators. ``job`` runs one of two kinds of ``Search`` for each target's best
models: that in ``series``, or that in ``kernel``, which serves the kernel, grid and binned estimators.
Whichever found them, ``examination`` measures and tests what each regulator does, and ``cofactors`` sums
that up for each partner of a given regulator.
"""
