# /// script
# dependencies = ["nox", "wheelyard[test] @ file:."]
# ///
import sys

import nox

import wheelyard

wheelyard.add_sessions()


@nox.session(venv_backend="none", default=False)
def tests(session):
    """Run wheelyard's own tests."""
    session.run(
        sys.executable,
        "-m",
        "pytest",
        "-n",
        "2",
        "--dist=loadfile",
        "--no-loadscope-reorder",
        *session.posargs,
    )
