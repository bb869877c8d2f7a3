"""Files to data, and tables and arrays to files."""
