"""The series estimator: information from least-squares fits on a few polynomials of the ranks.

A *model* is a target T with two regulators, called a and b here. ``terms`` turns genes into the rows that are
fitted, and ``algebra`` fits thousands of models at once. Three things stand on these:

- ``information`` defines the estimator, and computes it in float64.
- ``scan`` computes it for the search, in float32 and ``integers``, with bounds on the error.
- ``testing`` gives p-values, by the ``ftests``, and names the shape of an interaction.
"""
