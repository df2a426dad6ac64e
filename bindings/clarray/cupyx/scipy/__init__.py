"""What CuPy keeps in `cupyx.scipy`."""
