"""Runs the tests of tests/cpp and tests/python again, in processes with other settings."""

import os
import subprocess
import sys
from pathlib import Path

from python_process import environment

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("CLARRAY_BUILD", "build/release")

# The files that compare ops and users' kernels with NumPy.
OPS = (
    "test_array_routines.py",
    "test_capture.py",
    "test_captured_updater.py",
    "test_cases.py",
    "test_casts.py",
    "test_chainer_functions.py",
    "test_chainer_hook.py",
    "test_complex.py",
    "test_creation.py",
    "test_distributions.py",
    "test_einsum.py",
    "test_elementwise.py",
    "test_fft.py",
    "test_filtered_reductions.py",
    "test_generator.py",
    "test_geometries.py",
    "test_histograms.py",
    "test_indexing.py",
    "test_joining.py",
    "test_linalg.py",
    "test_linalg_routines.py",
    "test_manipulation.py",
    "test_masks.py",
    "test_nn_activations.py",
    "test_nn_batch_norm.py",
    "test_nn_convolution.py",
    "test_nn_pooling.py",
    "test_nn_recurrent.py",
    "test_nn_spatial_transformer.py",
    "test_padding.py",
    "test_products.py",
    "test_random.py",
    "test_random_programs.py",
    "test_reductions.py",
    "test_routines.py",
    "test_scans.py",
    "test_scatter_add.py",
    "test_sets.py",
    "test_signals.py",
    "test_sorting.py",
    "test_special.py",
    "test_statistics.py",
    "test_transposes.py",
    "test_ufunc_calls.py",
    "test_ufunc_methods.py",
    "test_ufuncs.py",
    "test_user_kernel_elementwise.py",
    "test_user_kernel_errors.py",
    "test_user_kernel_language.py",
    "test_user_kernel_math.py",
    "test_user_kernel_reduction.py",
    "test_variance.py",
)


def run(*command, **settings):
    """Runs a command in `environment(**settings)`. It must succeed."""
    status = subprocess.call(command, cwd=ROOT / "tests" / "python", env=environment(**settings))
    assert status == 0, f"{command[0]} failed; see its output"


def run_cpp(*options, program=BUILD / "tests" / "cpp" / "device_tests", **settings):
    run(program, "--gtest_brief=1", *options, **settings)


def run_product_grid(tests="Product*", **settings):
    """Every case of the C++ tests of products that the GoogleTest filter `tests` selects."""
    run_cpp(f"--gtest_filter={tests}", PRODUCT_GRID=1, **settings)


def run_python(*selection, **settings):
    run(sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *selection, **settings)


def run_ops(language, **settings):
    if language == "cpp":
        run_cpp(**settings)
    else:
        run_python(*OPS, **settings)
