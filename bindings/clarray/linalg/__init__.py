"""Linear algebra, over the last two axes of stacks of matrices."""

from numpy.linalg import LinAlgError

from clarray._core import det, norm, svdvals, tensordot, vector_norm
from clarray._routines.manipulation import matrix_transpose
from clarray._routines.products import matmul, vecdot
from clarray.linalg._equations import inv, lstsq, pinv, solve, tensorinv, tensorsolve
from clarray.linalg._factors import cholesky, eig, eigh, eigvals, eigvalsh, qr, svd
from clarray.linalg._measures import cond, matrix_norm, matrix_rank, slogdet, trace
from clarray.linalg._products import cross, diagonal, matrix_power, multi_dot, outer

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
]
