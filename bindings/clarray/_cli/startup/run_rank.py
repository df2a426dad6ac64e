"""Runs `SCRIPT [ARGS]` or `-m MODULE [ARGS]` as one rank of an MPI job, which ends if it fails.

Python would wait at exit for its threads and in MPI_Finalize, while the other ranks wait for this
one. Like sitecustomize.py, it imports neither clarray nor NumPy.
"""

import os
import runpy
import sys


def run_program() -> None:
    is_module = sys.argv[1] == "-m"
    del sys.argv[: 2 if is_module else 1]
    if not sys.flags.safe_path:
        sys.path[0] = os.getcwd() if is_module else os.path.dirname(os.path.realpath(sys.argv[0]))
    if is_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(os.path.abspath(sys.argv[0]), run_name="__main__")


def report(error: BaseException) -> int:
    """Prints what Python would, and gives the status with which it would exit."""
    if not isinstance(error, SystemExit):
        sys.excepthook(type(error), error, error.__traceback__)
    elif isinstance(error.code, int | None):
        return error.code or 0
    else:
        print(error.code, file=sys.stderr)
    return 1


def main() -> None:
    process = os.getpid()
    try:
        run_program()
    except BaseException as error:
        mpi = sys.modules.get("mpi4py.MPI")
        if mpi is None or os.getpid() != process or not mpi.Is_initialized() or mpi.Is_finalized():
            raise
        if status := report(error):
            sys.stdout.flush()
            mpi.COMM_WORLD.Abort(status)


if __name__ == "__main__":
    main()
