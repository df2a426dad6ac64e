"""Runs Chainer's examples unedited: checks their losses against NumPy's, and times them.

Needs Chainer's repository, and what the examples import: nltk, pillow and progressbar2.
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import data
import numpy

import clarray.cupyx

EXAMPLES = {
    "mnist": "mnist/train_mnist.py",
    "cifar": "cifar/train_cifar.py",
    "ptb": "ptb/train_ptb.py",
    "word2vec": "word2vec/train_word2vec.py",
    "seq2seq": "seq2seq/seq2seq.py ../source.txt ../target.txt ../vocabulary.txt ../vocabulary.txt",
    "vae": "vae/train_vae.py",
    "dcgan": "dcgan/train_dcgan.py",
    "imagenet": "imagenet/train_imagenet.py ../images.txt ../images.txt -R .. -m ../mean.npy",
}
# With one loader, each run gets the same crops. NumPy takes minutes over seq2seq's 1,024 units.
WHILE_CHECKING = {"imagenet": "--loaderjob 1", "seq2seq": "--unit 256"}
# Of a loss from NumPy's, as a share of that. Rounding grows with each step of training.
MOST_DRIFT = 0.05
LIBRARIES = ["clarray", *(["cupy"] if importlib.util.find_spec("cupy") else [])]


def probe(options: argparse.Namespace, name: str, library: str, measure: str, steps: int) -> Any:
    script, *arguments = EXAMPLES[name].split()
    if measure == "losses":
        arguments += WHILE_CHECKING.get(name, "").split()
    with tempfile.TemporaryDirectory(dir=os.environ["CHAINER_DATASET_ROOT"]) as folder:
        result = Path(folder, "result.json")
        command = [sys.executable, Path(__file__).resolve().with_name("probe.py"), library, measure]
        command += [str(steps), result, options.examples.resolve() / script, *arguments]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            raise RuntimeError(f"{name} failed on {library}:\n{run.stderr[-3000:]}")
        return json.loads(result.read_text())


def check_losses(options: argparse.Namespace) -> bool:
    def follows(name: str) -> bool:
        expected, *losses = (
            numpy.array(probe(options, name, library, "losses", options.checked_steps))
            for library in ("numpy", *LIBRARIES)
        )
        drifts = [numpy.abs(it / expected - 1).max(axis=1) for it in losses]
        line = f"{name:9} NumPy's loss {expected[0, 0]:.4g} to {expected[-1, 0]:.4g}"
        for library, drift in zip(LIBRARIES, drifts, strict=True):
            line += f"; {library} differs by {drift[0]:.0e} at first and {drift.max():.0e} at most"
        print(line)
        return bool(drifts[0].max() <= MOST_DRIFT)

    with ThreadPoolExecutor(max(1, (os.cpu_count() or 1) // 2)) as threads:
        return all(list(threads.map(follows, options.only)))


def time_steps(options: argparse.Namespace) -> None:
    for name in options.only:
        line = f"{name:9}"
        times = []
        for library in LIBRARIES:
            rounds = probe(options, name, library, "times", options.timed_steps)
            times.append(statistics.median(rounds))
            line += f" {library} {times[-1] * 1e3:8.2f} ms"
        print(line + "".join(f" {peer / times[0]:6.2f}x" for peer in times[1:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path, help="the folder `examples` of Chainer 7.8.1")
    parser.add_argument("--only", nargs="+", choices=EXAMPLES, default=list(EXAMPLES))
    parser.add_argument("--checked-steps", type=int, default=8, help="0 to skip the check")
    parser.add_argument("--timed-steps", type=int, default=60, help="0 to skip the timing")
    options = parser.parse_args()
    print(clarray.cupyx.get_runtime_info())
    with tempfile.TemporaryDirectory() as folder:
        data.write_all(Path(folder))
        os.environ["CHAINER_DATASET_ROOT"] = folder
        all_follow = options.checked_steps == 0 or check_losses(options)
        if options.timed_steps > 0:
            time_steps(options)
    sys.exit(0 if all_follow else "some losses do not follow NumPy's")


if __name__ == "__main__":
    main()
