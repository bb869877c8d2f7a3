"""``compare_edges``: which regulator-target edges differ between two conditions."""
