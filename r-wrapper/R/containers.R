# The classes in which R holds expression data. Each reader takes an object and
# the option `layer`, and returns a dataset (see input.R).

# The reader for an object's class, or NULL if it is no container.
.readerOf <- function(x) {
    readers <- list(
        DESeqDataSet = .fromDeseq, SummarizedExperiment = .fromExperiment,
        eSet = .fromExpressionSet, DGEList = .fromEdger, EList = .fromLimma,
        EListRaw = .fromLimma, Seurat = .fromSeurat
    )
    known <- Find(function(class) .isS4Of(x, class), names(readers))
    if (!is.null(known)) readers[[known]]
}

.isContainer <- function(x) !is.null(.readerOf(x))

# The name of the assay to use. Of several, none is taken unasked, unless the
# class itself says which holds the expression: that one is `usual`.
.chosenAssay <- function(present, layer, usual = NULL) {
    if (!length(present)) {
        .inputError("The object holds no assay.")
    }
    if (is.null(layer)) {
        layer <- if (length(present) == 1L) present else intersect(usual, present)
    }
    if (length(layer) != 1L || !layer %in% present) {
        .inputError(
            if (length(layer)) {
                paste0("There is no assay ", .quoted(layer), ". ")
            },
            "Set layer to one of the object's assays: ", .quoted(present), "."
        )
    }
    layer
}

.fromExpressionSet <- function(x, layer) {
    chosen <- .chosenAssay(Biobase::assayDataElementNames(x), layer, "exprs")
    .dataset(
        Biobase::assayDataElement(x, chosen), Biobase::fData(x),
        Biobase::pData(x),
        list(Biobase::featureNames(x), Biobase::sampleNames(x))
    )
}

.fromExperiment <- function(x, layer, usual = NULL,
                            samples = SummarizedExperiment::colData(x)) {
    assays <- SummarizedExperiment::assays(x, withDimnames = FALSE)
    present <- names(assays)
    if (is.null(present)) {
        present <- as.character(seq_along(assays))
    }
    chosen <- match(.chosenAssay(present, layer, usual), present)
    genes <- SummarizedExperiment::rowData(x)
    .dataset(assays[[chosen]], genes, samples, dimnames(x))
}

# Python takes size factors from the sample table's column sizeFactor, which is
# where DESeq2 and SingleCellExperiment keep them. After tximport, DESeq2 has a
# factor for each gene and sample instead. Their geometric mean over the genes
# is then the sample's size factor.
.fromDeseq <- function(x, layer) {
    samples <- SummarizedExperiment::colData(x)
    factors <- SummarizedExperiment::assays(x, FALSE)[["normalizationFactors"]]
    if (!is.null(factors)) {
        samples$sizeFactor <- exp(colMeans(log(factors)))
    }
    .fromExperiment(x, layer, "counts", samples)
}

# edgeR's effective library size. As in edgeR, a matrix of offsets on the log
# scale takes its place if there is one.
.fromEdger <- function(x, layer) {
    .chosenAssay("counts", layer)
    samples <- x[["samples"]]
    samples$sizeFactor <- if (is.matrix(x[["offset"]])) {
        exp(colMeans(x[["offset"]]))
    } else {
        samples$lib.size * samples$norm.factors
    }
    .dataset(x[["counts"]], x[["genes"]], samples)
}

.fromLimma <- function(x, layer) {
    .chosenAssay("E", layer)
    .dataset(x[["E"]], x[["genes"]], x[["targets"]])
}

.fromSeurat <- function(x, layer) {
    layers <- lapply(x@assays, .seuratLayers)
    assays <- rep(names(layers), lengths(layers))
    layers <- unlist(layers, use.names = FALSE)
    present <- paste(assays, layers, sep = "/")
    chosen <- match(.seuratChoice(x, present, layer), present)
    assay <- x@assays[[assays[chosen]]]
    values <- .seuratValues(assay, layers[chosen])

    # A layer may cover only some of the genes and cells.
    samples <- x@meta.data
    if (!"ident" %in% names(samples)) {
        samples$ident <- x@active.ident[rownames(samples)]
    }
    genes <- assay[[]]
    note <- if (is.null(layer) && length(present) > 1L) {
        paste0(
            "Using ", .quoted(present[chosen]), " of the Seurat object. Set ",
            "layer for another: ", .quoted(present[-chosen]), "."
        )
    }
    .dataset(
        values, genes[match(rownames(values), rownames(genes)), , drop = FALSE],
        samples[match(colnames(values), rownames(samples)), , drop = FALSE],
        note = note
    )
}

# A Seurat object has assays (RNA, ADT, SCT), and each has layers (counts, data,
# scale.data). `layer` names an assay, a layer of the default assay, or both, as
# in "SCT/data". Without it we take the default assay's counts, and say so. An
# assay without counts, such as "integrated", may hold corrected values that
# share information between genes, so beside other assays it must be asked for.
.seuratChoice <- function(x, present, layer) {
    if (is.null(layer)) {
        isAlone <- length(x@assays) == 1L
        usual <- paste0(x@active.assay, c("/counts", if (isAlone) "/data"))
        return(.chosenAssay(present, NULL, intersect(usual, present)[1]))
    }
    meant <- c(
        layer, paste0(x@active.assay, "/", layer), paste0(layer, "/counts")
    )
    .chosenAssay(present, c(intersect(meant, present), layer)[1])
}

.seuratKinds <- c("counts", "data", "scale.data")

# Seurat 5 splits a layer by sample into counts.1, counts.2 and so on. Together
# they count as one layer here. Earlier assays have a slot for each kind.
.seuratLayers <- function(assay) {
    if (!methods::.hasSlot(assay, "layers")) {
        isFilled <- function(kind) nrow(methods::slot(assay, kind)) > 0L
        return(Filter(isFilled, .seuratKinds))
    }
    split <- paste0("^(", paste(.seuratKinds, collapse = "|"), ")[.].*")
    unique(sub(split, "\\1", names(assay@layers)))
}

.seuratValues <- function(assay, layer) {
    if (!methods::.hasSlot(assay, "layers")) {
        return(methods::slot(assay, layer))
    }
    if (utils::packageVersion("SeuratObject") < "5") {
        .inputError("This object is from Seurat 5. Update SeuratObject.")
    }
    seurat <- asNamespace("SeuratObject") # version 4 lacks these functions
    if (!layer %in% names(assay@layers)) {
        parts <- seurat$Layers(assay, search = layer)
        if (anyDuplicated(unlist(lapply(parts, seurat$Cells, x = assay)))) {
            .inputError(
                "The layers ", .quoted(parts), " share cells, so they cannot ",
                "be joined. Make an assay of the one that you want."
            )
        }
        assay <- seurat$JoinLayers(assay, layers = layer, new = layer)
    }
    seurat$LayerData(assay, layer)
}
