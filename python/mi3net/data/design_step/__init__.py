"""The design step: it finds what the samples differ in, other than regulation, and builds their ``Design``.

Start at ``step``. It takes a ``survey`` of all genes, and from that learns each sample's ``depth``, its
``replicates`` and, in single cells, the cell ``states``. The sample table gives the ``covariates`` and the
``perturbations``.
"""
