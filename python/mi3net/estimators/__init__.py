"""Estimators of information: arrays in, arrays out. Rows are genes and columns are samples.

- ``series`` is the default of the pair search. ``kernel`` and ``binned`` give entropies (see ``base``), from
  which ``formulas`` makes the scores. ``gaussian`` serves CMI2NI.
- ``transforms`` and ``polynomials`` prepare each gene, and ``discoveries`` turns p-values into q-values.
- ``jit``, ``vectormath``, ``intrinsics`` and ``byte_products`` are the tools of the compiled loops.
"""
