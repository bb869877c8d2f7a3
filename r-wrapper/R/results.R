#' Cofactors, and the network of pair models
#'
#' `cofactors` counts how often each regulator other than `given` is chosen.
#' With `given` and permutations, `expected` is the mean count when `given` is
#' shuffled. `weight` sums what the regulator adds to `given` over the targets
#' whose best partner it is, and `p_value` and `q_value` test whether that is
#' higher than `expected_weight`.
#' `network` assembles each target's best model into a directed network.
#' `modelEdges` lists both edges of every model, whether they pass or not.
#'
#' @param models The result of [searchPairs()].
#' @eval .optionDocs("PairModels.network")
#' @return `network` gives a [GeneNetwork-class], and the others a data frame.
#' @examples
#' models <- searchPairs(nineGenes(100)$data, given = "x1", preset = "paper")
#' cofactors(models)
#' network(models)
#' @export
cofactors <- function(models) .python(".cofactors", .expect(models))

#' @rdname cofactors
#' @export
network <- function(models, alpha = NULL, acyclic = NULL) {
    .python(".network", .expect(models), options = .arguments("models"))
}

#' @rdname cofactors
#' @export
modelEdges <- function(models) .python(".edges", .expect(models))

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
    .python(".removed", .direct(net), options = .arguments("net"))
}

#' @rdname removedEdges
#' @export
explainPair <- function(net, first, second) {
    .presented(.python(".explain", .direct(net), options = .arguments("net")))
}

.direct <- function(net) {
    if (!"explanations" %in% names(.expect(net, "GeneNetwork"))) {
        .inputError("This needs the result of cmi2ni, not of ", net$method, ".")
    }
    net
}

.expect <- function(x, class = "PairModels") {
    if (!is(x, class)) {
        .inputError(
            "This needs a ", class, " object, not a ", class(x)[1], ".",
            if (is(x, "PairModels")) " Assemble the models with network()."
        )
    }
    x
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
        "evaluate", .asTable(net), .asTable(truth),
        options = .arguments(c("net", "truth"))
    )
}

# Graphs and named matrices as data frames, also within a list of networks.
.asTable <- function(x) {
    if (inherits(x, "igraph")) {
        edges <- igraph::as_data_frame(x)
        if (!igraph::is_directed(x)) {
            edges$oriented <- logical(nrow(edges))
        }
        edges
    } else if (is(x, "Matrix") || (is.matrix(x) && !is.character(x))) {
        if (is.null(rownames(x))) x else as.data.frame(unclass(as.matrix(x)))
    } else if (identical(class(x), "list")) {
        lapply(x, .asTable)
    } else {
        x
    }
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
#' @eval .optionDocs("api.results:export")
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
loadResult <- function(path) .python("load", path)

#' @rdname saveResult
#' @export
exportResult <- function(result, path, format = NULL, topEdges = NULL,
                         perSource = NULL, group = NULL, alpha = NULL,
                         acyclic = NULL) {
    options <- .arguments(c("result", "path"))
    .python("api.results:export", result, path, options = options)
    invisible(path)
}

#' @rdname saveResult
#' @export
stackGroups <- function(result) .python("results.base:stack", .expect(result, "list"))

#' Edges as decoupleR and pySCENIC take them
#'
#' @param result A result, or the list of results that `groupby` gives.
#' @eval .optionDocs("api.results:to_decoupler")
#' @return A data frame: of `source`, `target` and a signed `weight` for
#'   decoupleR, and of `TF`, `target` and `importance` for pySCENIC.
#' @examples
#' net <- rankEdges(nineGenes()$data, regulators = c("x1", "x2", "x3"))
#' toDecoupler(net, perSource = 2)
#' @export
toDecoupler <- function(result, topEdges = NULL, perSource = NULL, group = NULL,
                        alpha = NULL, acyclic = NULL) {
    options <- .arguments("result")
    .python("api.results:to_decoupler", result, options = options)
}

#' @rdname toDecoupler
#' @export
toPyscenic <- function(result, topEdges = NULL, perSource = NULL, group = NULL,
                       alpha = NULL, acyclic = NULL) {
    options <- .arguments("result")
    .python("api.results:to_pyscenic", result, options = options)
}

#' A network for igraph or for a SingleCellExperiment
#'
#' `asIgraph` makes a graph that also holds the genes without edges.
#' `asRowPairs` makes the value for `rowPair(x, name) <-`, in which an
#' undirected edge stands in both directions.
#'
#' @param net A [GeneNetwork-class].
#' @param x The object whose rows are the genes.
#' @param geneSymbols The column of `rowData(x)` that names the genes, if the
#'   network does not use the row names.
#' @return An `igraph` graph, or a `SelfHits` object. Both carry all columns of
#'   the network's edges.
#' @examples
#' genes <- nineGenes()$data
#' net <- cmi2ni(genes)
#' asIgraph(net)
#' sce <- SingleCellExperiment::SingleCellExperiment(list(logcounts = genes))
#' SingleCellExperiment::rowPair(sce, "cmi2ni") <- asRowPairs(net, sce)
#' SingleCellExperiment::rowPairs(sce)
#' @export
asIgraph <- function(net) {
    .need("igraph")
    edges <- .expect(net, "GeneNetwork")$edges
    genes <- unique(unlist(dimnames(net$strengths), use.names = FALSE))
    graph <- igraph::make_empty_graph(length(genes), net$directed)
    graph <- igraph::set_vertex_attr(graph, "name", value = genes)
    ends <- rbind(match(edges$source, genes), match(edges$target, genes))
    igraph::add_edges(graph, ends, attr = as.list(.edgeData(edges)))
}

#' @rdname asIgraph
#' @export
asRowPairs <- function(net, x, geneSymbols = NULL) {
    .need("SummarizedExperiment")
    edges <- .expect(net, "GeneNetwork")$edges
    genes <- rownames(x)
    if (!is.null(geneSymbols)) {
        genes <- as.character(SummarizedExperiment::rowData(x)[[geneSymbols]])
    }
    used <- unique(c(edges$source, edges$target))
    unclear <- setdiff(used, setdiff(genes, genes[duplicated(genes)]))
    if (length(unclear)) {
        .inputError(
            "These genes do not name exactly one row of x: ",
            .quoted(utils::head(unclear)), ". Set geneSymbols to the column ",
            "that the network was made with, or subset x."
        )
    }
    from <- match(edges$source, genes)
    to <- match(edges$target, genes)
    rows <- seq_len(nrow(edges))
    if (!net$directed) {
        from <- c(from, to)
        to <- c(to, from[rows])
        rows <- c(rows, rows)
    }
    hits <- S4Vectors::SelfHits(from, to, nnode = nrow(x))
    S4Vectors::mcols(hits) <- S4Vectors::DataFrame(
        .edgeData(edges)[rows, , drop = FALSE],
        row.names = NULL
    )
    hits
}

.edgeData <- function(edges) edges[setdiff(names(edges), c("source", "target"))]
