"""Empty: frameworks import this name to detect CuPy."""
