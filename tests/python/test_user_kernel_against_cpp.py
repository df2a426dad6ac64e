"""Random expressions and programs give the device the values that the host's compiler does."""

import ctypes
import os
import shlex
import subprocess

import numpy
import pytest

import clarray
from random_cpp import DECLARATIONS, Program
from raw_kernels import needs_threads
from samples import needs_float64

pytestmark = needs_float64

THREADS = 8
SLOTS = 11  # of each array, for each function and thread


def make_source(seed, functions, statements, waits):
    """`run` calls each function with the inputs of one thread."""
    text = DECLARATIONS
    calls = ""
    for n in range(functions):
        text += Program(f"{seed} {n}", waits).function(f"f{n}", statements)
        at = f"({n} * {THREADS} + thread) * {SLOTS}"
        calls += f"  f{n}(whole + {at}, real + {at}, bits + {at}, (Mixed*)(whole + {at} + 4));\n"
    head = "void run(long long* whole, double* real, const long long* bits, int thread)"
    return f"{text}{head} {{\n{calls}}}\n"


def run_on_host(source, arrays, folder):
    (folder / "host.cpp").write_text(
        f"#include <math.h>\n#define __syncthreads()\n{source}"
        'extern "C" void all(long long* whole, double* real, long long* bits) {\n'
        f"  for (int thread = 0; thread < {THREADS}; ++thread) run(whole, real, bits, thread);\n}}"
    )
    options = "-std=c++17 -w -fwrapv -ffp-contract=off -shared -fPIC host.cpp -o host.so"
    subprocess.run(shlex.split(f"{os.environ.get('CXX', 'c++')} {options}"), cwd=folder, check=True)
    ctypes.CDLL(str(folder / "host.so")).all(*(ctypes.c_void_p(a.ctypes.data) for a in arrays))


def run_on_device(source, arrays, is_raw):
    if is_raw:
        source += """__global__ void all(long long* whole, double* real, const long long* bits) {
          run(whole, real, bits, threadIdx.x);
        }"""
        clarray.RawKernel(source, "all", ("--fmad=false",))((1,), (THREADS,), arrays)
    else:
        parameters = "raw int64 whole, raw float64 real, raw int64 bits"
        code = "run(&whole[0], &real[0], &bits[0], i)"
        clarray.ElementwiseKernel("", parameters, code, preamble=source)(*arrays, size=THREADS)


def check(seed, folder, functions, statements=0, waits=False):
    source = make_source(seed, functions, statements, waits)
    shape = (functions, THREADS, SLOTS)
    random = numpy.random.default_rng(seed)
    bits = random.integers(-(2**63), 2**63, shape) >> random.choice([0, 30, 50, 61], shape)
    expected = [numpy.zeros(shape, "int64"), numpy.zeros(shape), bits]
    actual = [clarray.asarray(array) for array in expected]
    run_on_host(source, expected, folder)
    run_on_device(source, actual, is_raw=waits or seed % 2 == 1)
    whole, real = actual[0].get(), actual[1].get()
    agrees = (whole == expected[0])[..., :3].all(-1)  # the rest has a struct's padding
    agrees &= numpy.isclose(real, expected[1], rtol=0, atol=0, equal_nan=True).all(-1)
    wrong = numpy.flatnonzero(~agrees.all(-1))
    assert not wrong.size, Program(f"{seed} {wrong[0]}", waits).function("f", statements)


def cases(count, functions):
    """The default tests take one short source for each kind of kernel, since compiles are slow."""
    full = [pytest.param(n, functions, marks=pytest.mark.exhaustive) for n in range(count)]
    short = [(seed, max(functions // 4, 1)) for seed in (count, count + 1)]
    return pytest.mark.parametrize(("seed", "functions"), short + full)


@needs_threads(THREADS)
@cases(30, functions=100)
def test_expressions(seed, functions, tmp_path):
    check(seed, tmp_path, functions)


@needs_threads(THREADS)
@cases(40, functions=12)
def test_programs(seed, functions, tmp_path):
    check(seed, tmp_path, functions, statements=6)


@needs_threads(THREADS)
@cases(40, functions=2)
def test_programs_whose_threads_part_ways_around_barriers(seed, functions, tmp_path):
    check(seed, tmp_path, functions, statements=5, waits=True)
