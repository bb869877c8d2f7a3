"""The search for the estimators that give entropies: the exact kernel, its grid form, and bins.

Their scores are biased, so models are ordered and tested against shuffled targets. Start at ``search``.
"""
