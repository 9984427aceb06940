"""A precompiled header changes how fast a file compiles, and never what it compiles to."""

import uuid

from support import wheels

HEADER = """
#pragma once
#include <cstddef>
#define HAS_HEADER
#ifdef WIDE
#define WIDTH "wide"
#else
#define WIDTH "narrow"
#endif
"""
# What comes before the header, and what the file must then hold.
FILES = {
    "plain": ("", "narrow precompiled"),
    "unrelated": ('#include <cmath>\n#define OTHER\n#include "list.h"', "narrow precompiled"),
    "defines": ("#define WIDE", "wide plain"),
    "configured": ('#include "config.h"', "wide plain"),
}
# A file sees HAS_HEADER before it includes the header only if that was precompiled.
SOURCE = """
#ifdef HAS_HEADER
#define HOW "precompiled"
#else
#define HOW "plain"
#endif
{before}
#include "heavy.h"
#define WIDE
const char *{name} = "{name}: " WIDTH " " HOW ", {unique}";
"""


def test_a_file_that_configures_the_header_is_compiled_plainly(project):
    project.plain('compiler = "clang"\nbuild.precompiled-headers = ["heavy.h"]\n')
    project.write("heavy.h", HEADER), project.write("config.h", "#define WIDE\n")
    project.write("list.h", "#define WIDE\n#undef WIDE\n")
    commands = []
    for name, (before, _) in FILES.items():
        project.write(f"{name}.cc", SOURCE.format(before=before, name=name, unique=uuid.uuid4()))
        commands.append(f"clang++ -I. -fPIC -MD -MT {name}.o -MF a.d -o {name}.o -c {name}.cc")
    commands.append("clang++ -shared *.o -o demo/libcore.so")
    project.write("hook.py", f"import os; assert not os.system({' && '.join(commands)!r})")
    project.call("wheels")
    library = wheels.read(project.wheel, "demo/libcore.so")
    for name, (_, expected) in FILES.items():
        assert f"{name}: {expected},".encode() in library, name
