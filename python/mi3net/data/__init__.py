"""Input: every source becomes one validated ``Expression``, once.

- ``sources`` makes a ``Dataset`` of whatever the user holds.
- ``prepare`` turns that into an ``Expression``. It applies the options in ``steps`` to a ``selection`` of the
  matrix, and runs the ``design_step``, whose result is a ``design``.
- ``names``, ``spelling``, ``annotation`` and ``headings`` match what the user wrote to what the data have.
- ``edge_table``, ``edge_matrix`` and ``edge_fit`` do the same for networks that the user gives.
"""
