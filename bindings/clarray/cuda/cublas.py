"""Empty: frameworks import this name to detect CuPy. Matrix products go through CLBlast."""
