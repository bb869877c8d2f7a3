"""The search for the series estimator, which needs no shuffles. Start at ``search``."""
