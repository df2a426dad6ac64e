"""Cases that are small enough for Oclgrind. test_oclgrind.py runs them."""

import numpy
import pytest

import clarray
import convolution_reference
import layer_references
from clarray.cupyx.scipy import special
from fusion_mode import fusion
from reference import assert_same, check
from samples import needs_float64, whole_numbers


def flush_with_the_end(values):
    """Oclgrind sees only accesses beyond a buffer, and the pool rounds buffers up."""
    memory = numpy.zeros(max(512, 1 << (values.size - 1).bit_length()), values.dtype)
    memory[-values.size :] = values.ravel()
    return clarray.asarray(memory)[-values.size :].reshape(values.shape)


def check_flush(function, *operands):
    assert_same(function(clarray, *map(flush_with_the_end, operands)), function(numpy, *operands))


# Whole vectors that fill a buffer, and ragged rows. The last two take a second pass to reduce.
SHAPES = [(1, 1), (16, 32), (37, 19), (2, 17203), (2105, 2)]


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32"])
@pytest.mark.parametrize("shape", SHAPES[:4])
def test_maps(shape, dtype):
    values = whole_numbers(shape, dtype)
    check_flush(lambda xp, a: (a + a, a[::-1, ::-1] + a[0], a.T + 1), values)
    check(lambda xp, a: a + a, values)


@pytest.mark.parametrize("name", ["sum", "argmax"])
@pytest.mark.parametrize("shape", SHAPES)
def test_reductions(shape, name):
    values = whole_numbers(shape, "float32")
    for axis in (None, 0, 1):
        check_flush(lambda xp, a, axis=axis: getattr(a, name)(axis), values)
    check(lambda xp, a: getattr(a, name)(), values)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("shape", [(16, 32), (37, 19), (171, 3)])
def test_fused_kernels(shape, dtype):
    def work(xp, a):
        centred = a - a[:, :1]
        batch = [a[: n + 1] * n for n in range(3)]
        return centred.sum(0), centred, (a * a[0]).max(1), (a + a[0]) * 2, *batch

    with fusion("always"):
        check_flush(work, whole_numbers(shape, dtype))


def test_variance():
    values = whole_numbers((37, 19), "float32")
    for axis in (None, 0, 1):
        assert flush_with_the_end(values).var(axis).get() == pytest.approx(values.var(axis), 1e-5)


