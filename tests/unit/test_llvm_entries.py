"""A cached LLVM that lacks parts is not used, and a `--push` that saves nothing fails."""

import codecs
import shutil

import pytest
from support import released
from support.released import LLVM_KEY, SECOND

from wheelyard._config.tables.llvm import Llvm
from wheelyard._core.errors import WheelyardError
from wheelyard._core.files import remove_tree
from wheelyard._llvm import completeness, finish, recipe
from wheelyard._llvm.budget import BuildProgress
from wheelyard._llvm.shared_cache import SharedCache
from wheelyard._systems import platforms

PARTS = ["lib/libLLVMSupport.a", "include/llvm", "share/licenses/llvm/LICENSE.TXT"]


@pytest.fixture
def checkout(tmp_path):
    return released.split_project(tmp_path / "relic")


@pytest.fixture
def prefix(empty_cache):
    """The LLVM of that project, in the local cache."""
    shutil.copytree(SECOND / "cache/store/llvm", empty_cache / "store/llvm")
    return empty_cache / "store/llvm" / LLVM_KEY


def take_away(prefix, part):
    """As if it had never been there."""
    (prefix / part).rename(prefix.parent / "gone")
    prefix.with_suffix(".files").unlink()


@pytest.mark.parametrize("part", PARTS)
def test_a_local_entry_that_lacks_a_part_is_no_hit(checkout, prefix, part):
    take_away(prefix, part)
    output = checkout.call("build-llvm", "--require-cached", status=1)
    assert f"so it is made again: it lacks {part}" in output
    assert f"{LLVM_KEY} is not in the local cache" in output


def test_the_shared_cache_replaces_such_an_entry(checkout, prefix, monkeypatch):
    take_away(prefix, PARTS[0])
    monkeypatch.setenv("WHEELYARD_SHARED_CACHE", str(SECOND / "shared-cache"))
    assert "from the shared cache" in checkout.call("build-llvm", "--require-cached")
    assert (prefix / PARTS[0]).is_file()


def test_a_shared_entry_that_lacks_a_part_is_no_hit_and_a_push_mends_it(
    checkout, prefix, context, tmp_path, monkeypatch
):
    monkeypatch.setenv("WHEELYARD_SHARED_CACHE", str(tmp_path / "shared"))
    take_away(prefix, PARTS[0])
    SharedCache(context, str(tmp_path / "shared")).save(*context.store.entries("llvm"))
    remove_tree(prefix.parent)
    assert f"it lacks {PARTS[0]}" in checkout.call("build-llvm", "--require-cached", status=1)

    shutil.copytree(SECOND / "cache/store/llvm", prefix.parent, dirs_exist_ok=True)
    assert "saved llvm-" in checkout.call("build-llvm", "--push")
    remove_tree(prefix.parent)
    assert "from the shared cache" in checkout.call("build-llvm", "--require-cached")


def recipe_of(project, **settings):
    settings = Llvm(commit="a" * 40, **{"projects": (), "linkage": "static", **settings})
    return recipe.make(settings, platforms.named("linux-x86_64"), project.root)


def test_a_shared_linkage_needs_its_library(project, prefix):
    shared = recipe_of(project, linkage="shared")
    assert completeness.flaw(shared, prefix, {}) == "it lacks libLLVM"
    (prefix / "lib/libLLVM-17.so").touch()
    assert completeness.flaw(shared, prefix, {}) is None


def test_what_a_fresh_build_lacks_too_is_no_flaw(project, prefix):
    with_lld = recipe_of(project, projects=("lld",))
    project.write(prefix / "lib/cmake/lld/LLDConfig.cmake", "")
    assert completeness.flaw(with_lld, prefix, {}) == "it lacks include/lld"
    assert completeness.flaw(with_lld, prefix, completeness.facts_of(with_lld, prefix)) is None


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ('INTERFACE_SOURCES "${_IMPORT_PREFIX}/src/python/ir.pyi"', "it lacks src/python/ir.pyi"),
        ('INTERFACE_LINK_LIBRARIES "MLIR;LLVM"', "libMLIR"),
        ('INTERFACE_LINK_LIBRARIES "MLIRIR;LLVM"', "no flaw"),
    ],
)
def test_the_bindings_have_their_stubs_and_no_libmlir(project, prefix, properties, expected):
    for name in ("lib/cmake/mlir/MLIRConfig.cmake", "include/mlir/IR.h", "src/python/ir.py"):
        project.write(prefix / name, "")
    exports = f"set_target_properties(MLIRExecutionEngine PROPERTIES\n  {properties}\n)\n"
    project.write(prefix / "lib/cmake/mlir/MLIRTargets.cmake", exports)
    bindings = recipe_of(project, projects=("mlir",), python_bindings=True)
    assert expected in (completeness.flaw(bindings, prefix, {}) or "no flaw")


def test_an_earlier_releases_build_of_a_patch_with_a_byte_order_mark_is_no_hit(project, prefix):
    (project.root / "a.patch").write_bytes(codecs.BOM_UTF8)
    patched = recipe_of(project, patches=("a.patch",))
    assert "first change of a.patch" in completeness.flaw(patched, prefix, {"container": None})
    assert completeness.flaw(patched, prefix, completeness.facts_of(patched, prefix)) is None


def test_an_installs_cmake_files_name_no_path_of_this_cache(project, empty_cache):
    work = empty_cache / "builds/key"
    text = f'"{empty_cache}/store/toolchain/a/libz.so;{work}/install/bin/lit"'
    config = project.write(work / "install/lib/cmake/llvm/LLVMConfig.cmake", text)
    finish.make_relocatable(work / "install", work, empty_cache, empty_cache / "store/llvm/key")
    here = "${CMAKE_CURRENT_LIST_DIR}"
    assert config.read_text() == (
        f'"{here}/../../../../../../store/toolchain/a/libz.so;{here}/../../../bin/lit"'
    )


@pytest.fixture(params=["a file for a folder", "no right", "a login page", "no token"])
def keeps_nothing(request, tmp_path, file_server, github, monkeypatch):
    """The location of a shared cache that a push cannot write to."""
    if request.param == "a file for a folder":
        (tmp_path / "file").touch()
        return str(tmp_path / "file/llvm")
    if request.param == "no token":
        monkeypatch.setenv("GITHUB_API_URL", github.url)
        monkeypatch.setenv("GITHUB_SERVER_URL", github.url)
        return "github://me/demo/llvm-cache"
    status = {"no right": 403, "a login page": 200}[request.param]
    file_server.before = lambda request: status if request.command == "PUT" else None
    return file_server.url


def test_a_push_that_saves_nothing_fails(checkout, prefix, context, keeps_nothing, monkeypatch):
    monkeypatch.setenv("WHEELYARD_SHARED_CACHE", keeps_nothing)
    output = checkout.call("build-llvm", "--push", status=1)
    assert f"error: Cannot save llvm-{LLVM_KEY} to the shared cache" in output
    assert "from the local cache" in checkout.call("build-llvm", "--require-cached")

    progress = BuildProgress(checkout.root, SharedCache(context, keeps_nothing))
    checkout.write("progress/a compile", "")
    with pytest.raises(WheelyardError, match="Cannot save llvm-progress"):
        progress.save()
