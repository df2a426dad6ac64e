"""A round trip from pageable host memory to the device and back."""

from typing import Any

from clarray._bench.case import Case, Input, Lengths, Suite
from clarray._bench.libraries import torch_device
from clarray._bench.summaries import gigabytes_per_second, mean_and_worst


def _with_numpy(numpy: Any, host: Any) -> Any:
    return host.copy().copy()


def _with_torch(torch: Any, host: Any) -> Any:
    return torch.from_numpy(host).to(torch_device(torch), copy=True).to("cpu", copy=True).numpy()


def _cases(size: int, length: Lengths) -> list[Case]:
    case = Case(
        "to the device and back",
        lambda xp, host: xp.asnumpy(xp.array(host)),
        [Input((length(size),), on_host=True)],
        variants={"numpy": _with_numpy, "torch": _with_torch},
        reference=_with_numpy,
        split=-1,
        exact=True,
        short=True,
    )
    return [case]


SUITE = Suite(
    "transfers",
    _cases,
    sizes=lambda most: [1000, 100_000, min(2**24, most // 4)],
    summarize=mean_and_worst,
    figures={"GB/s": gigabytes_per_second},
)
