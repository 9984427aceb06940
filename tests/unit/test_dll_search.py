"""The lines that a repair adds to an `__init__.py` for Windows."""

import ast
import re

import pytest

from wheelyard._core.errors import WheelyardError
from wheelyard._facts.closure import SITE
from wheelyard._facts.code import Code
from wheelyard._systems.windows import dll_search

PATCH = dll_search.Patch({f"{SITE}/démo.libs"}, {"late.dll"}, {"big": {"big.dll"}})


def patched(tmp_path, source):
    file = tmp_path / "__init__.py"
    file.write_bytes(source)
    dll_search.insert(PATCH, file, f"{SITE}/demo")
    return file


@pytest.mark.parametrize(
    ("source", "position"),
    [
        (b"", 0),
        (b"# Only a comment", 0),
        (b"#!/usr/bin/env python\nimport a", 0),
        (b'"""Text."""', 1),
        (b"'Text.'; import a\n", 1),
        (b'("Two"\n "parts")\r\nimport a\r\n', 1),
        (b'"no docstring".upper()\n', 0),
        (b"'Text.'\nfrom __future__ import (\n annotations,\n)\n'more'\nfrom . import a\n", 2),
        (b"from __future__ import annotations; import a", 1),
        (b"# coding: latin-1\n'caf\xe9'\nimport a\n", 1),
        (b"\xef\xbb\xbfimport a\n", 0),
        (b"'Text.'\rimport a\r", 1),
        (b"@wrap\ndef f(): pass\n", 0),
    ],
)
def test_they_go_before_all_code_and_change_none(tmp_path, source, position):
    file = patched(tmp_path, source)
    compile(file.read_bytes(), "__init__.py", "exec")  # This minds the place of `__future__`.
    module = ast.parse(file.read_bytes())
    assert module.body[position].name == "_wheelyard_find_dlls"
    del module.body[position : position + 3]
    assert ast.dump(module) == ast.dump(ast.parse(source))
    search = dll_search.of(Code({"demo/__init__.py": file}))
    assert search.patches == {f"{SITE}/demo": PATCH}
    assert not search.may_reach("late.dll")  # The patch is not taken for the project's own code.


def test_the_rest_may_be_for_a_later_python(tmp_path):
    rest = b"lazy import a\nx = t'{y}' ?? 1\n"
    assert patched(tmp_path, b"'Text.'\n" + rest).read_bytes().endswith(rest)


@pytest.mark.parametrize("head", [b"# By Jos\xe9\n", b"'Text.'\n\n# By Jos\xe9\n'caf\xc3\xa9'\n"])
def test_a_stray_byte_in_a_comment_stays(tmp_path, head):
    result = patched(tmp_path, head + b"x = 1\n").read_bytes()
    assert re.sub(rb"(?s)\n\ndef _wheelyard.*del \w+\n\n", b"", result) == head + b"x = 1\n"


def test_a_file_that_is_no_python_is_an_error(tmp_path):
    with pytest.raises(WheelyardError, match=r"demo/__init__\.py .* not valid Python"):
        patched(tmp_path, b'"""Never closed.\n')
