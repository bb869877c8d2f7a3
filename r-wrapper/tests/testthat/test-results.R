test_that("results are plain data that return to Python", {
    path <- tempfile(fileext = ".rds")
    saveRDS(models, path)
    expect_identical(network(readRDS(path)), network(models))
    expect_output(show(models), "45 models of 9 targets")
    expect_identical(as.data.frame(models), models$table)
    expect_identical(sum(cofactors(models)$count), 2L * nrow(models$table))
    expect_identical(nrow(modelEdges(models)), 2L * nrow(models$table))
    expect_identical(net$params$schedule, "stable")
    expectRefusal(net$edge, "No part 'edge'")
    expectRefusal(cofactors(net), "needs a PairModels")
})

test_that("the table's scores are those of the score functions", {
    best <- searchPairs(genes, targets = "u5", preset = "paper")$table[1, ]
    t <- genes["u5", ]
    both <- genes[c(best$regulator_1, best$regulator_2), ]
    expect_equal(mi3(t, both[1, ], both[2, ]), best$score)
    expect_equal(mutualInformation(t, both), best$correlative)
    expect_equal(cmi2(t, both[1, ]), -log(1 - cor(t, both[1, ])^2) / 2)
})

test_that("strata, support, estimates and checkpoints work", {
    search <- function(...) {
        searchPairs(experiment, given = "x1", layer = "values", ...)
    }
    folder <- tempfile()
    first <- search(strata = "batch", subsamples = 3, donor = "donor")
    expect_identical(first$params$strata, "batch")
    expect_true(all(c("expected", "support") %in% names(cofactors(first))))
    expect_gt(search(dryRun = TRUE)$memoryBytes, 0)
    expect_identical(search(checkpoint = folder), search(checkpoint = folder))
    expectRefusal(search(checkpoint = folder, top = 1), "checkpoint")
})

test_that("an empty network keeps its shape", {
    empty <- suppressWarnings(cmi2ni(genes, threshold = 50))
    expect_identical(empty$edges, net$edges[0, ])
    expect_identical(igraph::vcount(asIgraph(empty)) + 0, 9)
    expect_identical(evaluate(empty, simulation$truth)[["tp"]], 0)
    expect_length(asRowPairs(empty, experiment), 0)
})

test_that("removed pairs are explained", {
    removed <- removedEdges(net)[1, ]
    fate <- explainPair(net, removed$source, removed$target)
    expect_false(fate$kept)
    expect_identical(fate$given[1], removed$given_1)
})

test_that("networks convert to igraph and to rowPairs", {
    graph <- asIgraph(net)
    expect_false(igraph::is_directed(graph))
    weights <- igraph::as_adjacency_matrix(graph, attr = "weight")
    ends <- cbind(net$edges$source, net$edges$target)
    expect_identical(as.matrix(weights)[ends], net$edges$weight)

    for (one in list(net, network(models, alpha = 1))) {
        pairs <- asRowPairs(one, experiment)
        SingleCellExperiment::rowPair(experiment, "net") <- pairs
        stored <- as.matrix(SingleCellExperiment::rowPair(
            experiment, "net",
            asSparse = TRUE
        ))
        dimnames(stored) <- list(rownames(genes), rownames(genes))
        ends <- cbind(one$edges$source, one$edges$target)
        expect_identical(stored[ends], one$edges$weight)
        expect_identical(isSymmetric(stored), !one$directed)
    }
    expectRefusal(asRowPairs(net, experiment, "symbol"), "exactly one row")
})

test_that("graphs and matrices are evaluated as their edges are", {
    truth <- simulation$truth
    ranked <- rankEdges(genes)
    expected <- evaluate(ranked, truth)
    graph <- igraph::graph_from_data_frame(truth)
    expect_identical(evaluate(ranked, graph), expected)
    adjacency <- igraph::as_adjacency_matrix(graph)
    expect_identical(evaluate(ranked, adjacency), expected)
    weights <- as.matrix(ranked$strengths)
    untested <- ranked[c("source", "target", "weight")] # a matrix has no q-values
    expect_identical(evaluate(weights, truth), evaluate(untested, truth))
    counts <- evaluate(net, truth)[1:4]
    expect_identical(evaluate(asIgraph(net), truth)[1:4], counts)
    file <- tempfile(fileext = ".png")
    expect_true(file.exists(plotRoc(list(other = weights), graph, file = file)))
})

