"""A release is the checkout: what publish refuses, what a gate builds, and what stays untouched."""

import shutil

import pytest
from support import wheels
from support.project import Project

from wheelyard._core import console
from wheelyard._source import lfs

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 5000\n"


@pytest.fixture(scope="module")
def gated_original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("gated") / "project")
    project.plain(pythons='["3.10", "3.14"]').commit()
    project.call("release", "--dry-run")
    return project


@pytest.fixture
def gated(gated_original, tmp_path):
    """A clean checkout whose wheelhouse/ has passed the gates."""
    return Project(shutil.copytree(gated_original.root, tmp_path / "gated"))


def set_key(line):
    return lambda project: project.append("pyproject.toml", f"{line}\n")


def set_pythons(pythons):
    return lambda project: project.edit("pyproject.toml", '["3.10", "3.14"]', pythons)


STALE = {
    "a later commit": (Project.commit, "was built from commit"),
    "an edit": (lambda project: project.append("demo/__init__.py", "#"), "demo/__init__.py"),
    "a new file": (lambda project: project.write("demo/new.py", ""), "demo/new.py"),
    "a mode": (lambda project: (project.root / "backend.py").chmod(0o755), "backend.py"),
    "a version": (lambda project: project.edit("pyproject.toml", "1.0", "1.1"), "pyproject.toml"),
    "a tag": (lambda project: project.git("tag", "v2.0"), "version 1.0, and the tag is v2.0"),
    "a build setting": (set_key('build.env.A = "1"'), "settings changed: build.env"),
    "a repair setting": (set_key('repair.keep = ["a"]'), "settings changed: repair.keep"),
    "a name": (set_key('name = "other"'), "settings changed: name"),
    "a Python less": (set_pythons('["3.10"]'), "Python 3.14, which is no longer in the config"),
    "a Python more": (set_pythons('["3.10", "3.12", "3.14"]'), "no wheel for Python 3.12"),
    "a platform": (set_key('platforms = ["linux-aarch64"]'), "is no longer in the config"),
    "a variant": (set_key('variants = ["a"]'), "is no longer in the config"),
    "an sdist": (set_key("publish.sdist = true"), "has no sdist"),
}


@pytest.mark.parametrize(("change", "expected"), STALE.values(), ids=STALE)
def test_publish_says_what_differs_and_stops(gated, change, expected):
    change(gated)
    output = gated.call("publish", "local", "--dry-run", status=1)
    assert expected in output
    assert "would upload" not in output


@pytest.mark.parametrize(
    "change",
    [
        set_key("publish.patience = 5"),
        lambda project: project.git("tag", "v1.0"),
        lambda project: project.write("noxfile.py", ""),
    ],
    ids=["a publish setting", "its own tag", "a noxfile"],
)
def test_what_gives_the_same_wheels_publishes_with_no_toolchain(gated, empty_cache, change):
    change(gated)
    assert "would upload demo-1.0-" in gated.call("publish", "local", "--dry-run")
    assert not (empty_cache / "store/toolchain").exists()


def test_a_gate_takes_current_wheels_with_no_toolchain(gated, empty_cache):
    assert "==> wheels" not in gated.call("check-size")
    assert not (empty_cache / "store/toolchain").exists()


def test_wheels_removes_a_platform_that_left_the_config(project):
    project.plain('platforms = ["linux-x86_64"]\nvariants = ["a"]').call("wheels")
    project.edit("pyproject.toml", '["a"]', '["b"]')  # Its wheel has the same name.
    project.call("wheels")
    assert [path.name for path in project.root.glob("wheelhouse/.*/*.batch.json")] == [
        "linux-x86_64-b.batch.json"
    ]
    assert project.wheel.name == "demo-1.0-py3-none-any.whl"


