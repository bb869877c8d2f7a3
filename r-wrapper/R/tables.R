#' Results as tables
#'
#' A result behaves as its main table, of models or of edges. [head()],
#' [nrow()], [colnames()], `[`, [subset()] and [with()] work on it, and so do
#' `ggplot` and dplyr's verbs. What they return is a plain data frame, which
#' [asIgraph()], [evaluate()], [plotNetwork()] and the exports take too.
#'
#' @param x,object,data A result.
#' @param i The name of a part or of a column, as for `$`.
#' @param expr An expression in the table's columns.
#' @param alpha For a comparison: the q-value up to which an edge has changed.
#' @param ... As for a data frame.
#' @return `as.data.frame` gives the table. `summary` gives the quartiles of
#'   each column, and the genes that stand in it most often; of a comparison,
#'   it gives the changes by regulator. `as.matrix` gives the weights of a
#'   network's edges as sources by targets, with 0 where there is no edge; other
#'   results first go through [network()].
#' @examples
#' net <- cmi2ni(nineGenes()$data)
#' net[net$sign < 0, ]
#' subset(net, weight > 0.3, c(source, target))
#' summary(net)
#' as.matrix(net)[1:3, 1:3]
#' @export
as.data.frame.Mi3netResult <- function(x, ...) {
    # Python puts the main table before any other. An estimate has none.
    table <- Find(is.data.frame, .fields(x))
    if (is.null(table)) as.data.frame(.presented(x@fields)) else table
}

#' @rdname as.data.frame.Mi3netResult
#' @export
dim.Mi3netResult <- function(x) dim(as.data.frame(x))

#' @rdname as.data.frame.Mi3netResult
#' @export
dimnames.Mi3netResult <- function(x) dimnames(as.data.frame(x))

#' @rdname as.data.frame.Mi3netResult
#' @export
`[.Mi3netResult` <- function(x, ...) as.data.frame(x)[...]

#' @rdname as.data.frame.Mi3netResult
#' @export
`[[.Mi3netResult` <- function(x, i) {
    if (i %in% intersect(c("probes", "symbols"), names(x))) {
        return(unlist(x@fields[[i]])) # named by genes, which keep their spelling
    }
    if (i %in% names(x)) {
        return(.presented(.fields(x)[[match(i, names(x))]]))
    }
    table <- as.data.frame(x)
    if (!i %in% names(table)) {
        .inputError(
            "No part '", i, "'. There are ", .quoted(names(x)),
            ", and the columns ", .quoted(names(table)), "."
        )
    }
    table[[i]]
}

#' @rdname as.data.frame.Mi3netResult
#' @export
subset.Mi3netResult <- function(x, ...) {
    # The conditions are passed on as written, and see the caller's variables.
    written <- eval(substitute(alist(...)))
    arguments <- c(list(as.data.frame(x)), written)
    do.call(subset.data.frame, arguments, envir = parent.frame())
}

#' @rdname as.data.frame.Mi3netResult
#' @export
with.Mi3netResult <- function(data, expr, ...) {
    eval(substitute(expr), as.data.frame(data), parent.frame())
}

#' @rdname as.data.frame.Mi3netResult
#' @export
summary.Mi3netResult <- function(object, alpha = NULL, ...) {
    if (is(object, "EdgeComparison")) {
        options <- list(alpha = alpha)
        return(.python("changes_by_regulator", object, options = options))
    }
    table <- as.data.frame(object)
    isText <- vapply(table, is.character, NA)
    table[isText] <- lapply(table[isText], factor)
    summary(table, ...)
}

#' @rdname as.data.frame.Mi3netResult
#' @export
as.matrix.Mi3netResult <- function(x, ...) {
    if (!is(x, "GeneNetwork")) {
        x <- network(x, ...)
    }
    weights <- array(0, dim(x$strengths), dimnames(x$strengths))
    ends <- cbind(x$source, x$target)
    weights[ends] <- x$weight
    if (!x$directed) {
        weights[ends[, 2:1, drop = FALSE]] <- x$weight
    }
    weights
}

# Generics of packages that we do not depend on. Each gets a method that hands
# it the main table.
.tableGenerics <- list(
    ggplot2 = "fortify",
    dplyr = c(
        "arrange", "count", "distinct", "filter", "group_by", "inner_join",
        "left_join", "mutate", "pull", "rename", "select", "slice",
        "slice_head", "slice_max", "slice_min", "summarise"
    )
)

.registerTableMethods <- function(package, ...) {
    home <- asNamespace(package)
    lapply(.tableGenerics[[package]], function(name) {
        method <- function(.data, ...) home[[name]](as.data.frame(.data), ...)
        registerS3method(name, "Mi3netResult", method, envir = home)
    })
}
