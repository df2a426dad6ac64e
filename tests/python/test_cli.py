"""`python -m clarray run` and `info`."""

import json
import signal
import subprocess
import sys

import pytest

import clarray
from python_process import (
    PACKAGE,
    RUN,
    environment,
    python,
    without_drivers,
    write,
    write_other_cupy,
)

INFO = ("-m", "clarray", "info")
PRINT_CUPY = "import cupy; print(cupy.__name__)"
PRINT_START = """
    import os, sys
    print(sys.argv, sys.path, __name__, __file__, __spec__ and __spec__.name, os.getcwd())
    print(sys.flags, sys.warnoptions, sys.stdout.write_through, sys.stdin.read())
    print(vars(sys.modules["__main__"]) is globals(), "numpy" in sys.modules)
"""


@pytest.mark.parametrize(
    "command",
    [
        ["mes données/$(prog) é.py", "a b", "", "é", "--help", "-m", "--", "--version", "*"],
        ["-m", "package.module", "-h", "-m", "x"],
        ["-m", "package"],
        ["package"],
        ["--", "-dash.py", "--"],
    ],
)
def test_program_starts_as_under_plain_python(tmp_path, command):
    for name in ("mes données/$(prog) é", "package/module", "package/__main__", "-dash"):
        write(tmp_path / f"{name}.py", PRINT_START)
    expected = python(*command, cwd=tmp_path, stdin="typed")
    assert python(*RUN, *command, cwd=tmp_path, stdin="typed").stdout == expected.stdout


@pytest.mark.parametrize(
    ("options", "launch"),
    [
        (["-O", "-W", "error"], ["-O", "-W", "error", "-m", "clarray"]),
        (["-uO"], ["-uOm", "clarray"]),
        (["-O"], ["-O", "-mclarray"]),
    ],
)
def test_interpreter_options_are_kept(tmp_path, options, launch):
    script = write(tmp_path / "script.py", PRINT_START)
    assert python(*launch, "run", script).stdout == python(*options, script).stdout


@pytest.mark.parametrize(("code", "status"), [("raise SystemExit(7)", 7), ("1 / 0", 1)])
def test_program_ends_as_under_plain_python(tmp_path, code, status):
    script = write(tmp_path / "script.py", code)
    assert python(*RUN, script, status=status).stderr == python(script, status=status).stderr


def test_ctrl_c_reaches_the_program(tmp_path):
    script = write(
        tmp_path / "script.py",
        """
        import signal, time
        # A test run in the background inherits an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            print("waiting", flush=True)
            time.sleep(60)
        finally:
            print("cleaned up")
        """,
    )
    command = [sys.executable, *RUN, script]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "waiting\n"
        process.send_signal(signal.SIGINT)
        assert process.stdout.read() == "cleaned up\n"
    assert process.returncode == -signal.SIGINT


def test_child_processes_get_clarray_too(tmp_path):
    script = write(
        tmp_path / "script.py",
        f"""
        import multiprocessing, subprocess, sys

        def print_cupy():
            {PRINT_CUPY}

        if __name__ == "__main__":
            subprocess.run([sys.executable, "-c", {PRINT_CUPY!r}], cwd="/")
            for method in ("spawn", "forkserver"):
                child = multiprocessing.get_context(method).Process(target=print_cupy)
                child.start()
                child.join()
            print_cupy()
        """,
    )
    process = python(*RUN, script, path=[write_other_cupy(tmp_path / "site")])
    assert process.stdout.split() == ["clarray"] * 4


def test_child_without_clarray_keeps_its_own_cupy(tmp_path):
    python("-m", "venv", "--without-pip", tmp_path / "venv")
    script = write(
        tmp_path / "script.py",
        f"""
        import os, subprocess
        startup = os.environ["PYTHONPATH"].split(os.pathsep)[0]
        subprocess.run(["venv/bin/python", "-c", {PRINT_CUPY!r}], env={{"PYTHONPATH": startup}})
        """,
    )
    process = python(*RUN, script, cwd=write_other_cupy(tmp_path))
    assert (process.stdout, process.stderr) == ("cupy\n", "")


def test_existing_sitecustomize_still_runs(tmp_path):
    site = write(tmp_path / "site" / "sitecustomize.py", "owner = 'the user'").parent
    script = write(
        tmp_path / "script.py",
        f"import sys; print(sys.modules['sitecustomize'].owner); {PRINT_CUPY}",
    )
    assert python(*RUN, script, path=[site]).stdout == "the user\nclarray\n"


def test_clarray_in_the_working_directory_is_found(tmp_path):
    script = write(tmp_path / "script.py", PRINT_CUPY)
    assert python(*RUN, script, cwd=PACKAGE.parent, PYTHONPATH=None).stdout == "clarray\n"


@pytest.mark.parametrize(("setting", "lines"), [(None, 1), ("0", 0)])
def test_device_is_named_once(tmp_path, setting, lines):
    script = write(tmp_path / "script.py", "import cupy; cupy.zeros(1).get(); cupy.zeros(2).get()")
    name = clarray._core.device_table()[0]["name"]
    assert python(*RUN, script, CLARRAY_ANNOUNCE=setting).stderr.count(name) == lines


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ([*RUN, "no such.py"], "clarray run: there is no script 'no such.py'"),
        ([*RUN, "-m", "no_such_module"], "No module named no_such_module"),
        ([*RUN], "clarray run: name a program"),
        ([*RUN, "-m"], "clarray run: name a program"),
        (["-E", *RUN, "-m", "this"], "clarray.alias_cupy()"),
    ],
)
def test_bad_run_says_why(command, message):
    process = python(*command, status=1, cwd=PACKAGE.parent)
    assert message in process.stderr
    assert "Traceback" not in process.stderr


def test_info_lists_every_device_and_marks_the_default():
    devices = clarray._core.device_table()
    headings = [f"[{device['index']}] {device['name']}" for device in devices]
    headings[0] += " (default)"
    assert [line for line in python(*INFO).stdout.splitlines() if line[:1] == "["] == headings


def test_info_json_follows_clarray_device():
    last = clarray._core.device_table()[-1]
    report = json.loads(python(*INFO, "--json", CLARRAY_DEVICE=last["index"]).stdout)
    assert report["version"] == clarray.__version__
    assert report["devices"][0].keys() == last.keys()
    assert report["devices"][0]["name"] == last["name"]


def test_info_names_a_choice_that_matches_no_device():
    error = python(*INFO, status=1, CLARRAY_DEVICE="no such card").stderr
    assert error.startswith("clarray info: ")
    assert "no such card" in error


def test_info_without_a_driver_says_what_to_install(tmp_path):
    process = python(*INFO, status=1, **without_drivers(tmp_path))
    assert process.stderr.startswith("clarray info: ")
    assert "install" in process.stderr.lower()


def test_info_json_without_a_driver_is_still_json(tmp_path):
    report = json.loads(python(*INFO, "--json", status=1, **without_drivers(tmp_path)).stdout)
    assert report["devices"] == []
    assert "install" in report["error"].lower()
