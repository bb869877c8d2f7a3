"""Headings that we know: those over names, and those over numbers that are not expression."""

import re

import numpy as np


def any_of(words: str) -> re.Pattern[str]:
    """A pattern for any of the lines. A space stands for a space, dot, dash, underscore or nothing."""
    return re.compile("|".join(words.strip().splitlines()).replace(" ", "[ ._-]?"), re.IGNORECASE)


_GENE_NAME = (
    "genes?( (name|symbol|id|list)s?)?|(hgnc|mgi|official) (gene )?symbol|symbols?|names?|ids?|features?"
)
_ANY_ID = r".*[a-z][_.\s]id|(?-i:.*[a-z]I[Dd])"
_PLACE = r"""
chr|chrom(osome)?( name)?|seqnames?|strand|position|tss
(gene |tx |chrom )?(start|end|stop)( pos(ition)?| \(bp\))?
"""
# Over a list of genes.
LIST_HEADING = any_of(f"{_GENE_NAME}|regulators?|targets?|tfs?|transcription factors?")
# Over the names of a table's rows, whether these are genes or samples.
ROW_NAME = any_of(rf"""
{_GENE_NAME}|{_ANY_ID}
id ref|(entrez|ensembl|ncbi)( gene)?( id)?|probes?( set)?( id)?|row names?|index
samples?( (name|id))?|cells?( id)?|barcodes?|patients?( id)?|strain|unnamed:\s0
""")
# Over a place in the genome, which does not name a gene even where it comes first.
COORDINATE = any_of(_PLACE)
# Over whole numbers that describe a gene. With fractions below it, 'start' or 'Len' is a sample's name.
_WHOLE_GENE_FACT = any_of(_PLACE + "width|(?-i:[Ll]en)")
# Over what a gene is. Such columns stand together, before the samples or after them.
_GENE_DESCRIPTION = any_of(rf"""
description|annotation|(gene )?(names?|symbols?|title|type|biotype)|locus( link)?|location
gc (content|percent)|coverage|class code
{_ANY_ID}|id|(entrez|ensembl|hgnc|refseq|unigene)( gene)?( id)?|.*(gene|transcript|probe|tax|address) id
((gene|transcript|exon(ic)?|effective|eff|cds) len(gth)?|length)( \(?(bp|kb)\)?)?|gweight|gorder
""")
# Over what was computed from a gene's values, or over the quality of one value.
_GENE_STATISTIC = any_of(r"""
(.*[^a-z])?(detection( p( val(ue)?)?)?|p val(ue)?|abs call|bead stderr|avg nbeads|narrays)([^a-z].*)?
(.*[^a-z])?((conf|ci) (lo|low|lower|hi|high|upper)|(lower|upper) (ci|bound)|std (dev|err(or)?)|padj|fdr)
q val(ue)?|base mean|log2? (fc|fold change|cpm)|lfcse|ave expr
(row |grand )?(total|sum|mean|average|median)s?|variance|stdev
""")
# Over numbers that describe a sample: its design, its quality, its cluster, its place in an embedding, and
# the reads that HTSeq, STAR and featureCounts could not give to a gene.
SAMPLE_FACT = any_of(rf"""
(.*pseudo )?time( point)?|age|sex|gender|batch|replicate|donor|patient|subject|group|condition|treatment|dose
label|class|cell type|(sample|patient|donor|batch|cell) id|{_ANY_ID}|eweight|(?-i:RIN|BMI|PMI)
depth|lib(rary)? size|(size|norm) factors?|(percent|pct)[._\s].+|pct mito|(mito|mt) (ratio|frac(tion)?)
(log1p )?(n (counts?|genes?|features?|umis?)|total (counts|features))([._\s].+|rna)?|percent (mito|mt)
(s|g2m|doublet|scrublet|stromal|immune) score|(.*[._\s])?clusters?( id)?|(leiden|louvain)([._\s].*)?
.*snn res.*|(x )?(umap|t sne|diffmap|harmony) (\d+|[xyz])|x pca \d+|pca?[._\s]\d+
(grand )?totals?:?|sum|average|mean
_*(no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)
n_(unmapped|multimapping|nofeature|ambiguous)|unassigned_.+
""")
_ANY_FACT = re.compile(
    "|".join(one.pattern for one in (_WHOLE_GENE_FACT, _GENE_DESCRIPTION, _GENE_STATISTIC, SAMPLE_FACT)),
    re.IGNORECASE,
)


def is_heading(cell: str) -> bool:
    """Whether the cell is a usual heading of a column of names."""
    return bool(ROW_NAME.fullmatch(cell) or LIST_HEADING.fullmatch(cell))


def may_be_annotation(heading: str) -> bool:
    return _ANY_FACT.fullmatch(heading) is not None


def describes_gene(heading: str, values: np.ndarray) -> bool:
    """Whether these numbers, one for each gene, tell what or where the gene is."""
    if _WHOLE_GENE_FACT.fullmatch(heading):
        return not (np.nan_to_num(values) % 1).any()
    return _GENE_DESCRIPTION.fullmatch(heading) is not None


def is_gene_fact(heading: str, values: np.ndarray) -> bool:
    """Whether these numbers, one for each gene, are anything but a sample."""
    return describes_gene(heading, values) or is_statistic(heading)


def is_statistic(heading: str) -> bool:
    return _GENE_STATISTIC.fullmatch(heading) is not None
