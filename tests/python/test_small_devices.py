"""Devices and drivers that lack something, through the simulator."""

import json

import pytest

from python_process import python, run_code
from simulator import BUILD_PROGRAM_FAILURE, simulated, slow
from tuning_files import CLBLAST, ODD_TILE, STOCK_CLBLAST, entry, serving, tuned

IMPORTS = """
    import numpy, pytest, clarray, simulator
    from numpy.testing import assert_array_equal

    def whole_numbers(*shape):
        return numpy.random.default_rng(0).integers(-2, 3, shape, "i1").astype("f")

    def launches(function):
        before = simulator.calls("clEnqueueNDRangeKernel")
        result = function().get()
        return result, simulator.calls("clEnqueueNDRangeKernel") - before
"""


def run(profile, code, **settings):
    """Returns the limits that the code broke."""
    lines = run_code(IMPORTS, code, **simulated(profile) | settings).stderr.splitlines()
    return [line for line in lines if line.startswith("simulator:")]


def test_unusable_devices_are_listed_with_reasons_and_passed_over():
    settings = simulated() | {"SIMULATOR_BAD_DRIVERS": 1}
    text = python("-m", "clarray", "info", **settings).stdout
    assert "Radeon HD 4850 cannot be used: it has OpenCL 1.0, and clarray needs 1.2" in text
    assert "AMD CAICOS cannot be used: it has OpenCL 1.1" in text
    assert "Broken, OpenCL 3.0; cannot be used: its driver is broken" in text
    assert "Tiny GPU cannot be used: it has no 64-bit integers" in text
    report = json.loads(python("-m", "clarray", "info", "--json", **settings).stdout)
    assert report["platforms"][0]["unusable_devices"][0]["name"] == "Radeon HD 4850"
    assert all(device["platform_index"] >= 6 for device in report["devices"])

    code = "import clarray; assert clarray.full(2, 7, 'f').tolist() == [7, 7]"
    run_code(code, **settings)
    assert "OpenCL 1.0" in run_code(code, status=1, CLARRAY_DEVICE="4850", **settings).stderr


def test_without_fp64_floats_are_float32_and_nothing_is_demoted():
    code = """
        a = clarray.array([1, 2])
        made = [clarray.zeros(2), clarray.array([0.5]), a / a, a * 0.5, a.mean()]
        made += [clarray.random.rand(2), a * made[0], a @ made[0]]
        assert {array.dtype.name for array in made} == {"float32"}
        halve = clarray.ElementwiseKernel("int64 x", "float32 y", "double h = 0.5; y = x * h")
        assert halve(a).tolist() == [0.5, 1]

        d = clarray.asarray(numpy.array([[0.1, 0.2]]))
        two = numpy.float64(2)
        same = clarray.ElementwiseKernel("T x", "T y", "y = x")
        for arithmetic in (d.sum, lambda: d.T @ d, lambda: made[0] * two, lambda: same(d)):
            with pytest.raises(TypeError, match="Radeon.*no float64 arithmetic.*float32"):
                arithmetic()
        d[0, 0] = 0.3
        assert clarray.concatenate([d.T.copy(), d[:, a[:1]]]).tolist() == [[0.3], [0.2], [0.2]]
    """
    assert run("radeon", code) == []


@pytest.mark.parametrize("dtypes", ["efl", slow("?bhiBHIL")])
def test_without_fp64_casts_of_float64_are_exact(dtypes):
    code = f"""
        generator = numpy.random.default_rng(0)
        bits = generator.integers(2**64, size=50_000, dtype="u8")
        # Few significant bits make ties, and a neighbour of a tie catches double rounding.
        ties = generator.integers(2**26, size=len(bits)) >> (bits % 26).astype(int)
        ties = numpy.ldexp(ties, generator.integers(-175, 110, len(bits)))
        special = [0, numpy.inf, numpy.nan, 5e-324, 65520, 2.0**31, 2.0**63, 2.0**64]
        doubles = numpy.concatenate([bits.view("d"), ties, numpy.nextafter(ties, 1), special])
        doubles = numpy.concatenate([doubles, -doubles])
        every_size = numpy.append(bits, bits >> bits % 64)
        numpy.seterr(all="ignore")
        for dtype in map(numpy.dtype, {dtypes!r}):
            down = doubles
            if dtype.kind in "iu":  # NumPy's result is defined only in range
                limits = numpy.iinfo(dtype)
                down = doubles[(doubles >= limits.min) & (doubles < limits.max)]
            up = bits > 2**63 if dtype.kind == "b" else every_size.view(dtype)
            for source, to in ((down, dtype), (up, "d")):
                actual, expected = clarray.asarray(source).astype(to).get(), source.astype(to)
                assert_array_equal(actual, expected, strict=True)
                assert (numpy.signbit(actual) == numpy.signbit(expected))[actual == 0].all()
        beyond = clarray.asarray(numpy.array([numpy.nan, 1e30, -1e30]))
        assert beyond.astype("l").tolist() == [0, 2**63 - 1, -(2**63)]
    """
    assert run("radeon", code) == []


