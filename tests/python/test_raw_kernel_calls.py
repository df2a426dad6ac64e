"""RawKernel's and RawModule's arguments, files and errors, in both languages."""

import pickle
import runpy
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import CompileError, RawKernel, RawModule
from python_process import run_code
from raw_kernels import needs_threads
from samples import DEVICE
from simulator import simulated

SOURCES = {
    "cuda": """// Not a __kernel
extern "C" __global__ void scale(const float* x, float* y, float by, short n) {
  for (int k = blockIdx.x; k < n; k += gridDim.x)
    y[k] = x[k] * by;  // the last line
}
""",
    "opencl": """typedef __global float* Floats;  // not __global__
__kernel void scale(__global const float x[], Floats const y, float by, short n) {
  for (int k = get_group_id(0); k < n; k += get_num_groups(0))
    y[k] = x[k] * by;  // the last line
}
""",
}
KERNELS = {language: RawKernel(source, "scale") for language, source in SOURCES.items()}


@pytest.fixture(params=SOURCES)
def language(request):
    return request.param


@pytest.fixture
def scale(language):
    return lambda *arguments, **options: KERNELS[language]((1,), (1,), arguments, **options)


def counting(size=12):
    return clarray.asarray(numpy.arange(size, dtype="float32"))


def doubles(kernel):
    x = counting(3)
    kernel((3,), (1,), (x, x, 2, 3))
    return x.get().tolist() == [0, 2, 4]


@pytest.mark.parametrize(
    "by", [3, 3.0, True + 2, numpy.float64(3), numpy.int8(3), numpy.array([3])]
)
def test_numbers_are_converted(scale, by):
    y = counting(2)
    scale(y, y, by, numpy.int64(2))
    assert_array_equal(y.get(), [0, 3])


def test_views_with_offsets_may_alias(scale):
    x = counting(6)
    scale(x[1:], x[2:], 2, 3)  # each step reads what the one before wrote
    assert_array_equal(x.get(), [0, 1, 2, 4, 8, 5])


def test_a_kernel_sees_memory_in_its_own_order(scale):
    x, y = counting(), clarray.zeros(4, "float32")
    scale(x.reshape(3, 4).T, y, 1, 4)
    assert_array_equal(y.get(), [0, 1, 2, 3])
    scale(x[3::2].data + 4, y, 1, 4)
    assert_array_equal(y.get(), [4, 5, 6, 7])


def test_empty_arrays_and_grids(language):
    empty, y = clarray.empty(0, "float32"), counting(2)
    KERNELS[language]((1,), (1,), (empty, None, 2, 0))
    KERNELS[language]((0,), (1,), (y, y, 2, 2))
    assert_array_equal(y.get(), [0, 1])


def test_a_launch_keeps_its_order_and_shows_in_a_profile(scale):
    x = counting(4)
    with clarray.profile() as profile:
        before, y = x + 1, x * 0
        scale(before, y, 2, 4, stream=clarray.cuda.Stream())
        before += 100
        scale(y, x, 2, 4)
        after = x + y
    assert_array_equal(after.get(), [6, 12, 18, 24])
    assert [entry.name for entry in profile.launches].count("scale") == 2


BAD_ARGUMENTS = [
    (lambda y: (y, y, 2), TypeError, r"scale\(.*float by, short n\) takes 4 argument\(s\), not 3"),
    (lambda y: (y.view("int32"), y, 2, 3), TypeError, "argument 1 .* must be float32, not int32"),
    (lambda y: (y.get(), y, 2, 3), TypeError, "asarray"),
    (lambda y: ([1, 2], y, 2, 3), TypeError, "asarray"),
    (lambda y: (y.data.ptr, y, 2, 3), TypeError, "must be a device array"),
    (lambda y: (y, y, y[0], 3), TypeError, "`float by`, so it must be a number on the host"),
    (lambda y: (y, y, None, 3), TypeError, "must be a number"),
    (lambda y: (y, y, 2j, 3), TypeError, "`float by`, and cannot be"),
    (lambda y: (y, y, 2, 3.0), TypeError, "`short n`, and cannot be 3"),
    (lambda y: (y, y, 2, numpy.int32(40000)), OverflowError, "cannot hold 40000"),
    (lambda y: (y[::2], y, 2, 3), ValueError, "not contiguous"),
    (lambda y: (y, y[::-1], 2, 3), ValueError, "argument 2 .* not contiguous"),
    (lambda y: (y.data + 2, y, 2, 3), ValueError, "multiple of 4 bytes"),
    (lambda y: (y, clarray.broadcast_to(y, (1, 12)), 2, 3), ValueError, "read-only"),
]


