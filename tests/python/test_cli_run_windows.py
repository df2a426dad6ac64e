"""`python -m clarray run` as on Windows, where the program is a child process. It needs no device.

On other systems, `platform.system` is made to say Windows.
"""

import os
import signal
import subprocess
import sys

import pytest

from python_process import RUN, environment, python, write


@pytest.fixture
def site(tmp_path):
    code = "import os, platform; platform.system = lambda: 'Windows'; del os.execve"
    return write(tmp_path / "site" / "sitecustomize.py", code).parent


def test_arguments_input_and_status_pass_through(site, tmp_path):
    script = write(
        tmp_path / "my script.py",
        "import cupy, sys; print(cupy.__name__, sys.argv[1:], input()); sys.exit(7)",
    )
    arguments = ["a b", "", 'say "x"', "C:\\folder\\"]
    process = python(*RUN, script, *arguments, path=[site], stdin="typed", status=7)
    assert process.stdout == f"clarray {arguments} typed\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C would reach the test run's console")
def test_the_program_decides_what_ctrl_c_means(site, tmp_path):
    script = write(
        tmp_path / "script.py",
        """
        import time
        try:
            print("waiting", flush=True)
            time.sleep(60)
        except KeyboardInterrupt:
            time.sleep(0.5)
            print("saved a snapshot")
        """,
    )
    with subprocess.Popen(
        [sys.executable, *RUN, script],
        env=environment([site]),
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        assert process.stdout.readline() == "waiting\n"
        os.killpg(process.pid, signal.SIGINT)  # as a console does
        assert process.stdout.read() == "saved a snapshot\n"
    assert process.returncode == 0


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has 32-bit statuses")
def test_the_status_of_a_crash_passes_through(tmp_path):
    script = write(tmp_path / "script.py", "import os; os._exit(0xC0000005 - 2**32)")
    python(*RUN, script, status=0xC0000005)
