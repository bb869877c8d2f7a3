"""The series estimator: information from least-squares fits on a few polynomials of the ranks.

A *model* is a target T with two regulators, called a and b here. ``terms`` turns genes into the rows that are
fitted, and ``algebra`` fits thousands of models at once. On these two stand ``information`` (the scores in
float64), ``scan`` (the same in float32, for the search) and ``testing`` (p-values and the name of a shape).
"""
