"""Has wheelyard build on this machine as it does on a Mac, with its own variables and commands.

Xcode is `support.xcode`. Python is Linux's, and answers for the locked one for macOS, whose
headers the build reads. Nothing that is built can be started, so there is no smoke test.

By hand, in a project's folder: PYTHONPATH=.../tests python -m support.mac_bench wheels
"""

import contextlib
import dataclasses
import shutil
import sys

import pytest

from support.project import DATA
from support.xcode import Xcode
from wheelyard._cli import cli
from wheelyard._core.context import open_context
from wheelyard._core.store import Entry
from wheelyard._systems import platforms, posix
from wheelyard._systems.macos import compiler
from wheelyard._toolchain import python
from wheelyard._toolchain.locked import LockedEnv

_INSTALL = LockedEnv.entry
_SITECUSTOMIZE = """
import _osx_support, importlib.machinery, platform, sys, sysconfig
import ctypes, subprocess, urllib.request

# Those last three have chosen their Linux code by now.
sys.platform = "darwin"
_osx_support._SYSTEM_VERSION = "14.7"
platform.system = lambda: "Darwin"
platform.machine = lambda: {arch!r}
platform.mac_ver = lambda *_: ("14.7", ("", "", ""), {arch!r})
importlib.machinery.EXTENSION_SUFFIXES = [sysconfig.get_config_var("EXT_SUFFIX"), ".abi3.so", ".so"]
sysconfig.get_config_vars().update(installed_base={prefix!r}, installed_platbase={prefix!r})
"""


@contextlib.contextmanager
def pretending(xcode, arch="arm64"):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(platforms, "host_names", lambda: ("macos", arch))
        patch.setattr(compiler, "XCRUN", str(xcode.system / "xcrun"))
        patch.setattr(posix, "SYSTEM_PATH", [str(xcode.system), "/usr/bin", "/bin"])
        patch.setattr(LockedEnv, "entry", lambda locked: _for_linux(locked, xcode))
        patch.setattr(python.Python, "cross_env", _answering_for_macos)
        yield


def _for_linux(locked, xcode):
    """Install Linux's programs in place of those for macOS."""
    spec = locked.env_spec
    if spec.platform.startswith("osx") and spec.family in ("tools", "ccache"):
        return Entry(xcode.tools, locked.inputs, {}, reused=True)
    if spec.platform.startswith("osx") and spec.family == "python":
        spec = dataclasses.replace(spec, platform="linux-64")
        return _INSTALL(LockedEnv(locked._context, spec, locked._adjust))
    return _INSTALL(locked)


def _answering_for_macos(version, scratch):
    prefix = _unsigned(version.target).entry().path
    data = next(prefix.glob("lib/python3*/_sysconfigdata__darwin_darwin.py"))
    folder = scratch / "cross-python"
    folder.mkdir()
    shutil.copy(data, folder)
    code = _SITECUSTOMIZE.format(prefix=str(prefix), arch=version.platform.arch)
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": str(folder), "_PYTHON_SYSCONFIGDATA_NAME": data.stem}


def _unsigned(locked):
    """The same files, installed as if for Linux. For macOS, rattler needs Apple's codesign."""
    copy = LockedEnv(locked._context, locked.env_spec, locked._adjust)
    copy.env_spec = dataclasses.replace(locked.env_spec, platform="linux-64")
    copy.inputs = {**locked.inputs, "signed": False}
    return copy


if __name__ == "__main__":
    with open_context(DATA) as context, pretending(Xcode(context)):
        sys.exit(cli.run(sys.argv[1:]))
