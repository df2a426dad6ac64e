"""clarray.fft against NumPy's."""

import threading
from contextlib import nullcontext

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from clarray.cupyx.scipy import fft as scipy_fft
from fusion_mode import fusion
from layouts import LAYOUTS, Placed
from python_process import run_code
from reference import check, check_or_refuse, device_dtype
from samples import COMPLEX, DTYPES, counting, grid

LINES = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
NORMS = (None, "backward", "ortho", "forward")


@pytest.fixture(autouse=True)
def share_kernels(request):
    """Each mix of fused steps costs a compile, which only the exhaustive tests can afford."""
    with nullcontext() if request.node.get_closest_marker("exhaustive") else fusion("off"):
        yield


def noise(shape, name="fft", dtype="complex64"):
    """An input for the function of that name."""
    real, imaginary = numpy.random.default_rng(0).standard_normal((2, *shape))
    values = (real + 1j * imaginary).astype(dtype)
    return values.real.copy() if name.startswith(("rfft", "ihfft")) else values


def check_transform(name, values, layout="contiguous", **options):
    """Each element is within a few roundings of a typical one, and the input is unchanged."""
    placed = Placed(values, layout)
    function = getattr(numpy.fft, name)
    actual = getattr(clarray.fft, name)(placed.device, **options).get()
    exact = function(placed.host * numpy.longdouble(1), **options)
    assert actual.shape == exact.shape
    assert actual.dtype == device_dtype(function(placed.host, **options).dtype)
    typical = numpy.sqrt(numpy.mean(abs(exact) ** 2))
    bound = numpy.finfo(actual.dtype).eps * typical * (8 + 2 * numpy.log2(actual.size))
    assert abs(actual - exact).max() <= bound
    assert_array_equal(placed.read(), placed.host)


# Each long transform costs a compile, so the default run takes one complex plan and one real one.
USUAL_CASES = {("fft", 60), ("rfft", 120)}
LENGTHS = [17, 19, 32, 60, 120, 127, 131, 143, 243, 256, 257, 625, 1000, 1024, 2039, 2401, 4096]
LENGTHS += [4099, 5489, 7700, 8192, 13000, 32768, 65537, 100000, 2**20, 1000003]


@pytest.mark.parametrize(
    ("name", "length", "dtype"),
    grid(
        LINES[:4],
        LENGTHS,
        COMPLEX,
        default=lambda name, length, dtype: (name, length) in USUAL_CASES and dtype == "complex64",
    ),
)
def test_long_signals(name, length, dtype):
    check_transform(name, noise((3, length), name, dtype), n=length)


@pytest.mark.parametrize(
    ("name", "dtype"), grid(LINES, COMPLEX, default=lambda name, dtype: dtype == "complex64")
)
def test_short_signals_cut_padded_and_scaled(name, dtype):
    for length in (None, *range(1, 17)):
        check_transform(name, noise((3, 7), name, dtype), n=length, norm=NORMS[(length or 0) % 4])


def test_a_plan_that_is_strided_divides_and_needs_scratch_memory():
    check_transform("ifft", noise((4096, 2)), axis=0)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", LINES[:4])
@pytest.mark.parametrize(
    "shape", [(20, 6), (2, 131, 17), (300, 257), (5000, 3), (18, 8209), (4, 3000, 2)]
)
@pytest.mark.parametrize("axis", [0, 1])
def test_any_axis(name, shape, axis):
    check_transform(name, noise(shape, name), axis=axis, norm="ortho")


@pytest.mark.parametrize(
    ("name", "layout"),
    grid(LINES[:4], LAYOUTS, default=lambda name, layout: layout == "offset"),
)
def test_any_layout(name, layout):
    check_transform(name, noise((4, 6), name), layout)
    if name == "fft":
        check_transform(name, noise((3, 60), name), layout)


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
def test_several_axes(name):
    values = noise((3, 4, 6), name)
    check_transform(name + "2", values)
    check_transform(name + "n", values, norm="forward")
    check_transform(name + "n", values, s=(5, -1), axes=(2, 1))


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
@pytest.mark.parametrize("shape", [(512, 512), (25, 25, 25), (511, 514), (17, 18, 19, 20)])
def test_several_long_axes(name, shape):
    check_transform(name, noise(shape, name))


def test_lengths_alone_apply_to_the_last_axes():
    a = clarray.array(noise((3, 4, 6)))
    assert_array_equal(clarray.fft.fftn(a, (2, 3)).get(), clarray.fft.fft2(a, (2, 3)).get())


def test_float16_is_transformed_in_float32():
    for name in ("fft", "irfft"):
        check_transform(name, noise((3, 6)).real.astype("float16"))