@pytest.mark.parametrize(
    ("flags", "start"),
    [
        (("--name", "trial", "--version", "1.0rc1"), "trial-1.0rc1-"),
        (("--nightly",), "demo-1.0.dev"),
    ],
    ids=["trial", "nightly"],
)
def test_a_gate_keeps_to_the_kind_of_run_that_is_there(project, flags, start):
    project.plain().commit()
    project.call("wheels", *flags)
    assert "==> wheels" not in project.call("check-size")
    project.write("demo/new.py", "")
    project.call("check-size")
    assert project.wheel.name.startswith(start)
    assert "demo/new.py" in wheels.names(project.wheel)
    assert "which this would replace" in project.call("check-size", "--name", "other", status=2)
    assert project.wheel.name.startswith(start)


def test_a_gate_that_fails_destroys_nothing(gated):
    before = gated.wheel.read_bytes(), gated.records
    gated.write("hook.py", "raise SystemExit('broken')")
    assert "broken" in gated.call("audit", status=1)
    assert (gated.wheel.read_bytes(), gated.records) == before


def test_a_gate_keeps_a_variant_that_only_nightlies_have(project):
    override = '[[tool.wheelyard.override]]\nwhen = {{ variant = "b"{} }}\n{}\n'
    table = override.format("", 'name = "b"') + override.format(', run = "dev"', "skip = true")
    project.plain(f'variants = ["a", "b"]\n{table}').commit()
    project.call("wheels", "--nightly")
    project.call("check-size")
    project.call("wheels", "--variant", "a")
    assert len(project.wheels) == 2


def test_another_tools_wheel_is_never_overwritten_or_removed(project):
    theirs = project.plain().write("wheelhouse/demo-1.0-py3-none-any.whl", "theirs")
    assert "is in the way" in project.call("wheels", status=1)
    assert "is in the way" in project.call("plan", status=1)
    assert theirs.read_text() == "theirs"

    theirs.unlink()
    project.call("wheels")
    theirs.write_text("theirs again")  # Now it takes the place of one of ours.
    project.call("wheels")
    assert [file.read_text() for file in project.root.glob("wheelhouse/.changed/*/*")] == [
        "theirs again"
    ]
    theirs.write_text("and again")
    project.call("clean")
    assert theirs.read_text() == "and again"


def test_a_damaged_wheel_in_the_cache_is_made_again(project, cache):
    project.plain().call("wheels")
    built = project.wheel.read_bytes()
    project.wheel.unlink()
    key = project.plan()[0]["stages"][0]["key"]
    next((cache / "store/wheel" / key).glob("*.whl")).write_bytes(built[:100])
    assert "is damaged" in project.call("wheels")
    assert project.wheel.read_bytes() == built


def test_an_lfs_pointer_stops_the_build_only_if_it_would_ship(project):
    project.plain().write("docs/logo.png", POINTER)
    project.call("wheels")
    project.write("demo/weights.bin", POINTER)
    output = project.call("wheels", status=1)
    assert "Git LFS pointers in place of these files:\n  - demo/weights.bin" in output


def test_wheels_from_a_sparse_checkout_are_not_uploaded(project, index):
    project.plain().write("extra/part.py", "")
    project.commit()
    project.git("sparse-checkout", "set", "demo")
    project.call("wheels")
    output = project.call("publish", index.url, "--dry-run", status=1)
    assert "was built without the tracked extra/part.py" in output


def test_a_new_commit_rebuilds_only_a_project_that_reads_it(project):
    project.plain().commit()
    project.call("wheels")
    project.commit()
    assert project.plan()[0]["stages"][0]["cached"]

    command = "env -i git rev-parse HEAD > demo/commit.txt"
    project.write("hook.py", f"import os; os.system({command!r})")
    for _ in range(2):
        commit = project.commit()
        project.call("wheels")
        assert wheels.read(project.wheel, "demo/commit.txt").decode().strip() == commit


def test_a_wheel_that_ships_the_config_follows_our_table(project):
    project.plain().write("hook.py", "import shutil; shutil.copy('pyproject.toml', 'demo')")
    project.call("wheels")
    project.append("pyproject.toml", "publish.patience = 5\n")
    assert "files changed: pyproject.toml" in project.call("publish", "local", status=1)
    project.call("wheels")
    assert b"patience" in wheels.read(project.wheel, "demo/pyproject.toml")


