"""Stock Chainer's training step, beside a twin in PyTorch: upload, forward, backward and update.

A batch is halved until the elements that the layers with weights give fit in the size.
"""

import functools
from dataclasses import replace

from clarray._bench.case import Case, Lengths, Row, Suite
from clarray._bench.libraries import CAPTURED
from clarray._bench.training.networks import NETWORKS


def _cases(size: int, length: Lengths) -> list[Case]:
    cases = []
    for network in NETWORKS:
        batch = network.batch
        while batch * network.elements > size:
            batch //= 2
        if batch:
            fitted = functools.partial(replace, network, batch=batch)
            cases.append(Case(f"{network.name}, batch {batch}", fitted))
    return cases


def _describe(row: Row, name: str) -> str:
    times = [1e3 * each for each in row.rounds[name]]
    text = f"{1e3 * row.seconds[name]:.2f} ms ({min(times):.2f} to {max(times):.2f})"
    if row.late_compiles[name]:
        text += f", with {row.late_compiles[name]} late compiles"
    if name in row.pool_bytes:
        pool, arrays = row.pool_bytes[name] / 2**20, row.array_bytes[name] / 2**20
        text += f"; pool {pool:.0f} MiB, arrays {arrays:.0f} MiB"
    text += "; losses " + " ".join(f"{loss:.5g}" for loss in row.losses[name])
    for ours in ("clarray", CAPTURED):
        if name in (ours, CAPTURED) or ours not in row.seconds:
            continue
        text += f"; {ours} is {row.seconds[name] / row.seconds[ours]:.2f}x as fast"
        if {ours, name} <= row.pool_bytes.keys():
            text += f", with {row.pool_bytes[ours] / row.pool_bytes[name]:.2f}x the pool"
    return text


def _summarize(rows: list[Row], peers: list[str]) -> list[str]:
    lines = ["A step (the fastest and slowest round), the peak memory, and the first losses:"]
    for row in rows:
        lines.append(f"{row.name}, {row.dtype}")
        lines += [f"  {name:<18}{_describe(row, name)}" for name in row.seconds]
    return lines


SUITE = Suite(
    "chainer",
    _cases,
    sizes=lambda most: [min(2**29, most)],
    summarize=_summarize,
    in_processes=True,
    without=("pyopencl", "clblast"),
    bytes_for_an_element=40,
)
