"""NumPy's functions that are short spellings of the library's own, a topic to each module."""
