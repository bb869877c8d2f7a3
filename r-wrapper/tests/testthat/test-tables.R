test_that("a result behaves as its main table", {
    for (result in list(models, net)) {
        table <- as.data.frame(result)
        expect_identical(dim(result), dim(table))
        expect_identical(colnames(result), names(table))
        expect_identical(head(result, 3), head(table, 3))
        expect_identical(tail(result, 2), tail(table, 2))
        expect_identical(result[2:3, ], table[2:3, ])
        expect_identical(result[, "target"], table$target)
        expect_identical(result["target"], table["target"])
        expect_identical(result$target, table$target)
    }
    strong <- function(least) subset(net, weight > least, c(source, weight))
    expect_identical(strong(0.3), net$edges[net$weight > 0.3, c(1, 3)])
    expect_identical(with(net, sum(sign)), sum(net$edges$sign))
    expect_match(summary(models)[, 1], "u5 *: ?5", all = FALSE)
})

test_that("as.matrix holds the edges and nothing else", {
    for (one in list(net, network(models))) {
        weights <- as.matrix(one)
        expect_identical(weights[cbind(one$source, one$target)], one$weight)
        expect_identical(sum(weights > 0), nrow(one) * (2L - one$directed))
    }
    expect_identical(as.matrix(models), as.matrix(network(models)))
})

test_that("ggplot2 and dplyr take a result", {
    picture <- ggplot2::ggplot(net, ggplot2::aes(weight))
    expect_identical(picture$data, net$edges)
    least <- 0.3
    expect_identical(
        dplyr::filter(net, weight > least),
        dplyr::filter(net$edges, weight > least)
    )
    expect_identical(dplyr::count(models, target)$n, rep(5L, 9))
    expect_identical(dplyr::mutate(net, x = -weight)$x, -net$weight)
})

test_that("asIgraph takes a filtered table, and chooses edges", {
    ends <- function(graph) igraph::as_data_frame(graph)[c("to", "weight")]
    graph <- asIgraph(subset(net, weight > 0.3))
    expect_false(igraph::is_directed(graph))
    expect_identical(igraph::E(graph)$weight, net$weight[net$weight > 0.3])
    ranked <- rankEdges(genes, regulators = c("x1", "x2", "x3"))
    graph <- asIgraph(ranked[1:4, ])
    expect_true(igraph::is_directed(graph))
    expect_identical(ends(graph)$to, ranked$target[1:4])
    expect_identical(ends(asIgraph(ranked, topEdges = 4)), ends(graph))
    expect_equal(igraph::ecount(asIgraph(ranked, perSource = 2)), 6)
    expect_identical(
        ends(asIgraph(models, alpha = 1)),
        ends(asIgraph(network(models, alpha = 1)))
    )
    expect_equal(igraph::ecount(asIgraph(net[0, ])), 0)
})

test_that("a picture takes a title, as plain text", {
    path <- plot(net, main = "$5 & $6", file = tempfile(fileext = ".svg"))
    expect_match(readLines(path), ">$5 &amp; $6<", fixed = TRUE, all = FALSE)
})

test_that("a result of a class that R does not know works as a table", {
    fields <- list(size = 2, rows = data.frame(a = 1:3))
    result <- .result(c("New", "Result", "object"), "New: 3 rows", fields)
    expect_output(show(result), "New: 3 rows")
    expect_identical(result[result$a > 1, ], 2:3)
})
