# R's own ways to choose genes and to describe samples: indices, vectors,
# formulas and design matrices. Python takes only names, of genes and of columns
# of the sample table, so each is turned into names here.

.geneLists <- c("regulators", "targets", "given")
.indexOptions <- c(.geneLists, "keepGenes", "samples")
.columnOptions <- c(
    "covariates", "strata", "donor", "groupby", "condition", "perturbed"
)

# Python takes a logical vector for keepGenes and samples as it is. NA is left
# for .python to refuse.
.isIndex <- function(value, option) {
    isMask <- is.logical(value) && option %in% .geneLists
    (isMask || is.numeric(value)) && length(value) && !anyNA(value)
}

# No method takes fewer than five samples, so a shorter text names columns.
.mayBeValues <- function(value) {
    !is.null(value) && (!is.character(value) || length(value) >= 5L)
}

# The source and the options of a method, with names in place of R's own forms.
.withNames <- function(method, source, options) {
    indices <- Filter(function(x) .isIndex(options[[x]], x), .indexOptions)
    columns <- Filter(function(x) .mayBeValues(options[[x]]), .columnOptions)
    if (!length(c(indices, columns))) {
        return(list(source = source, options = options))
    }
    # Numbers may be the names by which a file's genes are found, so they stay.
    hints <- names(Filter(is.numeric, options[c("regulators", "targets")]))
    open <- setdiff(c(indices, columns, "groupby"), hints)
    settled <- c(options[setdiff(names(options), open)], method = method)
    labels <- .labels(source, settled)
    for (option in indices) {
        options[[option]] <- .indexed(options[[option]], option, labels)
    }
    table <- labels$table
    for (option in columns) {
        made <- .asColumns(options[[option]], option, table, labels$samples)
        isNew <- !vapply(made, is.null, NA)
        distinct <- make.unique(c(names(table), names(made)[isNew]))
        names(made)[isNew] <- utils::tail(distinct, sum(isNew))
        table[names(made)[isNew]] <- made[isNew]
        options[option] <- list(if (length(made)) names(made))
    }
    .withColumns(source, options, table, labels)
}

# The names of the genes and samples, and the sample table, as Python sees them.
.labels <- function(source, options) {
    if (.isDataset(source)) {
        source$storage <- "dense" # so that no value is fetched
    }
    # The method itself will give these warnings and messages again.
    suppressWarnings(suppressMessages(
        .python("labels", source, options = options)
    ))
}

.isDataset <- function(source) identical(attr(source, "kind"), "dataset")

# The new columns go into the option sampleTable, which the result records. That
# table is joined by name, so where names repeat they go into the data instead.
.withColumns <- function(source, options, table, labels) {
    added <- table[setdiff(names(table), names(labels$table))]
    if (length(added) && anyDuplicated(labels$samples) && .isDataset(source)) {
        source$samples[names(added)] <- added
    } else if (length(added)) {
        columns <- if (is.null(options[["sampleTable"]])) added else table
        options$sampleTable <- .axisTable(columns, labels$samples)
    }
    list(source = source, options = options)
}

# What a logical or numeric index chooses. Numbers are also names, such as
# Entrez IDs, and where they could be either, the user has to say.
.indexed <- function(index, option, labels) {
    kind <- if (option == "samples") "samples" else "genes"
    count <- length(labels[[kind]])
    if (is.logical(index) && length(index) != count) {
        .inputError(
            option, " has ", length(index), " logical values for ", count,
            " genes."
        )
    }
    if (is.numeric(index)) {
        words <- format(index, scientific = FALSE, trim = TRUE)
        names <- c(labels[[kind]], if (kind == "genes") labels$rows)
        arePositions <- all(index %in% seq_len(count)) ||
            all(-index %in% seq_len(count))
        if (!arePositions && any(words %in% names)) {
            return(words)
        }
        if (!arePositions) {
            .inputError(
                option, " holds numbers that are neither names of ", kind,
                " nor positions from 1 to ", count, ". The data have ",
                .quoted(utils::head(labels[[kind]], 3)), "."
            )
        }
        if (any(words %in% names) && !identical(labels[[kind]][index], words)) {
            .inputError(
                "The numbers in ", option, " could be positions or names, as ",
                "the ", kind, " are named by numbers. Give names as text, ",
                "with as.character()."
            )
        }
    }
    if (option %in% .geneLists) {
        return(labels$genes[index])
    }
    replace(logical(count), index, TRUE)
}

