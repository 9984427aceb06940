import json
import os
import sys
from pathlib import Path

import pytest
from support.project import run

from wheelyard._core import files
from wheelyard._core.context import open_context
from wheelyard._core.errors import WheelyardError
from wheelyard._core.store import Store, key_of


def fill(folder):
    (folder / "file").write_text("x" * 1000)


def make_entry(root, number, days_old=0, **options):
    with Store(root) as store:
        entry = store.get("thing", {"number": number}, fill, **options)
    then = entry.last_used - days_old * 86400
    os.utime(entry.path.with_suffix(".json"), (then, then))
    return entry


def test_an_entry_is_made_once(tmp_path):
    assert [make_entry(tmp_path, number).reused for number in (1, 1, 2)] == [False, True, False]


def test_a_folder_without_a_record_is_not_trusted(tmp_path):
    half_made = tmp_path / "thing" / key_of({"number": 1})
    half_made.mkdir(parents=True)
    (half_made / "junk").touch()
    assert not make_entry(tmp_path, 1).reused
    assert list(half_made.iterdir()) == [half_made / "file"]


def test_a_damaged_record_is_not_trusted(tmp_path):
    make_entry(tmp_path, 1).path.with_suffix(".json").write_text('{"form')
    assert not make_entry(tmp_path, 1).reused


def test_a_record_of_a_newer_format_is_left_whole(tmp_path):
    entry = make_entry(tmp_path, 1)
    entry.path.with_suffix(".json").write_text(json.dumps({"format": 99}))
    with pytest.raises(WheelyardError, match="upgrade wheelyard"):
        make_entry(tmp_path, 1)
    assert (entry.path / "file").exists()


def test_only_rooted_entries_are_made_again_after_a_move(tmp_path):
    make_entry(tmp_path / "a", 1, rooted=True), make_entry(tmp_path / "a", 2)
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert not make_entry(moved, 1, rooted=True).reused
    assert make_entry(moved, 2).reused


def test_prune_removes_old_entries_but_none_in_use(project, empty_cache):
    root = empty_cache / "store"
    old, busy, new = make_entry(root, 1, 40), make_entry(root, 2, 40), make_entry(root, 3)
    assert all(entry.key in project.invoke("cache.list") for entry in (old, busy, new))
    with Store(root) as store:
        store.find("thing", busy.inputs)
        project.invoke("cache.prune")
        assert [entry.path.exists() for entry in (old, busy, new)] == [False, True, True]
        assert "in use" in project.invoke("cache.prune", "--days", "0")
        assert [entry.path.exists() for entry in (busy, new)] == [True, False]


def test_prune_to_a_size_removes_the_least_recently_used(project, empty_cache):
    entries = [make_entry(empty_cache / "store", days, days) for days in (1, 3, 2)]
    project.invoke("cache.prune", "--max-size", "2kB")
    assert [entry.path.exists() for entry in entries] == [True, False, True]


DAMAGE = {
    "deleted": lambda file: file.unlink(),
    "cut short": lambda file: file.write_text("x"),
    "overwritten": lambda file: file.write_text("y" * 1000),
    "made executable": lambda file: file.chmod(0o755),
}


@pytest.mark.parametrize("file_count", [1, 100], ids=["a wheel", "a toolchain"])
@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_entry_is_noticed_and_made_again(tmp_path, capsys, damage, file_count):
    def fill_many(folder):
        for number in range(file_count):
            (folder / str(number)).write_text("x" * 1000)
            os.utime(folder / str(number), (0, 0))

    def get():
        with Store(tmp_path) as store:
            return store.get("thing", {}, fill_many)

    damage(get().path / "0")
    with Store(tmp_path) as store:
        assert store.peek("thing", {}) is None
    entry = get()
    assert not entry.reused
    assert (entry.path / "0").read_text() == "x" * 1000
    assert "is damaged, so it is made again: 0 " in capsys.readouterr().err


def test_new_times_and_new_bytecode_are_no_damage(tmp_path):
    entry = make_entry(tmp_path, 1)
    os.utime(entry.path / "file", (0, 0))
    (entry.path / "__pycache__").mkdir()
    (entry.path / "__pycache__/a.pyc").touch()
    assert make_entry(tmp_path, 1).reused


