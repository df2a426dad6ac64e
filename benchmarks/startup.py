"""Times `import clarray`, and Chainer's first step on an MLP with empty caches and with full ones.

python benchmarks/startup.py clarray cupy
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile

# Of the two libraries, and of their drivers.
CACHES = ("CLARRAY_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR")

IMPORT = """
import time, numpy
start = time.perf_counter()
import {library}
print(time.perf_counter() - start)
"""

FIRST_STEP = """
from clarray._bench.training.networks import NETWORKS
from clarray._bench.training.trainer import Trainer
trainer = Trainer(next(it for it in NETWORKS if it.name == "MLP"), "{library}", "float32")
trainer.library.wait()
print(trainer.time(1))
"""


def seconds(program: str, library: str, caches: str) -> float:
    """What a new process prints."""
    settings = {name: os.path.join(caches, name) for name in CACHES}
    settings["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has its bytecode
    command = [sys.executable, "-c", program.format(library=library)]
    return float(subprocess.check_output(command, env=os.environ | settings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+", choices=["clarray", "cupy"])
    print("ms        import    cold    warm")
    for library in parser.parse_args().libraries:
        with tempfile.TemporaryDirectory() as caches:
            cold, warm = (seconds(FIRST_STEP, library, caches) for _ in range(2))
            imported = statistics.median(seconds(IMPORT, library, caches) for _ in range(5))
        print(f"{library:8}", *(f"{1e3 * each:7.0f}" for each in (imported, cold, warm)))


if __name__ == "__main__":
    main()
