# R's data and files as Python takes them. This serves the R package, and also
# Python users who hand in R objects.

.isPath <- function(x) is.character(x) && length(x) == 1L && is.null(dim(x))

# is() alone would take most of the time of a small call.
.isS4Of <- function(x, class) isS4(x) && methods::is(x, class)

.isMatrix <- function(x) {
    is.matrix(x) || .isS4Of(x, "Matrix") || .isS4Of(x, "Array")
}

.isTable <- function(x) is.data.frame(x) || .isS4Of(x, "DataFrame")

# Marks text as a file's path. R and Python differ on what ~ means on Windows,
# so R expands it. Anything else is returned as it is.
.path <- function(x) if (.isPath(x)) .tagged("path", path.expand(x)) else x

# Python opens files itself, and asks R only to read R's own.
.asSource <- function(data, layer, useRaw) {
    if (.isPath(data)) {
        return(.path(data))
    }
    if (isTRUE(useRaw)) {
        .inputError("useRaw is for h5ad files. Choose an assay with layer.")
    }
    .asData(data, layer)
}

.asData <- function(x, layer = NULL) {
    if (.isContainer(x)) {
        return(.readerOf(x)(x, layer))
    }
    if (!.isMatrix(x) && !.isTable(x)) {
        .inputError(
            "The data must be a matrix or data frame of genes by samples, a ",
            "Bioconductor or Seurat object or a file's path, not an object of ",
            "class '", class(x)[1], "'."
        )
    }
    if (!is.null(layer)) {
        .inputError("layer is set, but a ", class(x)[1], " has no assays.")
    }
    if (.isTable(x)) .tagged("table", x) else .dataset(x)
}

# A network as Python takes it: a result, a path or a data frame. Graphs and
# named matrices become data frames, also within a list of networks.
.asNetwork <- function(x) {
    if (inherits(x, "igraph")) {
        edges <- igraph::as_data_frame(x)
        if (!igraph::is_directed(x)) {
            edges$oriented <- logical(nrow(edges))
        }
        edges
    } else if (is(x, "Matrix") || (is.matrix(x) && !is.character(x))) {
        if (is.null(rownames(x))) x else as.data.frame(unclass(as.matrix(x)))
    } else if (identical(class(x), "list")) {
        lapply(x, .asNetwork)
    } else {
        .path(x)
    }
}

# The options whose values may be files or tables, as Python takes them. R's
# usual map from probes to symbols is a named vector.
.withTables <- function(options) {
    map <- options[["probeMap"]]
    if (is.atomic(map) && !is.null(names(map))) {
        options$probeMap <- data.frame(probe = names(map), symbol = unname(map))
    }
    paths <- names(options) %in% c("checkpoint", "sampleTable", "probeMap")
    options[paths] <- lapply(options[paths], .path)
    options$known <- .asNetwork(options[["known"]])
    options
}

# A matrix in memory crosses to Python at once, which is fastest, unless the
# copy would take more than this many bytes.
.mostBytesAtOnce <- 2^30

# A dataset is a matrix of genes by samples with a table for each axis. Python
# fetches the values through a function. Of a delayed or very large matrix it
# fetches block after block, so that the whole is never in memory twice.
.dataset <- function(values, genes = NULL, samples = NULL,
                     labels = dimnames(values), note = NULL) {
    force(labels)
    if (length(dim(values)) != 2L) {
        .inputError("The data must have two dimensions, genes by samples.")
    }
    isSparse <- methods::is(values, "sparseMatrix")
    if (isSparse) {
        values <- methods::as(values, "CsparseMatrix")
    } else if (methods::is(values, "Array")) {
        isSparse <- DelayedArray::is_sparse(values)
    }
    fetch <- function(genes = NULL, samples = NULL) {
        block <- if (is.null(genes)) {
            values
        } else if (length(genes) == nrow(values) && !is.unsorted(genes)) {
            values[, samples, drop = FALSE]
        } else {
            values[genes, samples, drop = FALSE]
        }
        .block(block, isSparse)
    }
    storage <- if (isSparse) "sparse" else "dense"
    .tagged("dataset", fetch,
        storage = if (.bytesOf(values) < .mostBytesAtOnce) "whole" else storage,
        genes = .axisTable(genes, .namesOr(labels[[1]], "G", nrow(values))),
        samples = .axisTable(samples, .namesOr(labels[[2]], "S", ncol(values))),
        note
    )
}

# A sparse matrix takes a double and an integer for each stored value.
.bytesOf <- function(values) {
    if (methods::is(values, "CsparseMatrix")) {
        12 * length(values@i)
    } else if (is.matrix(values) || methods::is(values, "Matrix")) {
        8 * length(values)
    } else {
        Inf
    }
}

.block <- function(block, isSparse) {
    if (isSparse) {
        return(methods::as(block, "CsparseMatrix"))
    }
    block <- unname(as.matrix(block))
    if (!is.numeric(block) && !is.logical(block)) {
        .inputError(
            "The data must be numbers, not of type '", typeof(block), "'. ",
            "Move gene names to the row names."
        )
    }
    block
}

# An axis without names is numbered, as Python numbers those of a bare array.
.namesOr <- function(names, prefix, count) {
    if (length(names)) names else sprintf("%s%d", prefix, seq_len(count))
}

# A table with these row names. data.frame() would refuse or alter repeats.
.axisTable <- function(table, labels) {
    labels <- as.character(labels)
    labels[is.na(labels)] <- ""
    structure(as.list(table), class = "data.frame", row.names = labels)
}

.readRData <- function(path, layer = NULL) {
    objects <- tryCatch(
        suppressWarnings(if (grepl("[.]rds(.gz)?$", path, ignore.case = TRUE)) {
            list(readRDS(path))
        } else {
            loaded <- new.env(parent = emptyenv())
            mget(load(path, loaded), loaded)
        }),
        error = function(error) {
            .inputError(
                "R cannot read ", .quoted(path), ": ", conditionMessage(error)
            )
        }
    )
    for (object in Filter(isS4, objects)) { # its class is defined there
        .need(attr(class(object), "package"))
    }
    .asData(.onlyData(objects, path), layer)
}

# A workspace may hold other things beside its one expression object.
.onlyData <- function(objects, path) {
    if (length(objects) == 1L) {
        return(objects[[1]])
    }
    candidates <- Filter(function(x) {
        .isContainer(x) || .isMatrix(x) || .isTable(x)
    }, objects)
    if (length(candidates) != 1L) {
        .inputError(
            .quoted(path), " holds ", length(candidates), " objects that may ",
            "be expression data, among ", .quoted(names(objects)),
            ". Save the one that you want with saveRDS."
        )
    }
    candidates[[1]]
}

# The way back: Python's data as a SummarizedExperiment.
.experiment <- function(values, genes, samples, geneTable, sampleTable) {
    .need("SummarizedExperiment")
    dimnames(values) <- list(genes, samples)
    table <- function(x, labels) {
        S4Vectors::DataFrame(x, row.names = labels, check.names = FALSE)
    }
    SummarizedExperiment::SummarizedExperiment(
        list(expression = values),
        rowData = table(geneTable, genes), colData = table(sampleTable, samples)
    )
}
