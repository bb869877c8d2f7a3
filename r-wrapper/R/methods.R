# What every method does in R: turn the data and the options into forms that
# Python takes, and show the progress. `name` is the method's name in Python.
.method <- function(name, data, groupby, options) {
    source <- .asSource(data, options[["layer"]], options[["useRaw"]])
    options$groupby <- groupby
    named <- .withNames(name, source, options)
    options <- named$options

    report <- options[["progress"]]
    if (is.null(report) || isTRUE(report)) {
        meter <- .progressMeter()
        on.exit(meter$close())
        options$progress <- meter$update
    } else if (is.function(report)) {
        options$progress <- function(stage, share) {
            report(stage, share)
            NULL # whatever it returns stays in R
        }
    }
    if (is.null(options[["groupby"]])) {
        return(.python(name, named$source, options = options))
    }
    .python("by_group", named$source, options = c(options, method = name))
}
