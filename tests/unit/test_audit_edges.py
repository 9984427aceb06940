"""The audit's rarer verdicts: on extras, programs, companions, sdists and hostile names."""

import pytest
from support.audit import HostCompiler, findings, found
from support.wheels import make_wheel

from wheelyard._audit import verdict
from wheelyard._config.model import Settings
from wheelyard._config.tables.repair import Repair
from wheelyard._core.errors import WheelyardError
from wheelyard._wheel import archive, requirements
from wheelyard._wheel.archive import BadWheelError
from wheelyard._wheel.split_record import Companion, SplitRecord
from wheelyard._wheel.unpacked import UnpackedWheel

pytestmark = pytest.mark.usefixtures("without_twine")

CORE = "demo/libcore.so"
LOADS_CORE = 'import ctypes; ctypes.CDLL("libcore.so")'


@pytest.fixture
def compiler(tmp_path, needs):
    return HostCompiler(tmp_path, needs)


@pytest.mark.parametrize(("code", "fails"), [(LOADS_CORE, True), (f"def f(): {LOADS_CORE}", False)])
def test_the_import_may_need_no_library_of_an_extra(compiler, tmp_path, code, fails):
    compiler.library("libfast.so", "int theirs;")
    members = {CORE: compiler.library("libcore.so", "", "-lfast"), "demo/__init__.py": code}
    metadata = 'Provides-Extra: more\nRequires-Dist: fast<2; extra == "more"\n'
    settings = Settings(repair=Repair(provided_by={"fast": ("libfast.so",)}))
    errors = found(make_wheel(tmp_path, members, metadata=metadata), settings=settings)
    assert errors == ({("unresolved-library", CORE)} if fails else set())


def test_a_program_that_needs_the_gpus_driver_is_a_warning(compiler, tmp_path):
    compiler.library("libcuda.so.1", "int theirs;")
    tool = compiler.program("tool", "int main(void) { return 0; }", "-l:libcuda.so.1")
    wheel = make_wheel(tmp_path, {"demo/tool": tool})
    assert ("gpu-at-import", "demo/tool") in found(wheel, severity="warning")


def test_a_program_gets_no_symbol_from_a_library_that_it_does_not_link(compiler, tmp_path):
    source = "int host(void); int main(void) { return host(); }"
    compiler.library("libgone.so", "int host(void) { return 0; }")
    tool = compiler.program("tool", source, "-lgone", "-Wl,-rpath,$ORIGIN")
    members = {"demo/tool": tool, "demo/libgone.so": compiler.library("libgone.so", "int other;")}
    members[CORE] = compiler.library("libcore.so", "int host(void) { return 0; }")
    assert ("undefined-symbol", "demo/tool") in found(make_wheel(tmp_path, members))


def test_a_wheel_for_one_python_that_uses_none_gets_a_note(compiler, tmp_path):
    members = {CORE: compiler.library("libcore.so", "int core;")}
    wheel = make_wheel(tmp_path, members, "cp312-cp312-manylinux_2_28_x86_64")
    (note,) = [finding for finding in findings(wheel) if finding["rule"] == "narrow-tag"]
    assert "tag it py3-none" in note["message"]


def test_a_companion_of_another_split_is_an_error(compiler, tmp_path):
    tags = "py3-none-manylinux_2_28_x86_64"
    whole = make_wheel(tmp_path, {CORE: compiler.library("libcore.so", "int core;")}, tags)
    tree = UnpackedWheel.unpack(whole, tmp_path / "tree")
    moved = {CORE: "demo/libcore-0123456789ab.split"}
    SplitRecord(False, ["demo-libs"], [Companion("demo-libs", tags)], moved).write(tree)
    make_wheel(tmp_path, {"demo/libcore-ba9876543210.split": "x"}, tags, name="demo_libs")
    assert found(tree.pack(tmp_path, None)) == {("companion", CORE)}


def test_an_sdist_that_is_no_archive_is_refused(context, tmp_path):
    (tmp_path / "demo-1.0.tar.gz").write_text("Not an archive.")
    with pytest.raises(WheelyardError, match=r"demo-1\.0\.tar\.gz cannot be read"):
        verdict.check_sdist(context, tmp_path / "demo-1.0.tar.gz")


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"demo//a.py": ""}, "has an empty or '.' part"),
        ({f"demo/{'a' * 256}": ""}, "has too long a name"),
        ({"demo/a": "", "demo/a/b.py": ""}, "both a file and a folder"),
    ],
)
def test_a_name_that_cannot_be_a_file_is_refused(tmp_path, members, cause):
    with pytest.raises(BadWheelError, match=cause):
        archive.unpack(make_wheel(tmp_path, members), tmp_path / "out")


def test_a_requirement_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(BadWheelError, match=r"(?s)Requires-Dist.*numpy >>= 1"):
        requirements.of_wheel(make_wheel(tmp_path, {}, metadata="Requires-Dist: numpy >>= 1\n"))


def test_a_renamed_wheels_extra_follows_its_new_name(tmp_path):
    metadata = 'Requires-Dist: demo[gpu]; extra == "all"\nRequires-Dist: numpy\n'
    raw = make_wheel(tmp_path, {"demo-1.0.data/scripts/tool": ""}, metadata=metadata)
    tree = UnpackedWheel.unpack(raw, tmp_path / "tree")
    tree.rename("demo-cu13", None)
    assert list(map(str, tree.requirements())) == ['demo-cu13[gpu]; extra == "all"', "numpy"]
    assert (tree.folder / "demo_cu13-1.0.data/scripts/tool").is_file()
