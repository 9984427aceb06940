"""Keeps `--python` from taking a wheel past the test of a Python that the config lists."""

from collections.abc import Iterable

from wheelyard._core.errors import UsageError
from wheelyard._release.wheelhouse import TargetBuild
from wheelyard._wheel.unpacked import runs_on


def refuse(build: TargetBuild, pythons: Iterable[str], test: str) -> None:
    """Refuse a wheel that reaches the users of one of ``pythons`` without ``test`` on it.

    A gate tests a wheel on the Pythons that its build was asked for. But a py3-none or an abi3
    wheel installs on the others too.
    """
    served = {python for wheel in build.wheels for python in wheel.pythons}
    for python in pythons:
        if python in served:
            continue
        for wheel in build.wheels:
            if runs_on(wheel.file, python):
                raise UsageError(
                    f"{wheel.file} also installs on Python {python}, and has not passed"
                    f" {test} there.",
                    f"add --python {python}, or leave --python out.",
                )