def test_rows_do_not_affect_each_other():
    values = noise((3, 120), "rfft")
    clean = clarray.fft.rfft(clarray.array(values)).get()
    values[1, 5] = numpy.nan
    spoiled = clarray.fft.rfft(clarray.array(values)).get()
    assert_array_equal(spoiled[::2], clean[::2])
    assert numpy.isnan(spoiled[1]).all()


@pytest.mark.parametrize("name", [*LINES, "fft2", "ifftn", "rfftn", "irfft2"])
def test_result_dtypes_and_bad_arguments(name):
    if name not in LINES:
        cases = [(None, (1, 2)), ((2,), (1, 2)), ((2, 0), (1, 2)), (None, (1, 3))]
    else:
        cases = [(), (0,), (-1,), (1.5,), (None, 0), (None, 3), (5, 1), (None, -1, "unit")]
    for dtype in (*DTYPES, *COMPLEX):
        for arguments in cases:
            if not (name.startswith(("rfft", "ihfft")) and dtype in COMPLEX and arguments):
                check_or_refuse(
                    lambda xp, a, given=arguments: getattr(xp.fft, name)(a, *given),
                    numpy.empty((0, 3, 4), dtype),
                )


def test_a_host_array_is_refused():
    with pytest.raises(TypeError, match="asarray"):
        clarray.fft.fft(numpy.ones(4))


def test_an_empty_signal_can_be_padded():
    check(lambda xp, a: xp.fft.fft(a, 7), numpy.empty((3, 0), "complex64"))


def test_the_output_may_be_the_input():
    values = noise((3, 60))
    a = clarray.array(values)
    expected = clarray.fft.fft(a).get()
    assert clarray.fft.fft(a, out=a) is a
    assert_array_equal(a.get(), expected)


def test_threads_share_a_plan():
    values = [noise((3, 60)) * (n + 1) for n in range(4)]
    results = [None] * len(values)

    def work(n):
        with clarray.cuda.Stream():
            a = clarray.array(values[n])
            results[n] = [clarray.fft.fft(a) for _ in range(20)][-1].get()

    threads = [threading.Thread(target=work, args=(n,)) for n in range(len(values))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_allclose(results, numpy.fft.fft(values), atol=1e-4)


def test_planning_leaves_the_locale_alone():
    run_code(
        """
        import locale, clarray
        before = locale.setlocale(locale.LC_ALL)
        clarray.fft.fft(clarray.ones((3, 60), "complex64"))
        assert locale.setlocale(locale.LC_ALL) == before
    """,
        LC_ALL=None,
        LANG=None,
        LC_CTYPE="C.UTF-8",
    )


@pytest.mark.parametrize("axes", [None, 0, (1,), ()])
def test_shifts(axes):
    check(lambda xp, a: (xp.fft.fftshift(a, axes), xp.fft.ifftshift(a, axes)), counting((5, 4)))


@pytest.mark.parametrize("length", [1, 8, 9])
def test_frequencies(length):
    for name in ("fftfreq", "rfftfreq"):
        actual = getattr(clarray.fft, name)(length, 0.1).get()
        assert actual.dtype == device_dtype("float64")
        expected = getattr(numpy.fft, name)(length, 0.1)
        assert_allclose(actual, expected, rtol=2 * numpy.finfo(actual.dtype).eps)
    with pytest.raises(ValueError, match="positive length"):
        clarray.fft.fftfreq(0)


def test_frequencies_of_a_given_dtype():
    device = clarray.cuda.Device()
    for name in ("fftfreq", "rfftfreq"):
        actual = getattr(clarray.fft, name)(8, d=0.5, dtype="float32", device=device)
        assert_array_equal(actual.get(), getattr(numpy.fft, name)(8, 0.5).astype("f"), strict=True)
    with pytest.raises(TypeError, match="real float"):
        clarray.fft.fftfreq(8, dtype="int32")


def test_a_length_of_none_is_the_usual_one_and_no_axes_change_nothing():
    a = clarray.array(noise((3, 4)))
    assert clarray.fft.irfft2(a, (None, None)).shape == (3, 6)
    assert clarray.fft.fftn(a, axes=()) is a


@pytest.mark.parametrize("name", [*LINES, "fft2", "ifftn", "rfftn", "irfft2"])
def test_scipys_arguments(name):
    values = noise((3, 4, 6), name)
    actual = getattr(scipy_fft, name)(x=clarray.array(values), norm="ortho", overwrite_x=True)
    assert_allclose(actual.get(), getattr(numpy.fft, name)(values, norm="ortho"), atol=1e-5)
