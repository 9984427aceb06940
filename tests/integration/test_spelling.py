"""A short text is found in the instructions that real compilers make of it."""

import pytest
from support.native import NativeBuilder

from wheelyard._systems.linux.binary import elf
from wheelyard._systems.linux.repair import spelling

# The constant is "libgpu.s".
SOURCE = "void name(char *out) { *(long *)out = 0x732e75706762696c; ((short *)out)[4] = 'o'; }"


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
def test_a_name_is_found_in_instructions(context, project, arch):
    builder = NativeBuilder(context, project, arch)
    builder.library("libnames.so", SOURCE, "-O2")
    library = elf.require(builder.folder / "libnames.so")

    assert not spelling.stores(library, b"libgpu")
    assert spelling.builds(library, b"libgpu.so")
    assert not spelling.builds(library, b"libcpu.so")
