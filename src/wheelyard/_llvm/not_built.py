"""Declares, in an install of ``components = "auto"``, the targets that were left out.

A project then configures as it did when its list was made: ``if(TARGET ...)`` gives the same
answer, and its test targets may depend on ``FileCheck``.

Each left-out target is imported from a file that does not exist. A project that starts to link
``MLIRLinalgDialect`` so fails with Ninja's "'.../not-built/MLIRLinalgDialect' ... missing".
``named_in`` finds the name in that output, and the caller adds it to the list and builds again.
"""

import re
from pathlib import Path

NAMES = "share/llvm/not-built.txt"
_FOLDER = "not-built"
_EXPORTS = ("lib/cmake/llvm/LLVMExports.cmake", "lib/cmake/*/*Targets.cmake")
_IMPORTED = re.compile(r"(?m)^add_(library|executable)\((\S+) (?:STATIC |SHARED )?IMPORTED\)")
_DECLARATION = """
if(NOT TARGET {name})
  add_{kind}({name} {type}IMPORTED)
  set_property(TARGET {name} PROPERTY IMPORTED_LOCATION "${{CMAKE_CURRENT_LIST_DIR}}/{file}")
endif()
"""
_DECLARED_TOOL = re.compile(r"if\(NOT TARGET (\S+)\)\n  add_executable")
# CMake puts its message in the indented lines that follow.
_COMPLAINT = re.compile(r"(?im)^.*(?:\berror\b|: (?:command )?not found).*(?:\n  .*)*")
_LIBRARY_FILE = re.compile(r"(?:lib|-l)(\w+)(?:\.a|\.so|\.dylib)?")


def declare(tree: Path, prefix: Path) -> None:
    """Add each target that the build tree exports, and the install lacks, to the install."""
    left_out = []
    for exports in sorted(file for pattern in _EXPORTS for file in tree.glob(pattern)):
        installed = prefix / exports.relative_to(tree)
        if "BuildTreeOnly" in exports.name or not installed.parent.exists():
            continue
        # A project with no library in the install has no such file, though its config includes it.
        text = installed.read_text("utf-8") if installed.exists() else ""
        present = set(_IMPORTED.findall(text))
        for kind, name in _IMPORTED.findall(exports.read_text("utf-8")):
            if (kind, name) not in present:
                left_out.append(name)
                text += _declaration(kind, name)
        installed.write_text(text, "utf-8")
    (prefix / NAMES).parent.mkdir(parents=True, exist_ok=True)
    (prefix / NAMES).write_text("".join(f"{name}\n" for name in sorted(left_out)), "utf-8")


def _declaration(kind: str, name: str) -> str:
    library_type = "STATIC " if kind == "library" else ""
    return _DECLARATION.format(name=name, kind=kind, type=library_type, file=f"{_FOLDER}/{name}")


def names(prefix: Path) -> set[str]:
    """Return the left-out targets. The set is empty unless ``components = "auto"`` built LLVM."""
    file = prefix / NAMES
    return set(file.read_text("utf-8").split()) if file.exists() else set()


def tools(prefix: Path) -> set[str]:
    """Return those of ``names`` that are programs."""
    if not names(prefix):
        return set()
    found = set()
    for exports in (file for pattern in _EXPORTS for file in prefix.glob(pattern)):
        found.update(_DECLARED_TOOL.findall(exports.read_text("utf-8")))
    return found


def component_of(file_name: str) -> str:
    """Return the component of a file: ``MLIRIR`` for ``libMLIRIR.a``, ``llc`` for ``llc``."""
    library = _LIBRARY_FILE.fullmatch(file_name)
    return library[1] if library else file_name


def named_in(output: str, prefix: Path) -> set[str]:
    """Return the components that a failed build's output names, and that the install lacks."""
    named = set(re.findall(rf"{_FOLDER}[/\\]([\w+-]+)", output))
    for found in re.findall(r"[\w.+-]+", " ".join(_COMPLAINT.findall(output))):
        word = found.rstrip(".")
        if library := _LIBRARY_FILE.fullmatch(word):
            named.add(library[1])
        elif not (word.isalpha() and word.islower()):  # LLVM has tools named `not` and `count`.
            named.add(word)
    return named & names(prefix)