def test_integer_division_and_powers():
    values = whole_numbers(99, "int32")
    check_flush(lambda xp, a: (a // 4, a**3), values)


def test_divisors_neighbours_and_bessel():
    unsigned = whole_numbers(19, "uint32")  # Oclgrind lacks llvm.abs
    check_flush(lambda xp, a: (xp.gcd(a, 6), xp.lcm(a, 6)), unsigned)
    check_flush(lambda xp, a: xp.nextafter(a, 99), whole_numbers(19, "float16"))
    assert clarray.i0(flush_with_the_end(numpy.float32([0, 20]))).get() == pytest.approx(
        [1, 43558283]
    )


def test_methods_of_ufuncs():
    def work(xp, a, rows):
        folds = [xp.maximum.reduce(a), xp.maximum.accumulate(a), xp.subtract.accumulate(a)]
        folds.append(xp.add.reduceat(a, xp.asarray([3, 250, 1])))
        xp.minimum.at(a, rows, -3)
        xp.fmax.at(a, rows, -1)
        return *folds, a

    check_flush(work, whole_numbers((256, 2), "float32"), whole_numbers(70, "int64"))


@pytest.mark.parametrize("dtype", ["int8", "float32", "complex64"])
@pytest.mark.parametrize("count", [3, 6, 21])
def test_joins(count, dtype):
    def join(xp, a):
        parts = [(a, a[::-1, -2:], a[:, ::-3])[n % 3] for n in range(count)]
        return xp.concatenate(parts, 1), xp.stack([a[-1]] * count), xp.stack([a, a[::-1]], -1)

    check_flush(join, whole_numbers((9, 7), dtype))


def test_gather_and_scatter():
    def move(xp, a, rows):
        taken = a[rows]
        a[rows] = taken[::-1]
        return taken, a

    check_flush(move, whole_numbers((16, 32), "float32"), whole_numbers(70, "int64") + 6)


def test_coordinates_and_long_rows():
    def work(xp, a, rows):
        return a[rows], a[rows, rows], *xp.nonzero(a[-2:])

    check_flush(work, whole_numbers((16, 256), "float32"), whole_numbers(70, "int64") + 6)


def test_scatter_add():
    a = flush_with_the_end(numpy.zeros((4, 3), "float32"))
    a.scatter_add([3, 0, 3], 1)
    assert a[:, 2].tolist() == [1, 0, 0, 2]


def test_scatter_add_in_bins():
    size = 70_001
    a = flush_with_the_end(numpy.zeros(size, "float32"))
    a.scatter_add(numpy.arange(size - 1, 0, -4).repeat(2), 1)
    assert (a[-1].item(), a.sum().item()) == (2, size // 2)


def test_scatters_into_a_large_array():
    a = flush_with_the_end(numpy.zeros(1 << 15, "float32"))
    a[[-1, 5, -1]] = [1, 2, 3]
    a.scatter_add([5, 0, 5], 1)
    assert a[[0, 5, -1]].tolist() == [1, 4, 3]


@pytest.mark.parametrize("shape", [(1, 17203), (37, 19), (171, 3)])
def test_scans_and_masks(shape):
    values = whole_numbers(shape, "float32")
    check_flush(lambda xp, a: (a.cumsum(0), a.cumsum(1), a[a > 0]), values)


@pytest.mark.parametrize("shape", [(9, 7), (5, 101), (1, 4099)])
def test_sorts(shape):
    values = whole_numbers(shape, "int16")
    check_flush(lambda xp, a: (xp.sort(a), a.argsort(kind="stable")), values)
    check_flush(lambda xp, a: xp.partition(a, 5)[:, 5], values)


def test_searches_counts_and_padding():
    def work(xp, a):
        return xp.sort(a).searchsorted(a), xp.bincount(a), xp.median(a), xp.pad(a, 50, "reflect")

    check_flush(work, whole_numbers(37, "uint8"))


def test_members_bits_and_triangles():
    def work(xp, a, members):
        found = xp.isin(a, members), xp.isin(a, members[-3:]), xp.unpackbits(xp.packbits(a))
        return *found, a.byteswap(), *xp.tril_indices(16, 3, 9), *xp.triu_indices(9, -3, 16)

    check_flush(work, whole_numbers(37, "int32") ** 7, whole_numbers(300, "int32") ** 5)


def test_filtered_reductions():
    def work(xp, a):
        return xp.nanmean(a), xp.nanvar(a), xp.nanargmax(a), a.sum(where=a > 1)

    check_flush(work, numpy.array([1, numpy.nan, 3], "float32"))


def test_complex_keys():
    check_flush(lambda xp, a: (xp.sort(a).searchsorted(a),), whole_numbers(37, "complex64"))


def test_descending_sorts():
    values = whole_numbers((2, 301), "int8")
    ordered = clarray.sort(flush_with_the_end(values), descending=True)
    assert_same(ordered, numpy.sort(values)[:, ::-1])


def test_histograms_and_signals():
    def work(xp, a, edges):
        counts = xp.histogram(a, edges)[0], xp.histogram2d(a, a, edges)[0]
        return *counts, xp.convolve(a, edges), xp.interp(a, edges, edges)

    check_flush(work, whole_numbers(37, "float32"), numpy.array([-4, 0, 2, 6], "float32"))


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_recurrent_cells(cell):
    rnn = clarray.nn.Rnn(cell, 2, 4, bidirectional=True)
    weights = flush_with_the_end(whole_numbers(rnn.weight_count, "float32") / 16)
    x = flush_with_the_end(whole_numbers((4, 2), "float32"))
    y, *_, tape = rnn.forward_training(weights, x, [3, 1])
    assert_same(rnn.forward(weights, x, [3, 1])[0], y.get())
    gweights = tape.backward(flush_with_the_end(y.get()))[3].get()
    assert numpy.isfinite(gweights).all() and gweights.any()


def test_spatial_transformer():
    """The grid reaches a pixel beyond each side."""
    values = whole_numbers((1, 2, 3, 3), "float32")
    x, padded = flush_with_the_end(values), numpy.pad(values, [(0, 0), (0, 0), (1, 1), (1, 1)])
    grid = clarray.nn.affine_grid(2 * clarray.eye(2, 3, dtype="float32")[None], (5, 5))
    assert_same(clarray.nn.grid_sample(x, grid), padded)
    gx, ggrid = clarray.nn.grid_sample_gradient(x, grid, flush_with_the_end(padded))
    assert_same(gx, values)
    assert ggrid.get().any()


def test_bad_indices():
    a = flush_with_the_end(whole_numbers(512, "float32"))
    bad = clarray.asarray(numpy.arange(500, 600))
    for use in (lambda: a[bad], lambda: a.__setitem__(bad, 1)):
        with pytest.raises(IndexError):
            use()
            a.get()


def test_random_numbers():
    values = clarray.random.RandomState(0).rand(127, dtype="float32").get()
    assert len(set(values)) == 127
    rng = clarray.random.default_rng(0)
    lows = flush_with_the_end(numpy.arange(-5, 6))
    assert rng.integers(lows, lows + 1).tolist() == list(range(-5, 6))
    assert len(set(rng.random(dtype="f", out=clarray.empty(128, "f")[4:]).tolist())) == 124
    rows = rng.permuted(clarray.broadcast_to(lows, (3, 11)), axis=1).get()
    assert (numpy.sort(rows) == numpy.arange(-5, 6)).all()


def test_products():
    """Narrower ones would all go to the reduction. test_oclgrind.py runs the C++ grid too."""
    a, b = whole_numbers((9, 17), "float32"), whole_numbers((17, 11), "float32")
    check_flush(lambda xp, a, b: (a @ b, b.T @ a.T, a @ b[:, 0]), a, b)


@pytest.mark.parametrize(
    ("x_shape", "w_shape", "options"),
    [
        ((1, 2, 5, 7), (2, 1, 3, 3), {"pad": 1, "groups": 2}),
        ((2, 8, 15, 19), (8, 1, 3, 3), {"pad": 1, "groups": 8}),
        ((2, 16, 16, 32), (16, 1, 3, 3), {"stride": 2, "pad": 1, "groups": 16}),
        ((2, 16, 8, 8), (32, 16, 3, 3), {"stride": 2, "pad": 1}),
        ((1, 32, 16, 16), (32, 32, 3, 3), {"pad": 1}),
        ((1, 32, 17, 15), (32, 32, 3, 3), {"pad": 1}),
    ],
    ids=str,
)
def test_convolutions(x_shape, w_shape, options):
    """Some arrays fill their buffers. test_oclgrind.py forces each method in C++ too."""
    host = convolution_reference.draw(x_shape, w_shape, **options)
    x, w, gy = map(flush_with_the_end, host)
    gx, gw, y = map(flush_with_the_end, host)
    clarray.nn.convolution(x, w, out=y, **options)
    clarray.nn.convolution_transpose(gy, w, out=gx, **options)
    clarray.nn.convolution_filter_gradient(x, gy, w_shape[2:], out=gw, **options)
    for pair in zip((y, gx, gw), convolution_reference.reference(*host, **options), strict=True):
        layer_references.assert_close(*pair, tolerance=1e-4)


@pytest.mark.parametrize("planes", [1, 24])
@pytest.mark.parametrize("window", [(3, 2, 1), (2, 2, 0)])
def test_pooling(window, planes):
    """The larger images have unrolled loops."""
    x = whole_numbers((1, planes, 23, 20), "float32")
    windows = layer_references.Windows(x.shape, *window, True)
    gy = whole_numbers(windows.y_shape, "float32")
    expected = *windows.max(x, gy), *windows.average(x, gy, False)
    x, gy = flush_with_the_end(x), flush_with_the_end(gy)
    actual = (
        clarray.nn.max_pool(x, *window, True),
        clarray.nn.max_pool_gradient(x, gy, *window),
        clarray.nn.average_pool(x, *window, False, True),
        clarray.nn.average_pool_gradient(x.shape, gy, *window, False),
    )
    for pair in zip(actual, expected, strict=True):
        layer_references.assert_close(*pair)


def test_batch_norm_softmax_and_dropout():
    x, gy = (layer_references.normal((3, 5, 19), seed=seed) for seed in range(2))
    gamma, beta = layer_references.normal((2, 5))
    y, _, _, gx, _, _ = layer_references.batch_norm(x, gamma, beta, gy, (0, 2), 2e-5)
    log_softmax = layer_references.log_softmax(x, 2)
    x, gy, *parameters = map(flush_with_the_end, (x, gy, gamma, beta, gamma, beta))
    result, *statistics = clarray.nn.batch_norm(x, *parameters)
    gradient, _, _ = clarray.nn.batch_norm_gradient(x, parameters[0], gy, *statistics)
    for pair in ((result, y), (gradient, gx), (clarray.nn.log_softmax(x), log_softmax)):
        layer_references.assert_close(*pair)
    assert set((clarray.nn.dropout(x, 0.5, 0) / x).get().ravel()) == {0, 2}


def test_labels():
    labels = flush_with_the_end(numpy.arange(19, dtype="int32"))
    assert clarray.nn.checked_labels(labels, 19).tolist() == list(range(19))


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_float_atomics(dtype):
    add = clarray.ElementwiseKernel("", "raw T y", "atomicAdd(&y[i % 3], 1)")
    assert add(flush_with_the_end(numpy.zeros(3, dtype)), size=2100).tolist() == [700] * 3


@needs_float64
def test_wide_atomics():
    code = "atomicAdd(&y[0], 1); atomicMax(&y[1], i)"
    kernel = clarray.ElementwiseKernel("", "raw int64 y", code)
    assert kernel(flush_with_the_end(numpy.zeros(2, "int64")), size=2100).tolist() == [2100, 2099]


def test_casts_of_float64():
    check_flush(lambda xp, a: a.astype("float32").astype("float64"), whole_numbers(99, "float64"))


def test_complex_numbers():
    z = whole_numbers((5, 7), "complex64")
    check_flush(lambda xp, z: (z * z).sum(0), z)


@pytest.mark.parametrize("length", [6, 7, 40])
def test_fourier_transforms(length):
    """The longest has a plan."""
    x = whole_numbers((3, length), "float32")
    spectrum = clarray.fft.rfft(flush_with_the_end(x))
    numpy.testing.assert_allclose(spectrum.get(), numpy.fft.rfft(x), atol=1e-4)
    numpy.testing.assert_allclose(clarray.fft.irfft(spectrum, length).get(), x, atol=1e-5)


@pytest.mark.parametrize("shape", [(3, 5, 5), (1, 67, 67)])
def test_triangular_factors(shape):
    a = whole_numbers(shape, "float32")
    definite = a @ a.mT + 99 * numpy.eye(shape[-1], dtype="float32")
    corner = a[:, :5, :5]
    determinants = [("det", corner), ("det", corner + 1j * corner.mT)]
    for name, matrices in (("inv", a), ("cholesky", definite), *determinants):
        result = getattr(clarray.linalg, name)(flush_with_the_end(matrices))
        expected = getattr(numpy.linalg, name)(matrices)
        numpy.testing.assert_allclose(result.get(), expected, atol=1e-3 * abs(expected).max())


def test_spectra():
    a = whole_numbers((3, 5, 7), "float32")
    for name, matrices in (
        ("eigh", a[..., :5]),
        ("svd", a),
        ("svd", a + 1j * a[::-1]),
        ("qr", a),
        ("qr", whole_numbers((75, 3), "float32")),
        ("qr", whole_numbers((2049, 2), "float32")),
        ("eigh", numpy.eye(33, k=-9, dtype="float32")),
        ("svd", numpy.eye(17, k=-9, dtype="complex64") * (3 + 4j)),
    ):
        result = getattr(clarray.linalg, name)(flush_with_the_end(matrices))[-2]
        expected = getattr(numpy.linalg, name)(matrices)[-2]
        numpy.testing.assert_allclose(result.get(), expected, atol=1e-4)


def test_distributions_and_special_functions():
    state, x = clarray.random.RandomState(0), flush_with_the_end(numpy.float32([1, 2, 30]))
    assert state.negative_binomial(x, 0.5).min() >= 0
    assert sorted(state.permutation(70).tolist()) == list(range(70))
    assert float(special.gamma(x + 3)[0]) == 6
    assert float(special.erfinv(x / 2)[0]) == pytest.approx(0.47693628)
    assert float(special.ndtri(x / 1e6)[0]) == pytest.approx(-4.7534243)
    assert float(special.zeta(2, x)[0]) == pytest.approx(numpy.pi**2 / 6)
    assert float(special.log_ndtr(x - 1)[0]) == pytest.approx(-numpy.log(2))
