"""R's values as Python's and back, and the R session that rpy2 hosts. It knows no public function."""
