#' Cofactors, and the network of pair models
#'
#' `cofactors` counts how often each regulator other than `given` is chosen.
#' With `given`, `p_value` and `q_value` test whether the regulator interacts
#' with it, `targets` lists where, and `effect` is +1 if it strengthens `given`
#' there and -1 if it weakens it. `weight` sums what it adds to `given` over the
#' targets whose best partner it is. `expected` and `expected_weight` are the
#' count and weight that it has without `given`.
#'
#' `network` assembles each target's best model into a directed network. Of a
#' comparison, it keeps the edges whose q-value is at most `alpha`.
#' `modelEdges` lists both edges of every model, whether they pass or not.
#'
#' @param models The result of [searchPairs()]; for `network`, also that of
#'   [compareEdges()].
#' @eval .optionDocs("network")
#' @return `network` gives a [GeneNetwork-class], and the others a data frame.
#' @examples
#' models <- searchPairs(nineGenes(100)$data, given = "x1", preset = "paper")
#' cofactors(models)
#' network(models)
#' @export
cofactors <- function(models) {
    .python("cofactors", .expect(models, "PairModels"))
}

#' @rdname cofactors
#' @export
network <- function(models, alpha = NULL, acyclic = NULL) {
    options <- .arguments("models")
    if (is(models, "EdgeComparison")) {
        return(.python("changed_network", models, options = options))
    }
    .python("network", .expect(models, "PairModels"), options = options)
}

#' @rdname cofactors
#' @export
modelEdges <- function(models) .python("edges", .expect(models, "PairModels"))

#' What became of the pairs that CMI2NI removed
#'
#' `removedEdges` lists the associations that other genes explained, and
#' `explainPair` gives the fate of one pair.
#'
#' @param net The result of [cmi2ni()].
#' @param genes Only the pairs that touch these genes; all if `NULL`.
#' @param first,second The two genes of a pair.
#' @return `removedEdges` gives a data frame of `source`, `target`, `order`,
#'   `strength` and the explaining genes. `explainPair` gives a list of `kept`,
#'   `strength`, the `order` that removed the pair, and `given` which genes.
#' @examples
#' net <- cmi2ni(nineGenes()$data)
#' head(removedEdges(net))
#' explainPair(net, "x1", "u6")
#' @export
removedEdges <- function(net, genes = NULL) {
    .python("removed", .direct(net), options = .arguments("net"))
}

#' @rdname removedEdges
#' @export
explainPair <- function(net, first, second) {
    .presented(.python("explain", .direct(net), options = .arguments("net")))
}

.direct <- function(net) {
    if (!"explanations" %in% names(.expect(net, "GeneNetwork"))) {
        .inputError("This needs the result of cmi2ni, not of ", net$method, ".")
    }
    net
}

#' Compare a network with a reference
#'
#' Counts and their ratios come from the network's edges; `auroc`, `aupr` and
#' `early_precision` come from the strengths of all pairs.
#'
#' @param net,truth A result, a data frame of edges (`source`, `target`), a
#'   named matrix of regulators by targets, or a file that holds one of them;
#'   or an igraph graph.
#' @eval .optionDocs("evaluate")
#' @return A named numeric vector.
#' @examples
#' simulation <- nineGenes()
#' evaluate(cmi2ni(simulation$data), simulation$truth)
#' @export
evaluate <- function(net, truth, directed = NULL, scope = NULL,
                     countTwice = NULL, group = NULL, alpha = NULL,
                     acyclic = NULL, netColumns = NULL, truthColumns = NULL) {
    .python(
        "evaluate", .asNetwork(net), .asNetwork(truth),
        options = .arguments(c("net", "truth"))
    )
}

#' Save, load and export results
#'
#' `saveResult` writes a whole result to a file that Python and the command
#' line read too, and `loadResult` reads one. `exportResult` writes the table or
#' graph that another tool reads. `stackGroups` joins the tables of results by
#' group.
#'
#' @param result A result, or the list of results that `groupby` gives.
#' @param path The file. That of a whole result ends in `.mi3net`.
#' @eval .optionDocs("export")
#' @return `loadResult` gives a result or a list of them, `stackGroups` a data
#'   frame with a first column `group`, and the others `path`, invisibly.
#' @examples
#' net <- cmi2ni(nineGenes()$data)
#' path <- saveResult(net, tempfile(fileext = ".mi3net"))
#' loadResult(path)
#' readLines(exportResult(net, tempfile(fileext = ".sif")))
#' @export
saveResult <- function(result, path) exportResult(result, path, "mi3net")

#' @rdname saveResult
#' @export
loadResult <- function(path) .python("load", .path(path))

#' @rdname saveResult
#' @export
exportResult <- function(result, path, format = NULL, topEdges = NULL,
                         perSource = NULL, group = NULL, alpha = NULL,
                         acyclic = NULL) {
    options <- .arguments(c("result", "path"))
    .python("export", .asNetwork(result), .path(path), options = options)
    invisible(path)
}

#' @rdname saveResult
#' @export
stackGroups <- function(result) .python("stack", .expect(result, "list"))
