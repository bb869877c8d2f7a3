#' Regulons, and edges as other tools take them
#'
#' `regulons` gives each regulator's strongest significant targets, with signed
#' weights. `toDecoupler` gives the same unless `topEdges` or `perSource` choose
#' the edges. `toViper` gives the regulons as the `viper` package takes them:
#' `tfmode` is each edge's sign, and `likelihood` its weight over the largest of
#' its regulator. `toPyscenic` gives pySCENIC's adjacencies.
#'
#' @param result A result, some rows of its table, or the list of results that
#'   `groupby` gives.
#' @eval .optionDocs("regulons")
#' @return `regulons` and `toDecoupler` give a data frame of `source`, `target`
#'   and a signed `weight`; for decoupleR, set its `.mor` to `"weight"`.
#'   `toViper` gives a list of class `regulon`, and `toPyscenic` a data frame of
#'   `TF`, `target` and `importance`.
#' @examples
#' net <- rankEdges(nineGenes()$data, regulators = c("x1", "x2", "x3"))
#' regulons(net, perSource = 2)
#' toViper(net)$x1
#' @export
regulons <- function(result, topEdges = NULL, perSource = NULL, group = NULL,
                     alpha = NULL, acyclic = NULL) {
    .python("regulons", .asNetwork(result), options = .arguments("result"))
}

#' @rdname regulons
#' @export
toDecoupler <- function(result, topEdges = NULL, perSource = NULL, group = NULL,
                        alpha = NULL, acyclic = NULL) {
    .python("to_decoupler", .asNetwork(result), options = .arguments("result"))
}

#' @rdname regulons
#' @export
toViper <- function(result, topEdges = NULL, perSource = NULL, group = NULL,
                    alpha = NULL, acyclic = NULL) {
    edges <- regulons(result, topEdges, perSource, group, alpha, acyclic)
    sources <- factor(edges$source, unique(edges$source))
    weights <- split(stats::setNames(edges$weight, edges$target), sources)
    sets <- lapply(weights, function(weight) {
        size <- unname(abs(weight))
        list(tfmode = sign(weight), likelihood = size / max(size))
    })
    structure(sets, class = "regulon")
}

#' @rdname regulons
#' @export
toPyscenic <- function(result, topEdges = NULL, perSource = NULL, group = NULL,
                       alpha = NULL, acyclic = NULL) {
    .python("to_pyscenic", .asNetwork(result), options = .arguments("result"))
}

#' A network for igraph or for a SingleCellExperiment
#'
#' `asIgraph` makes a graph. That of a whole network also holds the genes
#' without edges, and that of a table or of chosen edges does not.
#' `asRowPairs` makes the value for `rowPair(x, name) <-`, in which an
#' undirected edge stands in both directions.
#'
#' @param net A result, or some rows of its table. A table's edges are directed
#'   unless its column `oriented` is `FALSE` throughout, as [cmi2ni()] has it.
#' @eval .optionDocs("graph")
#' @param x The object whose rows are the genes.
#' @param geneSymbols The column of `rowData(x)` that names the genes, if the
#'   network does not use the row names.
#' @return An `igraph` graph, or a `SelfHits` object. Both carry all columns of
#'   the network's edges.
#' @examples
#' genes <- nineGenes()$data
#' net <- cmi2ni(genes)
#' asIgraph(net)
#' asIgraph(subset(net, weight > 0.3))
#' sce <- SingleCellExperiment::SingleCellExperiment(list(logcounts = genes))
#' SingleCellExperiment::rowPair(sce, "cmi2ni") <- asRowPairs(net, sce)
#' SingleCellExperiment::rowPairs(sce)
#' @export
asIgraph <- function(net, topEdges = NULL, perSource = NULL, group = NULL,
                     alpha = NULL, acyclic = NULL) {
    .need("igraph")
    net <- .chosenEdges(net, .arguments("net"))
    edges <- net$edges
    whole <- if (is(net, "GeneNetwork")) unlist(dimnames(net$strengths))
    genes <- unique(c(whole, edges$source, edges$target))
    graph <- igraph::make_empty_graph(length(genes), net$directed)
    graph <- igraph::set_vertex_attr(graph, "name", value = genes)
    ends <- rbind(match(edges$source, genes), match(edges$target, genes))
    igraph::add_edges(graph, ends, attr = as.list(.edgeData(edges)))
}

#' @rdname asIgraph
#' @export
asRowPairs <- function(net, x, geneSymbols = NULL) {
    .need("SummarizedExperiment")
    net <- .chosenEdges(net)
    edges <- net$edges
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

# Something with the parts `edges` and `directed`. A whole network is that.
.chosenEdges <- function(net, options = list()) {
    if (is(net, "GeneNetwork") && !length(unlist(options))) {
        return(net)
    }
    .python("graph", .asNetwork(net), options = options)
}

.edgeData <- function(edges) edges[setdiff(names(edges), c("source", "target"))]
