"""Linear algebra on the matrices in the last two axes. Any axes before those are a batch.

Integers are solved as float64. A matrix that holds NaN or infinity, or is singular or indefinite where
that matters, raises LinAlgError, which names its index in the batch.

>>> import ndium
>>> a = ndium.asarray([[4.0, 2.0], [2.0, 5.0]])
>>> solve(a, ndium.asarray([8.0, 12.0]))
Array([1., 2.])
>>> cholesky(a)
Array([[2., 0.],
       [1., 2.]])
>>> eigh(ndium.asarray([[2.0, 1.0], [1.0, 2.0]])).eigenvalues
Array([1., 3.])
>>> svdvals(ndium.asarray([[0.0, 3.0], [4.0, 0.0]]))
Array([4., 3.])
>>> vector_norm(ndium.asarray([3.0, 4.0]))
float64(5.0)
"""

from ndium._core import LU, QR, Cholesky
from ndium._manipulation import matrix_transpose
from ndium.exceptions import LinAlgError
from ndium.linalg._factors import (
    EighResult as EighResult,
    EigResult as EigResult,
    PCAResult as PCAResult,
    QRResult as QRResult,
    SVDResult as SVDResult,
    cholesky,
    eig,
    eigh,
    eigvals,
    eigvalsh,
    lu,
    pca,
    qr,
    svd,
    svdvals,
)
from ndium.linalg._norms import cond, matrix_norm, norm, vector_norm
from ndium.linalg._products import (
    cross,
    diagonal,
    expm,
    matmul,
    matrix_power,
    multi_dot,
    outer,
    sqrtm,
    tensordot,
    trace,
    vecdot,
)
from ndium.linalg._solvers import (
    SlogdetResult as SlogdetResult,
    det,
    inv,
    lstsq,
    matrix_rank,
    pinv,
    slogdet,
    solve,
    solve_triangular,
    tensorinv,
    tensorsolve,
)

__all__ = [
    "LU",
    "QR",
    "Cholesky",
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
    "expm",
    "inv",
    "lstsq",
    "lu",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pca",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_triangular",
    "sqrtm",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
]
