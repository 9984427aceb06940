"""What 2593305 stored still opens. test_released.py has its configs and its names.

tests/data/released/README.md says how that release wrote these files. Never renew them.
"""

import json
import shutil

import pytest
from support import released
from support.publisher import Publisher, nightly_version
from support.released import LLVM_KEY, NIGHTLIES, SECOND, TAGGED_COMMIT, TAGS

from wheelyard._build import work_folder
from wheelyard._core import integrity
from wheelyard._link import records
from wheelyard._link.dialect import Fingerprint
from wheelyard._llvm import component_list, not_built
from wheelyard._llvm.budget import BuildProgress
from wheelyard._llvm.shared_cache import SharedCache
from wheelyard._publish import github_notes
from wheelyard._release.wheelhouse import Wheelhouse
from wheelyard._wheel import split_record

WHEELHOUSE = SECOND / "wheelhouses/split"
WHEEL = f"relic-1.0-{TAGS}.whl"
COMPANION = f"relic_libs-1.0-{TAGS}.whl"


@pytest.fixture
def checkout(tmp_path):
    return released.split_project(tmp_path / "relic")


@pytest.fixture
def old_cache(empty_cache):
    return shutil.copytree(SECOND / "cache", empty_cache, dirs_exist_ok=True)


def test_the_component_list_gives_the_llvm_that_is_in_the_cache(checkout, old_cache):
    assert component_list.read(checkout.root) == ("LLVMSupport",)
    prefix = old_cache / "store/llvm" / LLVM_KEY
    output = checkout.call("build-llvm", "--require-cached")
    assert f"LLVM 17.0.1 from the local cache: {prefix}" in output
    assert not_built.names(prefix) == {"LLVMUnused", "llvm-config", "llvm-tblgen"}


def test_the_shared_cache_gives_the_same_llvm(checkout, empty_cache, monkeypatch):
    monkeypatch.setenv("WHEELYARD_SHARED_CACHE", str(SECOND / "shared-cache"))
    assert "from the shared cache" in checkout.call("build-llvm", "--require-cached")
    library = f"store/llvm/{LLVM_KEY}/lib/libLLVMSupport.a"
    assert (empty_cache / library).read_bytes() == (SECOND / "cache" / library).read_bytes()


def test_a_stopped_build_hands_its_compiles_to_ccache(context, tmp_path):
    work = tmp_path / LLVM_KEY
    work.mkdir()
    progress = BuildProgress(work, SharedCache(context, str(SECOND / "stopped-build")))
    progress.restore()
    assert progress.env()["CCACHE_REMOTE_STORAGE"] == f"file:{work / 'progress'}"
    sizes = sorted(file.stat().st_size for file in work.glob("progress/*/*"))
    assert sizes == [311, 334, 647, 2596]


def test_the_list_of_an_entrys_files_still_tells_damage(old_cache):
    prefix = old_cache / "store/llvm" / LLVM_KEY
    assert integrity.check(prefix).damage is None
    header = prefix / "include/llvm/Support.h"
    header.write_text(header.read_text().upper())
    assert integrity.check(prefix).damage == "include/llvm/Support.h has other contents"


def test_a_recorded_link_is_laid_out_in_another_cache(old_cache, context, tmp_path):
    (entry,) = context.store.entries("raw-wheel")
    build_id = "d4020a40509aad51ff0825d1e6c58a48a12076c6"
    fingerprint = Fingerprint(build_id, {".text": 3950352944, "of needed libraries": 1})
    record = records.closest(records.read(entry.path / "links", old_cache), fingerprint)
    link = record.restore(tmp_path / "again")
    inputs = [link.cwd / word for word in link.command if word.endswith(("cpp.o", "Support.a"))]
    assert inputs == [
        tmp_path / "again/source/build/CMakeFiles/core.dir/core.cpp.o",
        old_cache / "store/llvm" / LLVM_KEY / "lib/libLLVMSupport.a",
    ]
    assert all(file.is_file() for file in inputs)
    assert record.edited_sections(fingerprint) == []
    assert record.edited_sections(Fingerprint(build_id, {".text": 1})) == [".text"]


def test_a_kept_build_folder_has_its_environment(old_cache, context):
    (folder,) = work_folder.every(context)
    assert folder.record["purpose"] == "wheel for Python 3.11"
    assert folder.record["cwd"] == "/tmp/relic/cache/work/a5a288d7/source"
    assert folder.record["env"]["CXXFLAGS"] == "-O2 -DNDEBUG"


def test_a_split_wheel_finds_its_companion():
    assert list(split_record.of_wheel(WHEELHOUSE / WHEEL).moved) == ["relic/libtable.so"]
    assert split_record.companions_beside(WHEELHOUSE / WHEEL) == [WHEELHOUSE / COMPANION]
    assert split_record.is_companion(WHEELHOUSE / COMPANION)


def test_the_wheelhouse_has_its_build(checkout):
    released.restore_wheelhouse(checkout, WHEELHOUSE)
    (build,) = Wheelhouse(checkout.root / "wheelhouse").target_builds()
    assert (build.run, build.tag, build.version) == ("tag", "v1.0", "1.0")
    assert build.origin.commit == TAGGED_COMMIT
    assert {file.kind: file.file for file in build.files} == {
        "wheel": WHEEL,
        "companion": COMPANION,
    }


def test_a_github_release_says_what_it_was_made_from():
    release = json.loads((SECOND / "github-release.json").read_text())
    stamp = github_notes.stamp_of(release, "relic")
    assert (stamp.commit, stamp.version) == (TAGGED_COMMIT, "1.0")


def test_a_new_nightly_prunes_the_oldest_of_the_static_index(checkout, tmp_path):
    """The project keeps two, and says so with `publish.github.keep`."""
    site = shutil.copytree(SECOND / "static-index", tmp_path / "site")
    Publisher(checkout, f"folder:{site}").publish(3, tags=[TAGS])

    def versions(project):
        return json.loads((site / project / "index.json").read_text())["versions"]

    assert sorted(versions("relic")) == [NIGHTLIES[1], nightly_version(3)]
    assert versions("relic-libs") == [NIGHTLIES[1]]
    assert list(site.rglob(f"*{NIGHTLIES[0]}*")) == []
    kept = list(site.rglob(f"*{NIGHTLIES[1]}*"))
    assert len(kept) == 4  # Two wheels, and the metadata of each.
    for file in kept:
        assert file.read_bytes() == (SECOND / "static-index" / file.relative_to(site)).read_bytes()