def behind_a_symlink(project, tmp_path):
    (tmp_path / "outside").write_text("one")
    (project.root / "demo/data").symlink_to(tmp_path / "outside")
    project.commit()


def assumed_unchanged(project, _):
    project.write("demo/data", "one"), project.commit()
    project.git("update-index", "--assume-unchanged", "demo/data")


def as_release_notes(project, _):
    project.append("pyproject.toml", 'publish.github.notes = "demo/data"')
    project.write("demo/data", "one"), project.commit()


@pytest.mark.parametrize("prepare", [behind_a_symlink, assumed_unchanged, as_release_notes])
def test_an_edit_that_is_easy_to_miss_stops_publish(project, tmp_path, prepare):
    prepare(project.plain(), tmp_path)
    project.call("wheels")
    project.write("demo/data", "two")
    assert "files changed: demo/data" in project.call("publish", "local", status=1)


def test_a_tag_that_arrives_late_stops_publish(project):
    project.plain('version-command = "git describe --tags --abbrev=0"').commit()
    project.git("tag", "v1.0")
    project.commit(), project.commit()
    project.call("wheels")
    project.git("tag", "v2.0", "HEAD~1")
    assert "version 1.0 before the tag v2.0" in project.call("publish", "local", status=1)


@pytest.fixture
def site(tmp_path):
    return f"folder:{tmp_path / 'site'}"


def test_only_local_and_a_trial_with_the_flag_take_uncommitted_work(project, site):
    project.plain().committed().write("demo/token.py", "")
    project.call("wheels")
    assert "uncommitted work: demo/token.py" in project.call("publish", site, status=1)
    assert "only for a trial" in project.call("publish", site, "--allow-dirty", status=2)
    summary = project.call("publish", "local", "--dry-run").partition("Warnings:")[2]
    assert summary.count("uncommitted work: demo/token.py") == 1
    project.call("wheels", "--version", "1.0rc1")
    assert "would put" in project.call("publish", site, "--dry-run", "--allow-dirty")


def test_an_incremental_wheel_is_not_published(project, site):
    project.package().committed().call("wheels", "--incremental")
    assert "was built with --incremental" in project.call("publish", site, status=1)


def test_a_link_to_an_ignored_file_stops_publish_unless_the_build_makes_it(project, site):
    project.plain().write(".gitignore", "table.dat\n")
    (project.root / "demo/table").symlink_to("../table.dat")
    project.committed().call("wheels")
    assert "without the tracked demo/table" in project.call("publish", site, status=1)
    project.write("hook.py", "open('table.dat', 'w').write('42')")
    project.committed().call("release", site, "--dry-run")
    assert wheels.read(project.wheel, "demo/table") == b"42"


def test_one_variant_is_published_only_if_the_others_are_ready(project, site):
    table = 'variants = ["a", "b"]\noverride = [{ when.variant = "b", name = "b" }]'
    project.plain(table).committed().call("wheels", "--variant", "a")
    publish = ("publish", site, "--variant", "a", "--dry-run")
    assert "no wheels for linux-x86_64 b" in project.call(*publish, status=1)
    project.call("wheels", "--variant", "b")
    assert project.call(*publish).count("would put") == 1


def test_a_wheel_that_saw_an_edit_in_git_is_stale_once_that_is_undone(project):
    project.plain().write("hook.py", "import os; os.system('git describe --always --dirty')")
    project.commit()
    project.append("pyproject.toml", "publish.patience = 5\n")
    project.call("wheels")
    project.git("checkout", ".")
    assert "work that is gone now: pyproject.toml" in project.call("publish", "local", status=1)


def test_the_summary_repeats_what_a_cached_wheel_was_warned_of(project, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(lfs, "refuse_pointers", lambda *_: console.warn("made with a flaw"))
        project.plain().committed().call("wheels")
    for command in (["wheels"], ["check-size"], ["publish", "local", "--dry-run"]):
        assert project.call(*command).endswith("Warnings:\n  - made with a flaw\n")
