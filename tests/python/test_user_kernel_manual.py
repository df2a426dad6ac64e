"""The examples in docs/kernels.md."""

import doctest
from pathlib import Path

from samples import needs_float64

PAGE = Path(__file__).resolve().parents[2] / "docs" / "kernels.md"


@needs_float64
def test_the_examples_print_what_the_page_shows():
    failed, attempted = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert attempted > 0
    assert failed == 0
