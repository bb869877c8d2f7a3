"""What the cells and headings of a table mean."""

import re

MISSING = ("", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "-", ".", "?")

_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE)
# A value, though perhaps not one that can be read: it must raise an error, not pass for annotation.
_ATTEMPTED_NUMBER = re.compile(r"[-+\u2212<>]?[\d.,\s']*\d\s?%?|#[A-Z/0]+[!?]")


def _heading(words: str) -> re.Pattern[str]:
    """Any of the words. A space in one stands for a space, dot, dash, underscore or nothing."""
    return re.compile("|".join(words.strip().splitlines()).replace(" ", "[ ._-]?"), re.IGNORECASE)


_GENE_NAME = (
    "genes?( (name|symbol|id|list)s?)?|(hgnc|mgi|official) (gene )?symbol|symbols?|names?|ids?|features?"
)
LIST_HEADING = _heading(f"{_GENE_NAME}|regulators?|targets?|tfs?|transcription factors?")
ROW_NAME = _heading(f"""
{_GENE_NAME}
.*[a-z][_.]id|.*[a-z]\\sid|id ref|(entrez|ensembl|ncbi)( gene)?( id)?|probes?( set)?( id)?|row names?|index
samples?( (name|id))?|cells?( id)?|barcodes?|patients?( id)?|strain|unnamed:\\s0
""")
# Numbers that describe a gene, and must not pass for a sample.
GENE_FACT = _heading(r"""
description|annotation|(gene )?(names?|symbols?|title|type|biotype)
id|(entrez|ensembl|hgnc|refseq|unigene)( gene)?( id)?|.*(gene|transcript|probe|tax|array address) id
chr|chrom(osome)?( name)?|seqnames?|strand|locus|location|position|tss|width|gc (content|percent)
(gene |tx |chrom )?(start|end|stop)( pos(ition)?| \(bp\))?|gweight|gorder
(gene |transcript |exon(ic)? |effective |eff |cds )?len(gth)?( \(?(bp|kb)\)?)?
(.*[^a-z])?(detection( p( val(ue)?)?)?|p val(ue)?|abs call|bead stderr|avg nbeads)([^a-z].*)?
padj|fdr|q val(ue)?|base mean|log2? (fc|fold change|cpm)|lfcse|ave expr
(row |grand )?(total|sum|mean|average|median)s?|variance|stdev
""")
# Numbers that describe a sample, and must not pass for a gene.
SAMPLE_FACT = _heading(r"""
(pseudo )?time( point)?|age|sex|gender|batch|replicate|donor|patient|subject|group|condition|treatment|dose
cluster|label|class|cell type|(sample|patient|donor|batch|cell) id|depth|lib(rary)? size|size factor|eweight
n (counts?|genes|features?)( rna)?|total counts|(percent|pct) (counts )?(mito|mt)
(grand )?totals?:?|sum|average|mean
__(no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)
n_(unmapped|multimapping|nofeature|ambiguous)
""")


def is_number(cell: str) -> bool:
    """With a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    return not (is_number(cell) or cell in MISSING or _ATTEMPTED_NUMBER.fullmatch(cell))


def is_digits(cell: str) -> bool:
    return cell.isascii() and cell.isdigit()


def has_leading_zero(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == "0" and is_digits(cell)
