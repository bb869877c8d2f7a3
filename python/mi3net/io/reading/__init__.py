"""Files of expression values, gene lists, tables and networks, as users have them.

Start at ``dataset`` for expression values, at ``tables`` for gene lists and sample tables, and at ``edges``
for networks. Binary files are read by ``stores``, ``tenx`` and ``loom``. A table of text passes through:

    paths, workbook     the file as lines
    rows                its delimiter, and the line where the table begins
    layout              its header, and which columns hold numbers (``formats`` knows this for GEO and GCT)
    cells               the parsed body
    plain, facts        which way the genes run, and which numbers are not expression
"""
