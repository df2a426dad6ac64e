"""The Array API's namespace, NumPy's dispatch, and other libraries that use them."""

import einops.array_api
import numpy
import pytest

import clarray
from python_process import run_code

HOST = numpy.linspace(0.5, 3, 24, dtype="float32").reshape(2, 3, 4) ** 2 % 5


def test_the_namespace_is_clarray():
    a = clarray.empty(1)
    assert a.__array_namespace__() is clarray
    assert a.__array_namespace__(api_version=clarray.__array_api_version__) is clarray
    with pytest.raises(ValueError, match=r"'2020\.10'"):
        a.__array_namespace__(api_version="2020.10")


def test_inspection_agrees_with_arrays():
    info = clarray.__array_namespace_info__()
    assert clarray.empty(1).device == info.default_device() in info.devices()
    defaults = info.default_dtypes()
    assert [clarray.asarray(number).dtype for number in (1.0, 1j, 1)] == list(defaults.values())[:3]
    assert list(info.dtypes(kind="unsigned integer")) == ["uint8", "uint16", "uint32", "uint64"]
    most = info.capabilities()["max dimensions"]
    assert clarray.empty((1,) * most).ndim == most
    with pytest.raises(ValueError):
        clarray.empty((1,) * (most + 1))


def test_dtype_functions():
    a = clarray.asarray(HOST)
    assert clarray.astype(a, "float32", copy=False) is a
    assert clarray.astype(a, "float32").data.ptr != a.data.ptr
    numpy.testing.assert_array_equal(
        clarray.astype(a, "int8", device=a.device).get(), HOST.astype("int8")
    )
    with pytest.raises(TypeError, match="astype"):
        clarray.astype(HOST, "int8")
    assert clarray.common_type(a, clarray.empty(1, "complex64")) is numpy.complex64
    assert clarray.min_scalar_type(300) == numpy.uint16
    assert clarray.finfo(a).bits == 32


@pytest.mark.parametrize(
    "call",
    [
        lambda a: numpy.sum(a, axis=1),
        lambda a: numpy.concatenate([a, a]),
        lambda a: numpy.transpose(a, axes=(2, 0, 1)),
        lambda a: numpy.linalg.norm(a, axis=1),
        lambda a: numpy.fft.fftshift(a),
        lambda a: numpy.ones(2, "float32", like=a),
    ],
)
def test_numpy_functions_stay_on_the_device(call):
    result = call(clarray.asarray(HOST))
    assert isinstance(result, clarray.ndarray)
    numpy.testing.assert_allclose(result.get(), call(HOST), rtol=1e-6, strict=True)


def test_numpy_functions_keep_their_own_order_of_arguments():
    point, weight = clarray.zeros(1, "float32"), clarray.full(1, 5, "float32")
    assert numpy.histogram2d(point, point, 1, None, None, weight)[0].item() == 5
    assert numpy.histogramdd(point[None], 1, None, None, weight)[0].item() == 5


def test_numpy_answers_questions_about_an_array():
    a = clarray.empty((2, 3), "complex64")
    assert (numpy.shape(a), numpy.ndim(a), numpy.size(a, 1)) == ((2, 3), 2, 3)
    assert numpy.iscomplexobj(a)
    assert numpy.result_type(a, 1.0) == numpy.complex64


def test_numpy_functions_never_move_data():
    a = clarray.asarray(HOST)
    with pytest.raises(TypeError, match=r"clarray lacks numpy\.busday_count.*get\(\)"):
        numpy.busday_count(a, a)
    with pytest.raises(TypeError, match="asarray"):
        numpy.concatenate([a, HOST])


def test_another_library_gets_its_turn():
    class Other:
        def __array_function__(self, function, types, args, kwargs):
            return function.__name__

    assert numpy.concatenate([clarray.empty(1), Other()]) == "concatenate"


@pytest.mark.parametrize("module", [clarray, clarray.linalg, clarray.cuda, clarray.testing])
def test_a_missing_name_says_so(module):
    with pytest.raises(AttributeError, match=r"clarray lacks '(\w+\.)?absent'"):
        _ = module.absent


@pytest.mark.parametrize(
    "call",
    [
        lambda a: einops.array_api.rearrange(a, "b h (w p) -> (p b) w h", p=2),
        lambda a: einops.array_api.reduce(a, "b h w -> w b", "mean"),
        lambda a: einops.array_api.repeat(a, "b h w -> b (h r) w", r=2),
        lambda a: einops.array_api.pack([a, a[:, 0]], "b * w")[0],
    ],
)
def test_einops(call):
    numpy.testing.assert_allclose(call(clarray.asarray(HOST)).get(), call(HOST), 1e-6, strict=True)


def test_scipy():
    # SciPy reads its switch as it loads.
    run_code(
        """
        import numpy, clarray
        from scipy import cluster, integrate, special, stats

        host = numpy.linspace(0.5, 3, 24, dtype="float32").reshape(6, 4) ** 2 % 5
        for call in (
            lambda a: special.softmax(a, axis=0),
            lambda a: special.logsumexp(a, axis=0),
            lambda a: stats.zscore(a),
            lambda a: stats.skew(a),
            lambda a: integrate.trapezoid(a, axis=0),
            lambda a: cluster.vq.whiten(a),
        ):
            result = call(clarray.asarray(host))
            assert isinstance(result, clarray.ndarray)
            numpy.testing.assert_allclose(result.get(), call(host), 1e-5, 1e-6, strict=True)
        """,
        SCIPY_ARRAY_API="1",
    )