def test_long_kernels_are_split_into_short_launches():
    code = """
        host = numpy.random.default_rng(0).integers(100, size=(7001, 7001), dtype="u1")
        a = clarray.asarray(host)
        result, count = launches(lambda: clarray.add(a, a, out=a))
        assert count > 1 and (result == 2 * host).all()
        result, count = launches(lambda: a.max(axis=1))
        assert count > 1 and (result == 2 * host.max(axis=1)).all()
        looping = clarray.ElementwiseKernel("T x", "T y", "for (y = 0; y < x;) ++y")
        result, count = launches(lambda: looping(a[:100]))
        assert count > 1 and (result == 2 * host[:100]).all()
    """
    assert run("vivante", code) == []


SPLIT_PRODUCT = """
    m, n, k = {}
    a, b = whole_numbers(m, k), whole_numbers(n, k).T
    result, count = launches(lambda: clarray.asarray(a) @ clarray.asarray(b))
    assert_array_equal(result, a @ b)
"""
# The first takes too long for one launch. For the rest CLBlast would need too large a temporary.
LARGE_PRODUCTS = [(1000, 900, 1100), (40, 30, 700_001), (700_001, 40, 30)]


@pytest.mark.parametrize("sizes", [LARGE_PRODUCTS[0], *map(slow, LARGE_PRODUCTS[1:])], ids=str)
def test_large_products_are_split(sizes):
    assert run("radeon", SPLIT_PRODUCT.format(sizes) + "    assert count > 1") == []


@pytest.mark.slow
@pytest.mark.parametrize("sizes", LARGE_PRODUCTS, ids=str)
def test_clblast_is_given_large_products_in_parts(sizes, tmp_path):
    checks = """
    assert count > 4  # one call pads both operands, multiplies, and copies the result
    assert clarray._core.compile_count() == 0  # no kernel of ours served
    """
    settings = tuned(tmp_path, entry(CLBLAST), profile="radeon")
    assert run("radeon", SPLIT_PRODUCT.format(sizes) + checks, **settings) == []


PRODUCT_AND_SUM = """
    a, b = whole_numbers(67, 450), whole_numbers(450, 33)
    x, y = clarray.asarray(a), clarray.asarray(b)
    x += x
    assert_array_equal((x @ y).get(), 2 * a @ b)
    assert float(x.sum()) == 2 * a.sum()
"""


def test_products_run_in_work_groups_of_one():
    assert run("apple-cpu", PRODUCT_AND_SUM) == []


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["apple-cpu", "serial"])
def test_own_kernel_multiplies_where_clblast_cannot_fit(profile, tmp_path):
    settings = tuned(tmp_path, entry(STOCK_CLBLAST), entry(ODD_TILE, 1e-3), profile=profile)
    assert serving(**settings) == (["3x8x8"], [])


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["overstated", "serial"])
def test_refused_work_groups_are_made_smaller(profile):
    refusals = run(profile, PRODUCT_AND_SUM)
    assert refusals
    assert all("work-group" in line for line in refusals)


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("*y = 0.1f * *y", 0),
        ("double x = *y; *y = x", BUILD_PROGRAM_FAILURE),
        ("*y = 0.1 * *y", BUILD_PROGRAM_FAILURE),
        ("atom_add((__global long*)y, 1)", BUILD_PROGRAM_FAILURE),
    ],
)
def test_the_simulated_compiler_refuses_what_the_device_lacks(statement, status):
    code = f"""
        from ctypes import byref, c_char_p, c_void_p
        from gate import current_context, opencl
        opencl.clCreateProgramWithSource.restype = c_void_p
        source = c_char_p(b"__kernel void k(__global float* y) {{ {statement}; }}")
        program = opencl.clCreateProgramWithSource(current_context(), 1, byref(source), None, None)
        assert opencl.clBuildProgram(c_void_p(program), 0, None, b"-w", None, None) == {status}
    """
    run_code(code, **simulated("radeon"))