def test_prune_leaves_other_programs_files_in_the_caches_folder(project, empty_cache):
    theirs = [
        "logs/run1/train.log",
        "logs/20200101-000000-1/notes.txt",
        "builds/llvm-debug/CMakeCache.txt",
        f"builds/{'a' * 24}/CMakeCache.txt",
        "index/photos/a.jpg",
        "store/models/bert/weights",
        "store/models/bert.json",
        "store/models/bert.lock",
        "scratch/poetry.lock",
        "scratch/poetry/a.py",
        "work/deadbeef/thesis.tex",
        "work/deadbeef.json",
    ]
    for name in theirs:
        (empty_cache / name).parent.mkdir(parents=True, exist_ok=True)
        (empty_cache / name).write_text('{"format": 7}' if "bert" in name else "{}")
    with open_context(project.root) as context:
        ours = [context.runner.logs, empty_cache / "logs/20200101-000000-2"]  # As 0.1.0 names it.
    for folder in ours:
        folder.mkdir()
        (folder / "001-step.log").touch()
    for path in empty_cache.rglob("*"):
        os.utime(path, (0, 0))
    project.call("cache.prune")
    assert [name for name in theirs if not (empty_cache / name).exists()] == []
    assert not any(folder.exists() for folder in ours)


def test_damaged_bytecode_is_removed_for_python_to_make_again(tmp_path):
    def get():
        with Store(tmp_path) as store:
            return store.get("thing", {}, with_bytecode)

    def with_bytecode(folder):
        (folder / "__pycache__").mkdir()
        (folder / "__pycache__/a.pyc").write_text("whole")

    bytecode = get().path / "__pycache__/a.pyc"
    bytecode.write_text("cut")
    assert get().reused
    assert not bytecode.exists()


@pytest.mark.parametrize("lose", [Path.unlink, lambda file: file.write_text("")])
def test_a_lost_list_of_files_does_not_hide_damage(tmp_path, lose):
    def get():
        with Store(tmp_path) as store:
            return store.get("wheel", {}, with_hash)

    def with_hash(folder):
        fill(folder)
        return {"file": "file", "sha256": files.sha256(folder / "file")}

    entry = get()
    (entry.path / "file").write_text("cut")
    lose(entry.path.with_suffix(".files"))
    assert not get().reused


def test_an_entry_that_one_caller_cannot_use_is_not_called_damaged(tmp_path, capsys):
    def too_new(folder, facts):
        return "a later compiler made it"

    with Store(tmp_path) as store:
        store.get("thing", {}, fill)
        assert store.find("thing", {}, lambda *_: None)
        assert store.find("thing", {}, too_new) is None  # Although this run has just used it.
        assert not store.get("thing", {}, fill, flaw=too_new).reused
    (warning,) = capsys.readouterr().err.splitlines()
    assert warning.endswith("serve this build, so it is made again: a later compiler made it")


def test_an_entry_whose_link_leads_elsewhere_is_made_again(tmp_path):
    def link(folder):
        (folder / "cc").symlink_to("gcc")

    with Store(tmp_path) as store:
        made = store.get("thing", {}, link).path / "cc"
    made.unlink()
    made.symlink_to("clang")
    with Store(tmp_path) as store:
        assert not store.get("thing", {}, link).reused
    assert made.readlink() == Path("gcc")


REMOVE_AS_A_USER = """
import os, pathlib, tempfile
from wheelyard._core import files
if os.getuid() == 0:  # No folder is read-only to root.
    os.setuid(65534)
with tempfile.TemporaryDirectory(dir="/tmp") as top:
    outside, tree = pathlib.Path(top, "outside"), pathlib.Path(top, "tree")
    (tree / "modules/inner").mkdir(parents=True)
    (tree / "modules/inner/file").touch()
    outside.mkdir(0o500)
    (tree / "modules/link").symlink_to(outside)
    (tree / "modules/inner").chmod(0o000)
    (tree / "modules").chmod(0o500)
    files.remove_tree(tree)
    print(tree.exists(), oct(outside.stat().st_mode & 0o777))
"""


def test_a_read_only_tree_is_removed_and_what_it_links_to_is_left_alone():
    assert run(sys.executable, "-c", REMOVE_AS_A_USER) == "False 0o500\n"
