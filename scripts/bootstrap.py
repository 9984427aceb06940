"""Runs a Python module in this checkout's private environment, which it makes when needed.

Usage: python3 scripts/bootstrap.py MODULE [ARGUMENT...]
"""

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".nox" / "wheelyard"
WINDOWS = sys.platform == "win32"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")


def install():
    print("Setting up a private environment in .nox/wheelyard", file=sys.stderr)
    shutil.rmtree(VENV, ignore_errors=True)
    made = subprocess.run([sys.executable, "-m", "venv", VENV], stdout=sys.stderr)
    if made.returncode:
        sys.exit("error: Python cannot make a virtual environment.\nFix: install python3-venv.")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, "--editable", ".[test,lint]"], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("error: pip failed.\nFix: check the network, or set PIP_INDEX_URL to a mirror.")


def wait_for(lock):
    if not WINDOWS:
        import fcntl

        return fcntl.flock(lock, fcntl.LOCK_EX)
    import msvcrt

    while True:
        with contextlib.suppress(OSError):  # It gives up after ten seconds.
            return msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK, 1)


def main():
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("error: wheelyard needs Python 3.11 or newer.\nFix: set PYTHON to one.")
    VENV.parent.mkdir(exist_ok=True)
    stamp = VENV / "made-from"
    inputs = (ROOT / "pyproject.toml").read_bytes().partition(b"[tool.wheelyard")[0]
    wanted = hashlib.sha256(inputs + os.fsencode(ROOT)).hexdigest()
    with VENV.with_suffix(".lock").open("a") as lock:
        wait_for(lock)
        if not (PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted):
            install()
            stamp.write_text(wanted)
    module, *arguments = sys.argv[1:]
    if module == "nox":  # Its environment is ready, so it need not make one from the noxfile.
        arguments = ["--script-mode", "none", "--noxfile", str(ROOT / "noxfile.py"), *arguments]
    if WINDOWS:  # There, exec would return to the prompt while the command still runs.
        sys.exit(subprocess.call([PYTHON, "-m", module, *arguments]))
    os.execv(PYTHON, [str(PYTHON), "-m", module, *arguments])


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
