.onLoad <- function(libname, pkgname) {
    for (package in names(.tableGenerics)) {
        .whenLoaded(package, .registerTableMethods)
    }
    if (!missing(pkgname)) { # a Python that hosts R has all that it needs
        .whenLoaded("reticulate", .declareNeeds)
    }
}

# Runs `action(package)` once that package is loaded, without loading it.
.whenLoaded <- function(package, action) {
    if (isNamespaceLoaded(package)) {
        action(package)
    }
    setHook(packageEvent(package, "onLoad"), action)
}
