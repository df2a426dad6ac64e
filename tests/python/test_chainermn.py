"""Stock ChainerMN under mpiexec. The ranks' code is in rank_programs.py."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from python_process import RUN, python, write
from several_devices import two_devices
from simulator import simulated, slow

PROGRAMS = Path(__file__).with_name("rank_programs.py")
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": 1,
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",  # containers forbid the others
}


def mpiexec(ranks, *arguments, run=RUN, **settings):
    command = "-n", str(ranks), sys.executable, *run, PROGRAMS, *arguments
    return python(*command, executable="mpiexec", **OPEN_MPI | two_devices() | settings)


@pytest.mark.parametrize("ranks", [2, slow(3), slow(4)])
@pytest.mark.parametrize(
    "program",
    [
        "train_as_one_device",
        "double_buffer",
        "normalize_over_all_ranks",
        "evaluate",
        "capture",
        "average_over_buckets",
        "average_odd_gradients",
        "send_arrays",
    ],
)
def test_ranks(program, ranks):
    mpiexec(ranks, program)


@pytest.mark.parametrize("ranks", [2, slow(3)])
def test_pieces_pass_through_pinned_memory(ranks):
    assert "refused" not in mpiexec(ranks, "average_over_buckets", **simulated("radeon")).stderr


@pytest.mark.parametrize(
    "failure, step, run, message",
    [
        ("raise", 9, RUN, "ZeroDivisionError"),
        ("raise", 5, (), "Rank 1 failed"),
        ("exit", 5, RUN, "no data"),
        ("kill", 5, RUN, "signal 9"),
    ],
)
def test_a_failed_rank_ends_the_job_and_its_checkpoint_resumes(
    tmp_path, failure, step, run, message
):
    program, status = ("checkpoint", tmp_path, str(step)), 137 if failure == "kill" else 1
    assert message in mpiexec(2, *program, failure, run=run, status=status).stderr
    mpiexec(2, *program)
    assert not list(tmp_path.glob("run.*"))


@pytest.mark.parametrize("program", [["link.py"], ["-m", "folder.script"]])
def test_a_rank_starts_and_ends_as_any_program_does(tmp_path, program):
    code = "import sys; print(__name__, __file__, sys.argv[1:], sys.path); sys.exit(3)"
    (tmp_path / "link.py").symlink_to(write(tmp_path / "folder" / "script.py", code))
    alone, as_rank = (
        python(*RUN, *program, "-m", "é", cwd=tmp_path, status=3, PMI_RANK=rank).stdout
        for rank in (None, 0)
    )
    assert as_rank == alone


@pytest.fixture
def two_hosts(tmp_path):
    """Options for an mpiexec in one network namespace to start a rank there and one in another."""
    if os.geteuid() != 0 or not shutil.which("ip"):
        pytest.skip("network namespaces need root and iproute2")
    first, second = names = [f"clarray-{os.getpid()}-{n}" for n in (1, 2)]
    steps = [f"netns add {name}" for name in names]
    steps += [f"-n {first} link add wire type veth peer name wire netns {second}"]
    for n, name in enumerate(names, 1):
        steps += [f"-n {name} address add 192.0.2.{n}/24 dev wire"]
        steps += [f"-n {name} link set {device} up" for device in ("wire", "lo")]
    remote_shell = f"""\
        #!/bin/sh
        shift
        exec ip netns exec {second} unshare --uts sh -c "hostname second; $*"
    """
    agent = write(tmp_path / "agent", remote_shell)
    agent.chmod(0o755)
    try:
        for step in steps:
            subprocess.run(["ip", *step.split()], check=True)
        yield first, ["--host", "192.0.2.1,192.0.2.2", "--mca", "plm_rsh_agent", agent]
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], check=False)


@pytest.mark.slow
def test_ranks_on_two_hosts(two_hosts):
    namespace, options = two_hosts
    job = "mpiexec", "-n", "2", *options, sys.executable, *RUN, PROGRAMS, "train_as_one_device"
    inside = "netns", "exec", namespace
    python(*inside, *job, executable="ip", **OPEN_MPI | two_devices())
    counters = subprocess.check_output(["ip", *inside, "cat", "/proc/net/dev"], text=True)
    assert int(counters.split("wire:")[1].split()[0]) > 10_000
