"""Chooses the cases and runs them, printing each row as it finishes."""

import contextlib
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from clarray import _core
from clarray._bench import rehearsal, table
from clarray._bench.case import Case, Lengths, Row, Suite
from clarray._bench.inputs import Inputs
from clarray._bench.libraries import TRAINING_MODES, Library
from clarray._bench.measure import Job, measure
from clarray._bench.report import Report, Section
from clarray._bench.sampling import Samples
from clarray._bench.training.processes import measure_in_processes

_LARGE = 2**20
_BRISK_CASES_FOR_A_RELEASE = 16  # they have the same shapes, so they reuse memory
_MOST_FLOPS_WITHOUT_BLAS = 2**28  # NumPy has none for float16

Plan = list[tuple[Suite, list[Case]]]


@dataclass(frozen=True)
class Options:
    short: bool = False
    filters: Sequence[str] = ()
    sizes: Sequence[int] = ()
    dtypes: Sequence[str] = ()
    seed: int | None = None
    seconds: float = 0.05
    always_numpy: bool = False  # even on large arrays beside a peer on a GPU


def _left_out(suite: Suite) -> list[str]:
    return [*suite.without, *(() if suite.in_processes else TRAINING_MODES)]


def _taking_part(suite: Suite, libraries: list[Library]) -> list[Library]:
    return [library for library in libraries if library.name not in _left_out(suite)]


def most_elements(suite: Suite, libraries: list[Library]) -> int:
    """The size of the largest array that leaves room on the device for every library's work."""
    device = _core.device_table()[0]
    sharing = sum(
        library.on_gpu == libraries[0].on_gpu for library in _taking_part(suite, libraries)
    )
    most: int = min(
        device["memory"] // (suite.bytes_for_an_element * sharing), device["max_allocation"] // 16
    )
    return most if libraries[0].on_gpu else min(most, suite.most_on_cpu)


def choose_cases(suite: Suite, options: Options, most: int) -> list[Case]:
    sizes = suite.sizes(most)
    if options.sizes and not suite.fixed_sizes:
        sizes = list(options.sizes)
    elif options.short and suite.short_sizes:
        sizes = [size for size in sizes if size in suite.short_sizes]

    def is_wanted(case: Case) -> bool:
        text = f"{case.kind} {case.name}".lower()
        matches = any(word.lower() in text for word in options.filters or [""])
        return matches and (case.short or not options.short)

    chosen = []
    for dtype in options.dtypes or suite.dtypes[: 1 if options.short else None]:
        for size in sizes:
            cases = suite.cases(size, Lengths(options.seed))
            if any(map(is_wanted, cases)):
                cases = [case for case in cases if is_wanted(case) or case.name == suite.baseline]
                chosen += [replace(case, size=size, dtype=dtype) for case in cases]
    return chosen


def run(plan: Plan, libraries: list[Library], options: Options, report: Report) -> None:
    """Adds to `report` row by row, so an interrupted run keeps what it has measured."""
    inputs = Inputs(max(case.elements for _, cases in plan for case in cases))
    for suite, cases in plan:
        section = Section(suite.name, list(suite.figures), without=_left_out(suite))
        report.sections.append(section)
        table.print_heading(report, section)
        jobs = [_make_job(suite, case, _taking_part(suite, libraries), options) for case in cases]
        for _, row, present in _measure(suite, jobs, inputs, options):
            row.seconds = {name: statistics.median(times) for name, times in row.rounds.items()}
            row.on_gpu = [it.name for it in present if it.on_gpu and it.name in row.seconds]
            section.rows.append(row)
            if "clarray" in row.seconds:
                row.figures = {name: get(row, section.rows) for name, get in suite.figures.items()}
            table.print_row(report, section, row)
        section.summary = suite.summarize(section.rows, report.peers(section))
        table.print_summary(section)


def _is_large(suite: Suite, case: Case) -> bool:
    return (case.size if suite.brisk else case.elements) > _LARGE or suite.in_processes


def _make_job(suite: Suite, case: Case, libraries: list[Library], options: Options) -> Job:
    row = Row.of(case)
    has_gpu_peer = any(library.on_gpu and not library.is_ours for library in libraries)
    skips_numpy = (_is_large(suite, case) and has_gpu_peer and not options.always_numpy) or (
        case.dtype == "float16" and case.flops > _MOST_FLOPS_WITHOUT_BLAS
    )
    for library in libraries:
        if case.variants.get(library.name, case.op) is None:
            row.outcomes[library.name] = "absent"
        elif library.name == "numpy" and skips_numpy:
            row.outcomes[library.name] = "skipped"
    present = [library for library in libraries if library.name not in row.outcomes]
    return case, row, present


def _measure(suite: Suite, jobs: list[Job], inputs: Inputs, options: Options) -> Iterator[Job]:
    if suite.in_processes:
        yield from measure_in_processes(jobs, options.seconds)
        return
    samples = Samples(inputs) if suite.brisk else None
    if samples and (processes := rehearsal.useful_processes(jobs)):
        samples.known |= rehearsal.rehearse(suite, jobs, options.seed, processes)
    between_releases = _BRISK_CASES_FOR_A_RELEASE if suite.brisk else 1
    for number, job in enumerate(jobs):
        case, _, present = job
        measure(job, inputs, options.seconds, samples)
        if _is_large(suite, case) and number % between_releases == 0:
            for library in present:
                with contextlib.suppress(Exception):  # one that has failed for good
                    library.release()
        yield job
