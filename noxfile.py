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
    # Three workers keep two cores busy, since tests also wait for downloads and the disk.
    workers = ("-n", "3", "--dist=loadfile", "--no-loadscope-reorder")
    session.run(sys.executable, "-m", "pytest", *workers, *session.posargs)