test_that("results are evaluated and exported", {
    pairs <- function(x) {
        paste(pmin(x$source, x$target), pmax(x$source, x$target))
    }
    expect_equal(
        evaluate(net, simulation$truth)[["tp"]],
        sum(pairs(net$edges) %in% pairs(simulation$truth))
    )
    path <- exportResult(net, tempfile(fileext = ".tsv"))
    expect_equal(utils::read.delim(path)$weight, net$edges$weight)
    ranked <- rankEdges(genes, regulators = c("x1", "x2", "x3"))
    expect_identical(nrow(toDecoupler(ranked, perSource = 2)), 6L)
    expect_named(toPyscenic(ranked), c("TF", "target", "importance"))
})

test_that("crossValidate finds a function's conventions", {
    theirs <- function(t, r1, r2) mi3(t, r1, r2, transform = "rank") * log(2)
    report <- crossValidate(genes, theirs, nModels = 5)
    expect_identical(
        report$best[c("transform", "unit", "agrees")],
        list(transform = "rank", unit = "nats", agrees = TRUE)
    )
    expect_false(report$paper$agrees)
})

test_that("every picture is drawn on the device, or to a file", {
    path <- tempfile(fileext = ".pdf")
    grDevices::pdf(path, compress = FALSE)
    plot(net, truth = simulation$truth)
    plotModel(searchPairs(experiment, layer = "values"), experiment)
    plotInformation(list(one = models, two = models))
    plotCofactors(models, top = 3)
    plotCofactorNetwork(models)
    plotRoc(net, simulation$truth)
    plotPrecisionRecall(list(net, models), simulation$truth)
    grDevices::dev.off()
    lines <- readLines(path, warn = FALSE, skipNul = TRUE)
    expect_length(grep("^/Im[0-9]+ Do", lines, useBytes = TRUE), 7)
    path <- plot(models, file = tempfile(fileext = ".svg"))
    expect_match(readLines(path), ">u5<", all = FALSE)
    expectRefusal(plot(net, file = path, width = 1000), "from 1 to 60 inches")
})

test_that("regulons come as a table and as VIPER takes them", {
    ranked <- rankEdges(genes, regulators = c("x1", "x2", "x3"))
    expect_message(table <- regulons(ranked, perSource = 2), "regulons have")
    sets <- suppressMessages(toViper(ranked, perSource = 2))
    expect_s3_class(sets, "regulon")
    expect_named(sets, c("x1", "x2", "x3"))
    own <- table[table$source == "x3", ]
    signs <- stats::setNames(sign(own$weight), own$target)
    expect_identical(sets$x3$tfmode, signs)
    expect_identical(sets$x3$likelihood, abs(own$weight / own$weight[1]))
    expect_identical(sets$x3$tfmode[["u3"]], -1)
    path <- suppressMessages(exportResult(ranked, tempfile(fileext = ".gmt")))
    expect_true("u3" %in% readGenes(path, geneSet = "x3"))
    expect_true(all(c("MYC", "TP53") %in% transcriptionFactors()))
})

test_that("conditions are compared, and the changes summed up and kept", {
    genes <- nineGenes()$data
    arm <- rep(c("a", "b"), each = 175)
    genes["u1", arm == "b"] <- -genes["u1", arm == "b"]
    changes <- suppressMessages(compareEdges(genes, arm, c("x1", "x2", "x3")))
    expect_s4_class(changes, "EdgeComparison")
    expect_identical(changes$conditions, c("a", "b"))
    expect_identical(unlist(changes[1, 1:2]), c(source = "x1", target = "u1"))
    expect_identical(summary(changes)$changed, c(1L, 0L, 0L))
    expect_identical(sum(summary(changes, alpha = 1)$changed), nrow(changes))
    expect_identical(network(changes)$sign, -1L)
    expect_identical(igraph::V(asIgraph(changes))$name, c("x1", "u1"))
    expect_identical(igraph::V(asIgraph(changes[1, ]))$name, c("x1", "u1"))
    expect_identical(loadResult(saveResult(changes, tempfile(fileext = ".mi3net"))), changes)
    expect_match(readLines(plot(changes, file = tempfile(fileext = ".svg"))), "u1", all = FALSE)
    reversed <- suppressMessages(compareEdges(genes, factor(arm, c("b", "a"))))
    expect_identical(reversed$conditions, c("b", "a"))
})
