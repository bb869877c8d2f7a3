# The one encoding in which values cross to Python and back, whether through
# reticulate or rpy2. Its other half is python/mi3net/rlink/wire.py.
#
# A node is an unnamed list: the name of its kind, then its parts. Only such
# lists and raw vectors cross, because every version of reticulate and rpy2
# converts those faithfully. The same is not true of arrays, NA or text.

.node <- function(kind, ...) list(charToRaw(kind), ...)

.bytes <- function(x) writeBin(x, raw(), endian = "little", useBytes = TRUE)

.unbytes <- function(bytes, what, size) {
    readBin(bytes, what, n = length(bytes) / size, endian = "little")
}

# Functions stay in R: they are put into `kept`, and cross as their position.
.encode <- function(x, kept) {
    if (is.null(x)) {
        .node("null")
    } else if (is.function(x)) {
        kept$functions <- c(kept$functions, x)
        .node("function", .encodeVector(length(kept$functions)))
    } else if (.isS4Of(x, "Mi3netResult")) {
        .node("result", .encodeVector(x@kind), .encode(x@fields, kept))
    } else if (inherits(x, "mi3netTagged")) {
        c(.node(attr(x, "kind")), lapply(unname(unclass(x)), .encode, kept))
    } else if (.isTable(x)) {
        .encodeFrame(x)
    } else if (.isS4Of(x, "Matrix") || (is.array(x) && is.atomic(x))) {
        .encodeArray(x)
    } else if (.isTextMap(x)) {
        .node("map", .encodeVector(names(x)), .encodeVector(unlist(x, FALSE, FALSE)))
    } else if (is.list(x)) {
        items <- lapply(unname(x), .encode, kept)
        c(.node("list", .encodeNames(names(x))), items)
    } else if (length(x) == 1L && !inherits(x, "AsIs")) {
        .node("scalar", .encodeVector(x))
    } else {
        .node("vector", .encodeVector(x))
    }
}

# A named list of single words, such as the symbol of every probe. There can be
# so many that they cross as two vectors, and not one by one.
.isTextMap <- function(x) {
    isWord <- function(item) is.character(item) && is.null(attributes(item))
    is.list(x) && length(names(x)) && all(lengths(x) == 1L) &&
        all(vapply(x, isWord, NA)) && !anyNA(x)
}

# A value that Python builds from these parts, by its rule for this kind.
.tagged <- function(kind, ...) {
    structure(list(...), kind = kind, class = "mi3netTagged")
}

.encodeNames <- function(x) if (is.null(x)) .node("null") else .encodeVector(x)

.encodeVector <- function(x) {
    if (.isS4Of(x, "Rle")) {
        x <- S4Vectors::decode(x)
    }
    if (!is.atomic(x)) {
        .inputError("An object of class '", class(x)[1], "' is no use here.")
    }
    if (is.factor(x)) {
        .node("factor", .encodeText(levels(x)), .bytes(as.integer(x)))
    } else if (is.logical(x)) {
        .node("logical", .bytes(as.integer(x)))
    } else if (is.numeric(x) && !inherits(x, "integer64")) {
        .node(typeof(x), .bytes(as.vector(x)))
    } else {
        x <- as.character(x)
        words <- unique(x[!is.na(x)])
        .node("character", .encodeText(words), .bytes(match(x, words)))
    }
}

# In the C locale, as in many containers and batch jobs, R reads a name such as
# IFN-gamma in Greek as bytes of no known encoding, and enc2utf8 would spell
# them out as <ce><b3>. Such bytes are taken as the UTF-8 that they are. R finds
# them equal only to bare bytes, so they are remembered, and come back bare.
.encodeText <- function(words) {
    if (!l10n_info()[["UTF-8"]]) {
        isBare <- Encoding(words) == "unknown" & validUTF8(words) &
            is.na(iconv(words, "", "UTF-8"))
        words[isBare] <- `Encoding<-`(words[isBare], "UTF-8")
        .state$bare <- c(setdiff(.state$bare, words), words[isBare])
    }
    .bytes(enc2utf8(words))
}

# Columns that hold lists or matrices have no use as labels, and stay behind.
.encodeFrame <- function(x) {
    columns <- Filter(function(column) {
        .isS4Of(column, "Rle") ||
            (is.atomic(column) && length(column) == nrow(x))
    }, as.list(x))
    numbered <- is.data.frame(x) && is.integer(attr(x, "row.names"))
    c(
        .node(
            "frame", .encodeVector(nrow(x)),
            .encodeNames(if (!numbered) rownames(x)),
            .encodeVector(as.character(names(columns)))
        ),
        lapply(unname(columns), .encodeVector)
    )
}

.encodeArray <- function(x) {
    if (.isS4Of(x, "sparseMatrix")) {
        for (class in c("dMatrix", "generalMatrix", "CsparseMatrix")) {
            x <- methods::as(x, class)
        }
        parts <- lapply(list(dim(x), x@x, x@i, x@p), .encodeVector)
        return(c(.node("sparse"), parts))
    }
    if (isS4(x)) {
        x <- as.matrix(x)
    }
    axes <- list(dim(x), x, names(dimnames(x)))
    c(.node("array"), lapply(c(axes, unname(dimnames(x))), .encodeNames))
}

.decode <- function(node) {
    parts <- node[-1]
    values <- function() lapply(parts, .decode)
    switch(rawToChar(node[[1]]),
        null = NULL,
        logical = as.logical(.unbytes(parts[[1]], "integer", 4)),
        integer = .unbytes(parts[[1]], "integer", 4),
        double = .unbytes(parts[[1]], "double", 8),
        character = .decodeText(parts[[1]])[.unbytes(parts[[2]], "integer", 4)],
        single = I(.decode(parts[[1]])),
        named = stats::setNames(.decode(parts[[2]]), .decode(parts[[1]])),
        map = as.list(stats::setNames(.decode(parts[[2]]), .decode(parts[[1]]))),
        list = stats::setNames(lapply(parts[-1], .decode), .decode(parts[[1]])),
        frame = do.call(.decodeFrame, values()),
        array = do.call(.decodeArray, values()),
        sparse = do.call(.decodeSparse, values()),
        dataset = do.call(.experiment, values()),
        result = do.call(.result, values())
    )
}

.decodeText <- function(bytes) {
    words <- readBin(bytes, "character", n = sum(bytes == 0))
    Encoding(words) <- "UTF-8"
    if (length(.state$bare)) {
        isBare <- words %in% .state$bare
        words[isBare] <- `Encoding<-`(words[isBare], "unknown")
    }
    words
}

.decodeFrame <- function(rows, columns, ...) {
    structure(list(...),
        names = columns, class = "data.frame", row.names = .set_row_names(rows)
    )
}

.decodeArray <- function(dim, values, labels) array(values, dim, labels)

.decodeSparse <- function(dim, values, rows, starts) {
    .need("Matrix")
    Matrix::sparseMatrix(
        i = rows, p = starts, x = values, dims = dim, index1 = FALSE
    )
}
