"""Type stubs of the compiled functions, which `make describe` writes."""
