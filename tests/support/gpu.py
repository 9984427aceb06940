"""A stand-in for a machine with a GPU: a library with the driver's name, and a file below /dev."""

import contextlib
import shutil
import tempfile

from support.project import DATA, run

# A project's test that passes with no GPU too, as many real ones do.
LENIENT_TEST = """
import ctypes, demo
try:
    assert ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
except OSError:
    print("skipped")
"""


@contextlib.contextmanager
def machine(folder, capability=90, version=13000, is_busy=False):
    """Yield the variables of such a machine. A sandbox's own /dev would lack the file."""
    folder.mkdir(parents=True)
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as node:
        facts = {"NODE": f'"{node.name}"', "CAPABILITY": capability, "VERSION": version}
        defines = [f"-D{name}={value}" for name, value in facts.items()]
        defines.append(f"-DIS_BUSY={int(is_busy)}")
        run("gcc", "-shared", "-fPIC", *defines, DATA / "libcuda.c", "-o", folder / "libcuda.so.1")
        shutil.copy(folder / "libcuda.so.1", folder / "libnvidia-ml.so.1")
        yield {"LD_LIBRARY_PATH": str(folder)}
