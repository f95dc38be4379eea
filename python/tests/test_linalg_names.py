"""`linalg` and `fft` with NumPy's arguments."""

import ndium as xp
import numpy as np
import pytest
from support import ours
from test_polynomials import assert_alike

draw = np.random.default_rng(0).normal
VALUES = {
    "m": draw(size=(4, 4)),
    "z": draw(size=(2, 3, 3)) + 1j * draw(size=(2, 3, 3)),
    "tall": draw(size=(6, 4)),
    "v": draw(size=4),
    "t": draw(size=(6, 2, 3)),
    "whole": np.array([[2, 1], [1, 3]]),
}


@pytest.mark.parametrize(
    "source",
    """
la.solve(a=m, b=v), la.inv(a=whole), la.det(a=z), la.slogdet(a=m), la.matrix_power(a=whole, n=-2)
la.tensorsolve(t, tall[:, 0]), la.tensorsolve(t, tall[:2, :3], (0,)), la.tensorinv(t, 1)
la.multi_dot([tall.T, tall, m, m[:, :1], v[None]]), la.multi_dot([v, m, m, v]), la.multi_dot((tall, v))
la.multi_dot([m, m, m], out=(out := m * 0)) is out, out
la.qr(tall, "r"), la.qr(tall, "complete"), la.qr(z, "raw"), la.qr(tall, mode="raw"), la.qr(tall.T, "raw")
la.svd(tall, False, False), la.svd(z, hermitian=True).S, la.svd(tall, False).U.shape
la.eigh(z, "U").eigenvalues, la.eigvalsh(whole, "l"), type(la.eigh(m)).__name__
la.pinv(tall, 0.5), la.pinv(z, None, True), la.pinv(z, [0.0, 0.5]), la.pinv(m, rtol=0.3)
la.matrix_rank(tall, 2), la.matrix_rank(z, [1, 2], True), la.matrix_rank(v), la.matrix_rank(A=m, rtol=0.5)
la.lstsq(tall, t[:, 0], rcond=None), la.lstsq(m, v)
la.norm(t), la.norm(m, "f"), la.norm(t, 1, (2, 0), True), la.norm(whole, axis=1), la.norm(v, 0), la.cond(m, 1)
la.trace(z, offset=1), la.tensordot(m, m, axes=1), la.vecdot(z, z, axis=1), la.matmul(m, v)
fft.fft(v, 6, 0, "ortho"), fft.irfft(z, None, 1, None), fft.hfft(a=v), fft.ihfft(m, 3), fft.ifft(whole)
fft.fft2(t), fft.ifft2(z, (4, 2)), fft.rfft2(t, axes=(0, 2)), fft.irfft2(z, (3, 5)), fft.rfftn(t, (2, -1), (0, 1))
fft.fft(v, out=(out := v * 0j)) is out, out, fft.fft2(z, out=z) is z, z
fft.fftshift(t, 0), fft.ifftshift(x=t, axes=(1, 2))
""".strip().splitlines(),
)
def test_the_result_is_numpy_s(source):
    results = [
        eval(source, {"la": module.linalg, "fft": module.fft} | {key: make(x) for key, x in VALUES.items()})
        for module, make in ((xp, ours), (np, np.array))
    ]
    assert_alike(*results)


def test_frequencies_take_their_spacing_by_position():
    assert_alike(
        [xp.fft.fftfreq(5, 0.1), xp.fft.rfftfreq(4, 2)], [np.fft.fftfreq(5, 0.1), np.fft.rfftfreq(4, 2)]
    )


@pytest.mark.parametrize(
    "source",
    [
        "inv(tall) ",
        "det(v)",
        "solve(tall, v)",
        "cholesky(tall)",
        "eig(tall)",
        "eigh(v)",
        "svd(v)",
        "qr(v)",
        "matrix_power(tall, 2)",
        "lstsq(tall, v)",
        "tensorsolve(tall, v)",
        "tensorinv(t)",
        "multi_dot([m, z, m])",
        "inv(m * 0)",
    ],
)
def test_a_refusal_is_a_linalg_error(source):
    for module, make in ((xp, ours), (np, np.array)):
        with pytest.raises(module.linalg.LinAlgError):
            eval(source.strip(), vars(module.linalg) | {key: make(x) for key, x in VALUES.items()})
