# Each file holds results that a released version saved with saveRDS, and under
# `expected` what that version derived from them. Never write one again.
for (file in dir(test_path("stored"), full.names = TRUE)) {
    stored <- readRDS(file)
    expected <- stored$expected

    test_that(paste("results of", basename(file), "give what they gave"), {
        edges <- modelEdges(stored$models)
        expect_identical(edges[names(expected$edges)], expected$edges)
        expect_setequal(edges$sign, c(-1, 0, 1))
        signs <- unlist(stored$models[c("sign_1", "sign_2")], use.names = FALSE)
        expect_identical(signs, edges$sign)
        rebuilt <- network(stored$models, alpha = 1)
        expect_identical(rebuilt[colnames(stored$network)], stored$network$edges)
        counts <- cofactors(stored$given)
        expect_identical(counts[names(expected$cofactors)], expected$cofactors)
        expect_identical(removedEdges(stored$direct), expected$removed)
        signed <- toDecoupler(stored$ranked, perSource = 3)
        expect_identical(signed, expected$decoupler)
        measures <- evaluate(stored$direct, stored$truth)
        expect_equal(measures[names(expected$evaluation)], expected$evaluation)
        expect_named(stackGroups(stored$groups), c("group", colnames(stored$direct)))
        expect_output(show(stored$estimate), "GB of memory")
    })

    test_that(paste("results of", basename(file), "work as new ones do"), {
        for (result in stored[c("models", "direct", "ranked", "network")]) {
            expect_output(show(result), "target")
            again <- loadResult(saveResult(result, tempfile(fileext = ".mi3net")))
            expect_identical(again[colnames(result)], as.data.frame(result))
            expect_identical(again$params[names(result$params)], result$params)
            expect_gt(igraph::ecount(asIgraph(result)), 0)
            expect_gt(length(suppressMessages(toViper(result))), 0)
            expect_true(file.exists(exportResult(result, tempfile(fileext = ".xlsx"))))
        }
        if (!is.null(stored$changes)) { # since 0.2.0
            expect_setequal(summary(stored$changes)$regulator, c("x1", "x2"))
            expect_identical(nrow(network(stored$changes, alpha = 1)), 16L)
        }
        picture <- tempfile(fileext = ".png")
        expect_true(file.exists(plotModel(stored$models, stored$genes, file = picture)))
        expect_true(file.exists(plotCofactors(stored$given, file = picture)))
    })
}
