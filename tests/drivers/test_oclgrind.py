"""Oclgrind interprets kernels, and reports races, stray accesses and divergent barriers."""

import re
from pathlib import Path

import pytest

from python_process import run_code
from simulator import simulated
from suites import ROOT, run_cpp, run_product_grid, run_python

pytestmark = pytest.mark.slow

OCLGRIND = {
    "OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "CLARRAY_DEVICE": None,
    "OCLGRIND_CHECK_API": 1,
    "OCLGRIND_DATA_RACES": 1,
}

SMALL_KERNELS = Path(__file__).parent / "small_kernels.py"
USER_KERNELS = (
    "test_raw_kernel_cuda.py::test_atomics_on_shared_and_global_memory",
    "test_raw_kernel_cuda.py::test_casts_of_pointers",
    "test_raw_kernel_cuda.py::test_threads_that_part_ways_around_barriers",
    "test_user_kernel_elementwise.py::test_integer_atomics",
    "test_user_kernel_elementwise.py::test_raw_arrays_take_an_index_for_each_axis",
    "test_user_kernel_errors.py::test_an_index_out_of_range_raises_and_touches_nothing",
    "test_user_kernel_language.py",
    "test_user_kernel_math.py::test_special_functions_that_opencl_lacks[float32]",
    "test_user_kernel_reduction.py::test_post_map_sees_scalars_raw_arrays_and_the_old_output",
)

# The files that each shape of kernel has no use for.
CPU_ONLY = {"map_runs.cl", "reduce_columns.cl", "reduce_rows.cl", "totals.cl"}
CPU_ONLY |= {"lanes.cl", "direct_planes.cl", "rows.cl", "condense.cl", "chase.cl", "select.cl"}
CPU_ONLY |= {file.name for file in (ROOT / "kernels/cpu_math").iterdir()}
COOPERATIVE = {"tiles.cl", "group.cl", "count.cl", "held_panel.cl"}
UNUSED = {
    "gpu": CPU_ONLY | {"blocks.cl", "gathers.cl", "solo.cl"},
    "embedded": CPU_ONLY | COOPERATIVE | {"map_tiles.cl", "bins.cl"},
    "cpu": COOPERATIVE | {"map.cl", "reduce.cl", "carry.cl"},
}


def findings(capfd):
    """All that went to standard error, but for the compiler's count of its warnings."""
    output, errors = capfd.readouterr()
    with capfd.disabled():
        print(output)
    return re.sub(r"\d+ warnings? generated\.\n", "", errors)


def files_not_compiled(cache):
    """The disk cache keeps each program's source, and so the first line of each of its files."""
    sources = b"".join(file.read_bytes() for file in cache.rglob("*.bin"))
    files = (ROOT / "kernels").rglob("*.cl")
    return {file.name for file in files if file.read_bytes().splitlines()[0] not in sources}


@pytest.mark.parametrize("shape", UNUSED)
def test_every_kernel_file_is_clean(shape, tmp_path, capfd):
    settings = OCLGRIND | {"CLARRAY_KERNEL_SHAPE": shape, "CLARRAY_CACHE_DIR": tmp_path}
    run_python("--capture=no", SMALL_KERNELS, *USER_KERNELS, **settings)
    run_cpp("--gtest_filter=ProductConvolution*", **settings)  # each method, whatever it costs
    run_product_grid("*Unrolled*/long_stride", **settings)  # which a CPU cannot take in lanes
    without_float64 = settings | simulated("radeon")
    del without_float64["OCLGRIND_CHECK_API"]  # it refuses a valid query by the simulator
    run_python("--capture=no", f"{SMALL_KERNELS}::test_casts_of_float64", **without_float64)
    assert findings(capfd) == ""
    assert files_not_compiled(tmp_path) == UNUSED[shape]


@pytest.mark.parametrize("shape", UNUSED)
def test_every_product_is_clean(shape, capfd):
    tests = "Product*:-*lblast*:*TakesTheNextTile*"  # that one makes a build fail
    if shape == "cpu":
        tests += ":*Bools*"  # Oclgrind widens a vector of true bits to 255, where LLVM means 1
    run_product_grid(tests, CLARRAY_KERNEL_SHAPE=shape, **OCLGRIND)
    assert findings(capfd) == ""


def test_clblast_is_clean(capfd):
    """Its kernels have one shape. Oclgrind charges Xgemm with XgemmDirect's local memory too."""
    run_product_grid("Product*lblast*", OCLGRIND_LOCAL_MEM_SIZE=1 << 18, **OCLGRIND)
    assert findings(capfd) == ""


def test_a_race_would_be_found():
    code = """
        import clarray
        race = clarray.ElementwiseKernel("", "raw int32 y", "y[0] = i")
        race(clarray.empty(1, "int32"), size=2).get()
    """
    assert "data race" in run_code(code, CLARRAY_KERNEL_SHAPE="gpu", **OCLGRIND).stderr
