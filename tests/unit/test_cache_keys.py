"""What moves the cache key of a project's build, and what does not. `plan` names the keys."""

import pytest

from wheelyard._core import own_code


def keys(project):
    """Return the keys of the raw wheel and of the repaired one."""
    (step,) = project.plan()[0]["stages"]
    return step["inputs"]["raw"], step["key"]


@pytest.fixture
def committed(project):
    project.plain().write("demo/data.bin", "")
    project.write("noxfile.py", "# wheelyard 1")
    project.commit()
    return project


REBUILDS = {
    "contents": lambda project: project.append("demo/data.bin", "x"),
    "mode": lambda project: (project.root / "demo/data.bin").chmod(0o755),
    "untracking": lambda project: project.git("rm", "--cached", "demo/data.bin"),
    "a build setting": lambda project: project.append("pyproject.toml", 'build.env.A = "1"'),
    "the backend's table": lambda project: project.append("pyproject.toml", "[tool.other]\na = 1"),
}
ONLY_REPAIRS = ['repair.exclude = ["libz*"]', "max-size = 5000", 'name = "other"']
CHANGES_NOTHING = [
    'smoke.run = ["python -c 1"]',
    "publish.patience = 5",
    'audit.require = ["demo/*"]',
    "build.timeout = 5",
    "repair.timeout = 5",
    "# A comment",
]


@pytest.mark.parametrize("change", REBUILDS.values(), ids=REBUILDS)
def test_what_shapes_the_build_moves_its_key(committed, change):
    before = keys(committed)
    change(committed)
    assert not set(keys(committed)) & set(before)


def test_an_untracked_a_staged_and_a_committed_file_each_give_another_key(committed):
    committed.write("demo/kernel.bc", "")
    seen = [keys(committed)]
    committed.git("add", "demo/kernel.bc")
    seen.append(keys(committed))
    committed.commit()
    assert len({*seen, keys(committed)}) == 3


@pytest.mark.parametrize("line", ONLY_REPAIRS)
def test_a_repair_setting_keeps_the_raw_wheel(committed, line):
    raw, repaired = keys(committed)
    committed.append("pyproject.toml", line)
    assert keys(committed)[0] == raw
    assert keys(committed)[1] != repaired


@pytest.mark.parametrize("line", CHANGES_NOTHING)
def test_other_settings_move_no_key_even_once_committed(committed, line):
    before = keys(committed)
    committed.append("pyproject.toml", line)
    committed.commit()
    assert keys(committed) == before


def test_an_edit_of_the_noxfile_moves_no_key(committed):
    before = keys(committed)
    committed.write("noxfile.py", "# wheelyard 2")
    committed.commit()
    assert keys(committed) == before


def test_other_code_in_wheelyard_moves_both_keys(committed, monkeypatch):
    before = keys(committed)
    monkeypatch.setattr(own_code, "digest", lambda *_: "other code")
    assert not set(keys(committed)) & set(before)


def test_the_archives_key_follows_the_files_that_are_added_to_it(project):
    project.plain('archive = { from-wheel = ["demo/tool"], files = ["made.txt"] }')
    project.write(".gitignore", "made.txt")
    seen = set()
    for text in ("one", "two"):
        project.write("made.txt", text)
        seen.add(project.plan()[0]["stages"][-1]["key"])
    assert len(seen) == 2
