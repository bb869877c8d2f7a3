# What Python calls when it hosts R through rpy2 (python/mi3net/rlink).

# Calls a function. Returns its value and no text, or NULL and the error's text.
.attempt <- function(fun, arguments) {
    tryCatch(
        list(do.call(fun, arguments, quote = TRUE), character()),
        error = function(error) list(NULL, enc2utf8(conditionMessage(error)))
    )
}

# Where the package is not installed, Python sources its files into an
# environment. This does for that environment what loading would have done.
.asLoaded <- function(package) {
    for (method in ls(package, pattern = "[.]Mi3netResult$")) {
        generic <- sub(".Mi3netResult", "", method, fixed = TRUE)
        .S3method(generic, "Mi3netResult", package[[method]])
    }
    .onLoad()
    package
}

# Puts the functions on the search path. Of sourced files, as of the package,
# those are public whose names have no leading dot.
.attachTo <- function(package) {
    if (!"package:mi3net" %in% search() && !"mi3net" %in% search()) {
        if (isNamespace(package)) {
            attachNamespace(package)
        } else {
            do.call("attach", list(as.list(package), name = "mi3net"))
        }
    }
    NULL
}
