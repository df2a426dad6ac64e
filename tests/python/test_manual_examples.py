"""The examples in docs/."""

import doctest
from pathlib import Path

import pytest

from samples import needs_float64

DOCS = Path(__file__).resolve().parents[2] / "docs"


@needs_float64
@pytest.mark.parametrize(
    "page",
    ["capture.md", "cupy.md", "fft.md", "fusion.md", "kernels.md", "nn.md", "raw-kernels.md"],
)
def test_the_examples_print_what_the_page_shows(page):
    failed, attempted = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert attempted > 0
    assert failed == 0
