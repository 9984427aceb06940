"""The code keeps the shape that docs/design.md describes."""

import ast
import collections
import re

import pytest
from support.project import REPOSITORY

SOURCE = REPOSITORY / "src/wheelyard"
# A layer may import only those before it.
LAYERS = [
    *("_core", "_remote", "_config", "_binary", "_toolchain", "_container", "_llvm", "_wheel"),
    *("_link", "_facts", "_release", "_audit", "_repair", "_split", "_passes", "_publish"),
    *("_compare", "_source", "_build", "_smoke", "_pipeline", "_adopt", "_cli"),
]
# These fill slots in many layers, and so stand beside them.
PLUGINS = ("_systems", "_gpu")


def imports_of(file):
    """Yield the dotted name of all that a file imports from wheelyard, without `wheelyard.`."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("wheelyard._"):
            for alias in node.names:
                yield f"{node.module.removeprefix('wheelyard.')}.{alias.name}"


def test_imports_point_down_and_stages_do_not_import_each_other():
    wrong = []
    for file in SOURCE.glob("_*/**/*.py"):
        layer = file.relative_to(SOURCE).parts[0]
        highest = LAYERS.index("_smoke" if layer in PLUGINS else layer)
        for name in imports_of(file):
            used = name.partition(".")[0]
            points_up = used not in PLUGINS and LAYERS.index(used) > highest
            if points_up or name.startswith("_pipeline.stages"):
                wrong.append(f"{file.relative_to(SOURCE)} imports {name}")
    assert wrong == []


# Where a system or its binary format may be named.
MAY_NAME_A_SYSTEM = ("_systems/", "_audit/formats/", "_adopt/init/")
SYSTEM_FOLDERS = tuple(f"_systems.{name}" for name in ("linux", "macos", "windows", "posix"))
FORMAT_WORDS = {"elf", "macho", "pe", "pefile", "macholib", "patchelf", "delvewheel"}
FORMAT_TEXTS = re.compile(r"\b(ELF|Mach-O|PE files?)\b")
SYSTEM_TEXTS = {"linux", "macos", "windows", "darwin", "win32", "nt", "posix"}
SYSTEM_FLAGS = re.compile(r"(?i)(is|for|on)_(linux|macos|windows)")
HOST_QUESTIONS = {"sys.platform", "os.name", "platform.system", "os.uname"}


def words_of(identifier):
    return {word.lower() for word in re.findall(r"MachO|[A-Z]?[a-z]+|[A-Z]+(?![a-z])", identifier)}


def knows_a_system(node):
    """Say whether a node names a binary format, or asks which system this is."""
    identifier = getattr(node, "id", None) or getattr(node, "attr", None)
    identifier = identifier or getattr(node, "name", None)
    if isinstance(node, ast.Attribute) and ast.unparse(node) in HOST_QUESTIONS:
        return True
    if isinstance(identifier, str):
        return bool(words_of(identifier) & FORMAT_WORDS or SYSTEM_FLAGS.search(identifier))
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and bool(FORMAT_TEXTS.search(node.value))
    if isinstance(node, ast.Compare | ast.Dict | ast.MatchValue):
        parts = [*ast.iter_child_nodes(node)]
        parts += [item for part in parts for item in getattr(part, "elts", ())]
        return any(isinstance(part, ast.Constant) and part.value in SYSTEM_TEXTS for part in parts)
    return False


def knowledge_of_systems(tree):
    return filter(knows_a_system, ast.walk(tree))


@pytest.mark.parametrize(
    "code",
    [
        "isinstance(binary, Elf)",
        "from somewhere import macho",
        "tag.system == 'linux'",
        "name in ('macos', 'other')",
        "{'windows': first}[system]",
        "sys.platform.startswith('win')",
        "wheel.is_for_windows",
        "'Reads an ELF file.'",
    ],
)
def test_the_search_for_such_knowledge_finds_it(code):
    assert list(knowledge_of_systems(ast.parse(code)))


def test_only_a_systems_own_folder_names_its_format_or_branches_on_it():
    wrong = []
    for file in SOURCE.rglob("*.py"):
        name = file.relative_to(SOURCE).as_posix()
        if name.startswith(MAY_NAME_A_SYSTEM):
            continue
        wrong += [f"{name}: {used}" for used in imports_of(file) if used.startswith(SYSTEM_FOLDERS)]
        for node in knowledge_of_systems(ast.parse(file.read_text())):
            wrong.append(f"{name}:{node.lineno}: {ast.unparse(node)[:60]}")
    assert not wrong, "\n".join(wrong)


def test_no_class_name_is_defined_twice():
    """So a search for a name finds one thing."""
    places = collections.defaultdict(list)
    for file in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(file.relative_to(SOURCE).as_posix())
    assert {name: files for name, files in places.items() if len(files) > 1} == {}
