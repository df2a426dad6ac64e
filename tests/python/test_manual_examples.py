"""The Python examples in the README and in docs/."""

import re
from pathlib import Path

import pytest

from python_process import python, run_code
from samples import needs_float64
from several_devices import two_devices

ROOT = Path(__file__).resolve().parents[2]


def examples_in(page):
    text = page.read_text(encoding="utf-8")
    return re.findall(r"^```(?:python|pycon)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


PAGES = [page for page in sorted((ROOT / "docs").glob("*.md")) if examples_in(page)]


@needs_float64
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(page):
    assert all(example.startswith(">>> ") for example in examples_in(page))
    settings = two_devices() if page.name == "parallel.md" else {}
    python("-X", "utf8", "-m", "doctest", page, **settings)


def test_the_readme_prints_what_its_comment_shows():
    (example,) = examples_in(ROOT / "README.md")
    shown = re.search(r"print\(.*\)  # (.*)", example)[1]
    printed = run_code(example, "import cupy; assert cupy is cp").stdout
    assert printed == shown + "\n"
