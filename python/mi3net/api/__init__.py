"""The public functions. They turn paths and R objects into data, once, and hand over to a method."""