# An option's value as a named list of columns, with a value for each sample.
# A column that the sample table has already is NULL.
.asColumns <- function(value, option, table, samples) {
    if (inherits(value, "formula")) {
        return(.formulaColumns(value, option, table))
    }
    if (.namesColumns(value, table, samples)) {
        return(.existing(value))
    }
    if (.isMatrix(value)) {
        value <- as.matrix(value)
        rows <- .sampleRows(rownames(value), nrow(value), option, samples)
        return(.matrixColumns(value[rows, , drop = FALSE], option))
    }
    if (is.list(value) || .isTable(value)) {
        value <- as.data.frame(value, optional = TRUE)
        rows <- .sampleRows(rownames(value), nrow(value), option, samples)
        return(as.list(value[rows, , drop = FALSE]))
    }
    rows <- .sampleRows(names(value), length(value), option, samples)
    stats::setNames(list(unname(value[rows])), option)
}

# Text is taken for names of columns, even misspelt ones, unless it looks like
# labels: as long as the samples, with repeats, or with names of its own.
.namesColumns <- function(value, table, samples) {
    if (!is.character(value) || !is.null(dim(value))) {
        return(FALSE)
    }
    looksLikeLabels <- length(value) == length(samples) ||
        anyDuplicated(value) || !is.null(names(value))
    all(value %in% names(table)) || !looksLikeLabels
}

.existing <- function(names) stats::setNames(vector("list", length(names)), names)

# For each sample, its row among `count` values: by name if the values are named
# after samples, and otherwise in order. R's row numbers are no names.
.sampleRows <- function(names, count, option, samples) {
    isNamed <- any(names %in% samples) && !identical(names, samples) &&
        !identical(names, as.character(seq_len(count)))
    if (isNamed && (anyDuplicated(names) || anyDuplicated(samples))) {
        .inputError(option, " is named by sample, but some names repeat.")
    }
    if (!isNamed && count != length(samples)) {
        .inputError(
            option, " has ", count, " values or rows, but the data have ",
            length(samples), " samples."
        )
    }
    if (isNamed) match(samples, names) else seq_len(count)
}

# A term that is a column stays that column. One made of labels, as batch:sex or
# factor(lane), becomes one label. Any other becomes its design matrix.
.formulaColumns <- function(formula, option, table) {
    if (length(formula) != 2L || "|" %in% all.names(formula)) {
        .inputError(
            option, " takes a formula with only a right side and fixed ",
            "effects, such as ~ batch + age. Name repeated samples with donor."
        )
    }
    frame <- tryCatch(
        stats::model.frame(formula, table, na.action = stats::na.pass),
        error = function(error) {
            .inputError(
                "The formula of ", option, " cannot be evaluated: ",
                conditionMessage(error), ". The sample table has ",
                if (ncol(table)) .quoted(names(table)) else "no columns", "."
            )
        }
    )
    .sampleRows(NULL, nrow(frame), option, seq_len(nrow(table)))
    terms <- stats::terms(frame)
    partsOf <- function(term) frame[attr(terms, "factors")[, term] > 0]
    isMeasured <- function(term) any(vapply(partsOf(term), is.numeric, NA))
    positions <- seq_along(attr(terms, "term.labels"))
    numeric <- Filter(isMeasured, positions)
    columns <- lapply(positions, function(term) {
        parts <- partsOf(term)
        name <- paste(names(parts), collapse = ":")
        if (name %in% names(table)) {
            .existing(name)
        } else if (term %in% numeric) {
            design <- stats::model.matrix(terms[numeric], frame)
            isOwn <- attr(design, "assign") == match(term, numeric)
            .matrixColumns(design[, isOwn, drop = FALSE], name)
        } else {
            stats::setNames(list(interaction(parts, drop = TRUE)), name)
        }
    })
    do.call(c, c(list(list()), columns))
}

# A design matrix without its intercept. Neighbouring columns of 0 and 1 that
# exclude each other become one label again: it removes the same effects, and it
# also tells Python which samples belong together.
.matrixColumns <- function(design, option) {
    names <- colnames(design, do.NULL = FALSE, prefix = option)
    names[!nzchar(names)] <- option
    columns <- list()
    isLabelOpen <- FALSE
    varies <- function(column) length(unique(column[!is.na(column)])) != 1L
    for (position in which(apply(design, 2, varies))) {
        column <- unname(design[, position])
        isIndicator <- all(column %in% c(0, 1, NA))
        last <- length(columns)
        if (isIndicator && isLabelOpen &&
            all(columns[[last]][column %in% 1] %in% "0")) {
            columns[[last]][column %in% 1] <- as.character(position)
            columns[[last]][is.na(column)] <- NA
        } else {
            if (isIndicator) {
                column <- ifelse(column == 1, as.character(position), "0")
            }
            columns <- c(columns, stats::setNames(list(column), names[position]))
        }
        isLabelOpen <- isIndicator
    }
    columns
}
