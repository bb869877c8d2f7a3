"""The Gaussian kernel estimator of entropy, in two forms.

- ``exact`` is the paper's, whose cost grows with the square of the samples. Its sums come from
  ``float64_sums`` for the models that are kept, and from ``float32_sums`` or ``byte_sums`` for the search.
- ``grid`` comes close to it at a cost that grows in proportion, with the nodes of ``grid_nodes``.
"""
