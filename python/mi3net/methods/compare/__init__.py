"""Which regulator-target edges differ between two conditions. ``job`` runs these steps:

1. ``levels`` says which two conditions are meant, and ``condition`` prepares the genes of each.
2. ``change`` tests each edge's two correlations, and ``explanations`` rules out two other causes.
"""
