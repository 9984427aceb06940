"""Fuzzes the readers of binaries and archives with atheris, which has to be installed.

Usage: python scripts/fuzz.py binary|wheel CORPUS -max_total_time=600 -timeout=10
CORPUS is a folder of small real binaries, or of small wheels.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["wheelyard"]):
    from wheelyard._audit import metadata, rules
    from wheelyard._binary import formats
    from wheelyard._binary.malformed import MalformedBinaryError
    from wheelyard._config.model import Settings
    from wheelyard._core.context import open_context
    from wheelyard._gpu import fatbin
    from wheelyard._systems.linux.binary import elf, initialisers
    from wheelyard._systems.macos import macho


def binary(file):
    with contextlib.suppress(MalformedBinaryError):
        if found := formats.read(file):
            _ = found.imports, found.exports, found.is_module, found.build_id, fatbin.targets(found)
        if isinstance(found, elf.Elf):
            _ = found.symbols, found.isa_level, initialisers.outside_code(found)
        for part in found.slices if isinstance(found, macho.MachO) else ():
            found.is_signed_right(part)


def wheel(file):
    rules.audit(context, [file], Settings())


def run_input(data):
    file = Path(folder, "demo-1.0-cp310-abi3-manylinux_2_28_x86_64.whl")
    file.write_bytes(data)
    target(file)


metadata.ask_twine = lambda *_: ""
target = {"binary": binary, "wheel": wheel}[sys.argv.pop(1)]
with tempfile.TemporaryDirectory() as folder, open_context(Path(folder)) as context:
    atheris.Setup(sys.argv, run_input)
    atheris.Fuzz()
