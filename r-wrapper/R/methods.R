.method <- function(name, data, groupby, options) {
    if (is.null(options[["progress"]]) || isTRUE(options[["progress"]])) {
        meter <- .progressMeter()
        on.exit(meter$close())
        options$progress <- meter$update
    } else if (is.function(options[["progress"]])) {
        report <- options[["progress"]]
        options$progress <- function(stage, share) {
            report(stage, share)
            NULL # whatever it returns stays in R
        }
    }
    source <- .asSource(data, options)
    if (is.null(groupby)) {
        return(.python(name, source, options = options))
    }
    .python("by_group", name, source, groupby, options = options)
}