@pytest.mark.parametrize(("arguments", "error", "message"), BAD_ARGUMENTS)
def test_a_bad_argument_changes_nothing(scale, arguments, error, message):
    y = counting()
    with pytest.raises(error, match=message):
        scale(*arguments(y))
    assert_array_equal(y.get(), numpy.arange(12))


@pytest.mark.parametrize(
    ("grid", "block", "message"),
    [
        ((1,), (DEVICE["max_work_group_size"] + 1,), "threads is too large for"),
        ((1,), (DEVICE["max_work_group_size"], 2), "threads is too large for"),
        ((1,), (0,), "the block must be"),
        ((-1,), (1,), "the grid must be"),
        ((1, 1, 1, 1), (1,), "one to three"),
        ((2**30, 2**30), (1,), "blocks is too large"),
    ],
)
def test_a_bad_grid(language, grid, block, message):
    with pytest.raises(ValueError, match=message):
        KERNELS[language](grid, block, (None, None, 2, 0))


def test_too_much_shared_memory():
    with pytest.raises(ValueError, match="bytes of shared memory are more than"):
        KERNELS["cuda"]((1,), (1,), (None, None, 2, 0), shared_mem=2**30)
    with pytest.raises(CompileError, match="has 400000000 bytes of __shared__ memory"):
        RawKernel("__global__ void f() { __shared__ float a[100000000]; }", "f").compile()


@needs_threads(256)
@pytest.mark.skipif(DEVICE["type"] != "CPU", reason="a GPU keeps them in its memory")
def test_local_arrays_that_would_overflow_a_stack():
    kernel = RawKernel("__global__ void f(int k) { long a[4096]; a[k] = 1; }", "f")
    with pytest.raises(ValueError, match="at most 128 threads in a block, not 256"):
        kernel((1,), (256,), (0,))


def test_attributes_and_pickles(language):
    kernel = pickle.loads(pickle.dumps(KERNELS[language]))
    assert doubles(kernel)
    assert kernel.max_threads_per_block >= 1
    assert (kernel.name, kernel.num_regs) == ("scale", -1)
    # For OpenCL C it is the driver's count, which includes the driver's own needs.
    assert kernel.shared_size_bytes == 0 or language == "opencl"
    assert len(kernel.attributes) == 10


def test_attributes_count_shared_memory():
    cuda = "__global__ void f(int* y) { __shared__ int a[256]; a[*y] = 1; *y = a[y[1]]; }"
    opencl = cuda.replace("__global__", "kernel").replace("(int*", "(global int*")
    for source in (cuda, opencl.replace("__shared__", "local")):
        kernel = RawKernel(source, "f")
        assert 1024 <= kernel.shared_size_bytes < 2048
        assert 0 < kernel.max_dynamic_shared_size_bytes <= DEVICE["local_memory"] - 1024


def test_launches_start_with_no_further_call():
    code = """
        import time, clarray, simulator
        kernel = clarray.RawKernel("kernel void f(global int* y) { *y = 1; }", "f")
        y = clarray.empty(1, "int32")
        kernel((1,), (1,), (y,))
        for pause in (0, 0.2):  # the second lets the engine's thread fall asleep
            y.get()
            time.sleep(pause)
            before = simulator.calls("clFlush")
            kernel((1,), (1,), (y,))
            while simulator.calls("clFlush") == before:
                time.sleep(0.001)
    """
    run_code(code, timeout=120, **simulated("radeon"))


def test_options_define_macros(language):
    source = SOURCES[language].replace("x[k] * by", "AT(x) TIMES by").replace("scale", "NAME")
    options = ("-DAT(a)=a[k]", "-D", "TIMES=*", "--define-macro=NAME=scale", "--use_fast_math")
    assert doubles(RawKernel(source, "scale", options))
    with pytest.raises(ValueError, match="one line"):
        RawKernel(source, "scale", ("-DA=1\n#error",))


ENCODINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "shift-jis": lambda text: text.encode("shift_jis"),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_files(language, encoding, tmp_path):
    path = tmp_path / "noyau é 核.txt"
    # In Shift-JIS, the comment's last byte is a backslash.
    path.write_bytes(ENCODINGS[encoding](SOURCES[language].replace("))\n", ")) // 九九の表\n")))
    module = RawModule(path=path)
    path.unlink()
    assert doubles(pickle.loads(pickle.dumps(module)).get_function("scale"))


def test_files_that_cannot_be_used(tmp_path):
    path = tmp_path / "scale.cu"
    with pytest.raises(FileNotFoundError):
        RawModule(path=path)
    path.write_text(SOURCES["cuda"], "utf-16")
    with pytest.raises(CompileError, match="UTF-16; save it as UTF-8"):
        RawModule(path=path).compile()
    with pytest.raises(ValueError, match="compiled for CUDA"):
        RawModule(path="scale.cubin")
    with pytest.raises(TypeError, match="exactly one of"):
        RawModule()


def test_errors_give_the_users_line(language):
    source = "#define GAIN \\\n  gian\n/* two\nlines */\n" + SOURCES[language]
    with pytest.raises(CompileError, match=r"line 8, column 19: .*'bye'|[:(]8[:)].*bye"):
        RawKernel(source.replace("* by", "* bye"), "scale").compile()
    with pytest.raises(CompileError, match=r"no __(global__|kernel) function"):
        RawKernel(source, "scales").compile()
    with pytest.raises(CompileError, match=r"line 1, column 2: #include .* no file is read"):
        RawKernel(f'#include "{__file__}"\n{source}', "scale").compile()


OPENCL = """
#pragma OPENCL EXTENSION all : disable
#define KERNEL(name) __kernel void name
typedef struct { int count; float step; } Range;
KERNEL(reverse)(__global int4* x, __local int4* scratch);
KERNEL(reverse)(__global int4* x, __local int4* scratch) {
  const size_t k = get_local_id(0), last = get_local_size(0) - 1;
  scratch[k] = x[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[k] = scratch[last - k];
}
kernel void fill(global float* y, Range range, constant unsigned char* flags) {
#if __OPENCL_VERSION__ >= 120
  for (int k = 0; k < range.count; ++k) y[k] = k * range.step + flags[0];
#endif
}
kernel void fill_twice(global float* y, Range range, constant uchar* flags) {
  fill(y, range, flags);
  fill(y + range.count, range, flags + 1);
}
"""


@needs_threads(3)
def test_opencl_local_memory():
    reverse = RawKernel(OPENCL, "reverse")
    x = clarray.arange(16, dtype="int32").reshape(4, 4)
    reverse((1,), (3,), (x[1:], 3 * 16))
    reverse((1,), (2,), (x,), shared_mem=2 * 16)
    assert_array_equal(x.get()[:, 0], [12, 0, 8, 4])


def test_opencl_sees_the_axes_of_the_launch():
    kernel = RawKernel("kernel void f(global int* y) { *y = get_work_dim(); }", "f")
    y = clarray.zeros(2, "int32")
    kernel((1,), (1,), (y[0],))
    kernel((1, 1), (1,), (y[1],))
    assert_array_equal(y.get(), [1, 2])


@pytest.mark.parametrize(("name", "end"), [("fill", [0, 0]), ("fill_twice", [2, 2.5])])
def test_opencl_structs_and_kernels_that_call_kernels(name, end):
    y, flags = clarray.zeros(5, "float32"), clarray.arange(3, dtype="uint8")
    RawKernel(OPENCL, name)((1,), (1,), (y[1:], numpy.array((2, 0.5), "i4, f4")[()], flags[1:]))
    assert_array_equal(y.get(), [0, 1, 1.5, *end])


@needs_threads(64)
@pytest.mark.parametrize("name", ["raw_cuda.py", "raw_opencl.py"])
def test_the_examples(name, capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / name), run_name="__main__")
    assert capsys.readouterr().out.splitlines() == [
        "scaled: [ 0.   2.5  5.   7.5 10. ]",
        "multiplied: [ 0.   2.5 10.  22.5 40. ]",
    ]
