"""complex64 and complex128 arrays against NumPy."""

import pickle

import numpy
import pytest
from numpy.exceptions import ComplexWarning
from numpy.testing import assert_allclose, assert_array_equal

import clarray
from fusion_mode import fusion
from layouts import LAYOUTS, WRITEABLE_LAYOUTS, Placed
from reference import assert_same, check, check_or_refuse, check_write, quietly
from samples import (
    COMPLEX,
    DEFAULT_COMPLEX,
    DTYPES,
    STORED_DTYPES,
    combinations,
    grid,
    whole_numbers,
)

NAN, INF = numpy.nan, numpy.inf


def numbers(shape, dtype="complex64", seed=0):
    return whole_numbers(shape, dtype, seed)


def from_parts(real, imaginary, dtype):
    """`real + 1j * imaginary` would lose signed zeros, and make NaNs of infinities."""
    values = numpy.empty(numpy.shape(real), dtype)
    values.real, values.imag = real, imaginary
    return values


def every_pair(parts, dtype):
    return from_parts(*combinations(parts, parts), dtype)


EXACT = ["negative", "positive", "conjugate", "rint", "isnan", "isinf", "isfinite", "logical_not"]
EXACT += ["add", "subtract", "equal", "not_equal", "less", "less_equal", "greater"]
EXACT += ["greater_equal", "maximum", "minimum", "fmax", "fmin", "logical_and", "logical_xor"]
WITH_CUTS = ["sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "absolute", "sign"]
WITH_CUTS += ["arcsin", "arccos", "arctan", "arcsinh", "arccosh", "arctanh"]
ROUNDED = ["multiply", "divide", "power", "square", "reciprocal", "exp2", "expm1", "log2", "log10"]
ROUNDED += ["log1p", "sinc"]

EACH_DTYPE = pytest.mark.parametrize(("dtype",), grid(COMPLEX, default="complex64".__eq__))


def apply_all(names, *columns):
    """Each function's result. The kernels fuse, which saves compiles."""
    operands = [clarray.asarray(column) for column in columns]
    with fusion("always"):
        first = operands[0].conj().conj()
        ufuncs = [getattr(clarray, name) for name in names]
        results = [ufunc(first, *operands[1 : ufunc.nin]) for ufunc in ufuncs]
        return dict(zip(names, [result.get() for result in results], strict=True))


def assert_near(name, actual, expected, inputs, tolerance):
    """Each part is near in proportion to the whole, or is the same infinity, or is NaN too."""
    with quietly():
        expected = expected.astype(actual.dtype)
        parts = numpy.array([expected.real, expected.imag])
        size = numpy.where(numpy.isfinite(parts), abs(parts), 0).max(0)
        ours = numpy.array([actual.real, actual.imag])
        good = abs(ours - parts) <= tolerance * size + numpy.finfo(actual.dtype).tiny
    good = (good | (ours == parts) | (numpy.isnan(ours) & numpy.isnan(parts))).all(0)
    wrong = numpy.transpose([*inputs, actual, expected])[~good]
    assert good.all(), f"{name}: operands, result and reference:\n{wrong[:8]}"


@pytest.mark.parametrize("dtype", COMPLEX)
def test_exact_functions(dtype):
    values = every_pair([0, 1, -2.5, INF, -INF, NAN], dtype)
    columns = combinations(values, values)
    for name, actual in apply_all(EXACT, *columns).items():
        ufunc = getattr(numpy, name)
        with quietly():
            expected = ufunc(*columns[: ufunc.nin])
        assert_array_equal(actual.real, expected.real, name, strict=True)
        assert_array_equal(actual.imag, expected.imag, name, strict=True)


@EACH_DTYPE
def test_functions_on_their_cuts_and_at_the_extremes(dtype):
    limits = numpy.finfo(dtype)
    sizes = [0, limits.tiny * 8, 1e-10, 1e-3, 0.5, 1 - limits.epsneg, 1, 1.5, 3, 21, 1e8]
    sizes += [numpy.log(limits.max) + 0.25, limits.max, INF]
    values = every_pair([*sizes, *(-float(size) for size in sizes), NAN], dtype)
    for name, actual in apply_all(WITH_CUTS, values).items():
        with quietly():
            expected = getattr(numpy, name)(values.astype(numpy.clongdouble))
            assert actual.dtype == getattr(numpy, name)(values[:0]).dtype
        # C leaves the sign of an infinity open where the other part is NaN.
        is_open = numpy.isnan(expected)
        for result in (actual, expected):
            for part in (result.real, result.imag) if name != "absolute" else ():
                part[is_open] = abs(part[is_open])
        assert_near(name, actual, expected, [values], 8 * limits.eps)


@EACH_DTYPE
def test_rounded_functions(dtype):
    random = numpy.random.default_rng(0)
    a = from_parts(*random.standard_normal((2, 600)) * 10.0 ** random.integers(-3, 1, 600), dtype)
    b = from_parts(*random.standard_normal((2, 600)), dtype)
    b[:100] = random.integers(-4, 5, 100)
    b[b == 0] = 0.5
    for name, actual in apply_all(ROUNDED, a, b).items():
        ufunc = getattr(numpy, name)
        expected = ufunc(
            *[x.astype(numpy.clongdouble) for x in (a, b)][: getattr(clarray, name).nin]
        )
        if name == "log1p":  # NumPy's rounds 1 + a first
            x, y = a.real.astype(numpy.longdouble), a.imag.astype(numpy.longdouble)
            expected.real = numpy.log1p(x * (2 + x) + y * y) / 2
        ulps = 64 if name in ("power", "sinc") else 8  # they magnify an inner product's error
        assert_near(name, actual, expected, [a, b], ulps * numpy.finfo(dtype).eps)


def test_division_neither_overflows_nor_underflows():
    a = numpy.array([3e38 + 3e38j, 1e30 + 2e30j, 1e-30j, 1, -1j, 0, 1 + 1j], "complex64")
    b = numpy.array([3e38 - 3e38j, 2e30 + 1e30j, 1e-30 + 1e-30j, 0, 0, 0, INF], "complex64")
    with quietly():
        expected = a.astype("complex128") / b
    assert_near("divide", (clarray.array(a) / clarray.array(b)).get(), expected, [a, b], 1e-6)


def test_whole_powers_are_exact_and_zero_has_numpys_powers():
    base, exponent = combinations([0, 1j, 2 - 1j, -3], [0, 1, 2, 3, 7])
    check(lambda xp, a, b: a**b, base.astype("complex64"), exponent.astype("complex64"))
    exponents = numpy.array([-1, 2 + 1j, 1j, 0.5], "complex64")
    check(lambda xp, a, b: a**b, numpy.zeros(4, "complex64"), exponents)


@pytest.mark.parametrize("name", sorted(set(clarray._core.ufuncs) & set(vars(numpy))))
def test_result_dtypes_and_refusals(name):
    """The arrays are empty, so nothing is compiled."""
    arrays = [numpy.empty(0, dtype) for dtype in COMPLEX]
    reals = [numpy.empty(0, dtype) for dtype in DTYPES]
    cases = [(array,) for array in arrays]
    if getattr(clarray, name).nin == 2:
        cases = [(a, b) for a in arrays for b in (*arrays, *reals, True, 1, 1.0, 1j)]
        cases += [(a, b) for a in reals for b in (1j, numpy.complex64(1))]
        cases += [case[::-1] for case in cases]
    for case in cases:
        check_or_refuse(lambda xp, *operands: getattr(xp, name)(*operands), *case)


def test_the_dtype_of_absolute_is_that_of_its_result():
    a = numpy.empty(0, "complex64")
    for dtype in ("float32", "complex64", "int32"):
        check_or_refuse(lambda xp, a, dtype=dtype: xp.absolute(a, dtype=dtype), a)


def is_default_layout(dtype, layout):
    return dtype == "complex64" and layout == "transposed"


@pytest.mark.parametrize(("dtype", "layout"), grid(COMPLEX, LAYOUTS, default=is_default_layout))
def test_layouts(dtype, layout):
    a, b = Placed(numbers((37, 21), dtype), layout), numbers((37, 21), dtype, 1)
    check(lambda xp, a, b: a * b, a, b)
    check(lambda xp, a: a.copy(), a)
    check(lambda xp, a: a.sum(0), a)
    if layout in WRITEABLE_LAYOUTS:
        check_write(lambda xp, a: a.fill(2 - 3j), a)


def is_default_cast(wide, other):
    return (wide, other) in {
        ("complex64", "bool"),
        ("complex128", "float16"),
        ("complex128", "complex64"),
    }


@pytest.mark.parametrize(
    ("dtype", "other"),
    grid(("complex64", "complex128"), (*STORED_DTYPES, "complex64"), default=is_default_cast),
)
def test_casts_work_on_any_device(dtype, other):
    values = numpy.array([0, 1.5, 2j, 100.25 - 3j, 1e-300j, 7 + 0.1j]).astype(dtype)
    with quietly():
        cast = values.astype(other)
        assert_array_equal(clarray.array(values).astype(other).get(), cast, strict=True)
    assert_array_equal(clarray.array(cast).astype(dtype).get(), cast.astype(dtype), strict=True)


def test_complex128_is_stored_on_any_device():
    a = clarray.full(3, 0.1 + 0.2j, "complex128")
    a[0] = 1
    a[...] = a[::-1]
    assert_array_equal(a.get(), numpy.array([0.1 + 0.2j, 0.1 + 0.2j, 1]), strict=True)


def test_dropping_imaginary_parts_warns_or_is_refused():
    z, x = clarray.zeros(0, "complex64"), clarray.zeros(0, "float32")
    for cast in (
        lambda: z.astype("f"),
        lambda: clarray.array(z, "f"),
        lambda: x.__setitem__(..., z),
    ):
        with pytest.warns(ComplexWarning):
            cast()
    for cast in (lambda: x.fill(1j), lambda: x.__iadd__(1j), lambda: clarray.copyto(x, z)):
        with pytest.raises(TypeError, match="complex"):
            cast()


def test_the_host_sees_complex_numbers():
    host = numpy.array([[1 + 2j, -0.5j]], "complex64")
    a = clarray.array(host)
    assert (repr(a), a.tolist(), a.itemsize) == (repr(host), host.tolist(), 8)
    assert complex(a[0, 0]) == a[0, 0].item() == 1 + 2j
    assert a[0, 1]
    with pytest.raises(TypeError):
        float(a[0, 0])
    assert_same(pickle.loads(pickle.dumps(a)), host)
    assert_same(a.view("float32"), host.view("float32"))
    assert_same(a.view("float32").view("complex64"), host)
    assert clarray.iscomplexobj(a) and clarray.isrealobj(a.real)
    defaults = [clarray.array([1, 2j]), clarray.empty(0, complex), clarray.full(0, 1j)]
    assert {array.dtype.name for array in defaults} == {DEFAULT_COMPLEX}


def test_a_range_may_be_complex():
    check(lambda xp: xp.arange(1, 3, 0.5, "complex64"))


def test_parts_are_views_that_can_be_written():
    def write(xp, a):
        a.real = a.imag
        xp.imag(a)[1] = 7

    a = Placed(numbers((3, 4)), "reversed")
    check(lambda xp, a: (a.real, a.imag, xp.real(a[0, 0]), a.conj(), xp.iscomplex(a)), a)
    check_write(write, a)
    assert a.device.imag.base is a.device.base


def test_parts_of_a_real_array():
    a = clarray.array([1, -2], "float32")
    assert a.real is a and a.conj() is a
    assert_same(a.imag, numpy.zeros(2, "float32"))
    a.real = 3
    assert a.tolist() == [3, 3]
    with pytest.raises(TypeError, match="no imaginary part"):
        a.imag = 1


@fusion("off")
def test_angle():
    z = every_pair([0.0, -0.0, 1, -2], "complex64")
    for values, in_degrees in ((z, False), (z, True), (z.real, False)):
        actual = clarray.angle(clarray.array(values), in_degrees).get()
        assert_allclose(actual, numpy.angle(values, in_degrees), rtol=1e-6, strict=True)


def is_default_reduction(dtype, axis):
    return dtype == "complex64" and axis == 1


@pytest.mark.parametrize(
    ("dtype", "axis"), grid(COMPLEX, (None, 0, 1), default=is_default_reduction)
)
def test_reductions(dtype, axis):
    a = numbers((6, 301), dtype)
    a[1, 7] = complex(1, NAN)
    for name in ("sum", "min", "max", "argmin", "argmax", "all"):
        check(lambda xp, a, name=name: getattr(a, name)(axis), a)
    check(lambda xp, a: a.prod(axis), (1j ** numbers((6, 301), "int8")).round().astype(dtype))
    a[1, 7] = 0
    for name, options in (("mean", {}), ("var", {"ddof": 1}), ("std", {"keepdims": True})):
        actual = getattr(clarray.array(a), name)(axis, **options).get()
        expected = getattr(a, name)(axis, **options)
        assert_allclose(actual, expected, rtol=16 * numpy.finfo(dtype).eps, strict=True)


def test_real_terms_can_be_reduced_to_complex():
    check(lambda xp, a: a.sum(1, "complex64"), numbers((2, 0), "float32"))
    assert clarray.empty((0, 2), "float32").var(1, "complex64").dtype == "complex64"


@EACH_DTYPE
def test_choosing_and_moving_elements(dtype):
    a, b, picks = numbers((5, 3), dtype), numbers((4, 3), dtype, 1), numpy.array([4, 0, 4, 2])
    check(lambda xp, a: xp.where(a, a, 2j), a)
    check(lambda xp, a, picks: a[picks], a, picks)
    check(lambda xp, a, b: xp.concatenate([a, b]), a, b)
    check_write(lambda xp, a, picks, b: a.__setitem__(picks, b), Placed(a, "contiguous"), picks, b)
    sums = clarray.array(a)
    sums.scatter_add(picks, clarray.array(b))
    numpy.add.at(a, picks, b)
    assert_same(sums, a)


def is_default_product(left, right):
    return left in ("complex64", "float32") and right == "complex64"


@pytest.mark.parametrize(
    ("left", "right"),
    grid((*COMPLEX, "float32", "int8"), (*COMPLEX, "float32"), default=is_default_product),
)
def test_matrix_products(left, right):
    a, b = numbers((2, 33, 17), left), numbers((17, 20), right, 1)
    check(lambda xp, a, b: a @ b, a, b)
    check(lambda xp, a, b: xp.dot(b.T, a[0].T), a, b)
    check(lambda xp, a, b: a[:, :, :0] @ b[:0], a, b)


def test_vdot_conjugates_its_first_operand():
    check(lambda xp, a, b: xp.vdot(a, b), numbers((3, 4)), numbers(12, seed=1))


@fusion("always")
def test_closeness():
    check(lambda xp, a: xp.isclose(a, 1 + 1j), numpy.array([1 + 1.000001j, 1, NAN], "complex64"))


@pytest.mark.parametrize(
    "call",
    [
        "xp.floor(z)",
        "xp.random.randint(0, 2, 3, 'complex64')",
        "xp.random.rand(3, dtype='complex64')",
        "xp.random.uniform(0, 1j, 3)",
        "xp.random.normal(z)",
        "xp.cudnn.activation_forward(z, xp.cuda.cudnn.CUDNN_ACTIVATION_RELU)",
        "xp.cudnn.softmax_forward(z, 1, xp.cuda.cudnn.CUDNN_SOFTMAX_ACCURATE)",
    ],
)
def test_other_ops_refuse_complex_numbers(call):
    with pytest.raises(TypeError, match="complex"):
        eval(call, {"xp": clarray, "z": clarray.empty((2, 2), "complex64")})
