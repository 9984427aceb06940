"""What counts as uncommitted work, and what wheelyard's own output is. Nothing is built."""

import shutil

import pytest
from support.project import DATA, Project
from support.publisher import Publisher

from wheelyard._config import load
from wheelyard._core import console, files
from wheelyard._source.checkout import read_checkout
from wheelyard._source.sources import of_config
from wheelyard._toolchain import env_specs


def uncommitted(project, context):
    return read_checkout(context, load.load(project.root)).uncommitted_inputs


def inputs(project, context):
    return set(of_config(context, load.load(project.root)).contents)


@pytest.fixture
def clean(project, tmp_path):
    """A committed project with a submodule."""
    inner = Project(tmp_path / "inner")
    inner.write("lib.c", ""), inner.commit()
    project.plain('leave-out = ["docs"]\n').write("docs/index.md", "")
    project.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "third")
    return project.committed()


def write(name):
    return lambda project: project.write(name, "changed")


def set_key(line):
    return lambda project: project.append("pyproject.toml", f"{line}\n")


def stage(project):
    project.write("demo/new.py", ""), project.git("add", "demo")


def hidden_by(flag, name, change, repository="."):
    def hide(project):
        project.git("-C", repository, "update-index", flag, name)
        change(project)

    return hide


def move_submodule(project):
    Project(project.root / "third").commit()


def nest_a_clone(project):
    clone = Project(project.root / "vendor")
    clone.write("a.c", ""), clone.commit()


def ignore_a_lock(project):
    project.write(".git/info/exclude", "env/"), project.write("env/mine.conda-lock.yml", "")


def delete_backend(project):
    (project.root / "backend.py").unlink()


WORK = {
    "edited": (write("backend.py"), "backend.py"),
    "deleted": (delete_backend, "backend.py"),
    "staged": (stage, "demo/new.py"),
    "untracked": (write("demo/token.py"), "demo/token.py"),
    "edited in a submodule": (write("third/lib.c"), "third/lib.c"),
    "new in a submodule": (write("third/new.c"), "third/new.c"),
    "a moved submodule": (move_submodule, "third"),
    "a clone": (nest_a_clone, "vendor/a.c"),
    "assumed": (hidden_by("--assume-unchanged", "backend.py", write("backend.py")), "backend.py"),
    "skipped": (hidden_by("--skip-worktree", "backend.py", write("backend.py")), "backend.py"),
    "assumed, deleted": (
        hidden_by("--assume-unchanged", "backend.py", delete_backend),
        "backend.py",
    ),
    "assumed in a submodule": (
        hidden_by("--assume-unchanged", "lib.c", write("third/lib.c"), "third"),
        "third/lib.c",
    ),
    "an ignored lock": (ignore_a_lock, "env/mine.conda-lock.yml"),
    "a build setting": (set_key('build.env.A = "1"'), "tool.wheelyard.build.env.A"),
    "the tags' prefix": (set_key('tag-prefix = "x"'), "tool.wheelyard.tag-prefix"),
    "an override": (
        set_key('override = [{ when.run = "tag", name = "other" }]'),
        "tool.wheelyard.override",
    ),
    "metadata": (lambda project: project.edit("pyproject.toml", "1.0", "1.1"), "pyproject.toml"),
}


@pytest.mark.parametrize(("change", "name"), WORK.values(), ids=WORK)
def test_uncommitted_work_is_named(clean, context, change, name):
    change(clean)
    assert uncommitted(clean, context) == [name]


def test_what_reaches_no_build_is_no_uncommitted_work(clean, context):
    clean.append("pyproject.toml", 'smoke.run = ["true"]\npublish.github.notes = "NOTES.md"\n')
    clean.append("pyproject.toml", 'override = [{ when.run = "tag", publish.patience = 1 }]\n')
    for name in ("NOTES.md", "docs/index.md", "noxfile.py", "third/__pycache__/a.pyc"):
        clean.write(name, "changed")
    clean.git("update-index", "--assume-unchanged", "demo/__init__.py")
    lock = next(env_specs.SHIPPED.glob("*lock.yml"))
    clean.write(f"env/{lock.name}", lock.read_text())
    assert uncommitted(clean, context) == []
    assert "NOTES.md" not in inputs(clean, context)


def test_an_edit_behind_a_link_out_of_the_project_counts(project, context):
    project.configure('[tool.wheelyard]\nsource = "python"').write("python/a.py", "")
    project.write("LICENSE", "terms"), project.write("other.txt", "")
    (project.root / "python/LICENSE").symlink_to("../LICENSE")
    project.commit()
    project.write("other.txt", "changed")
    assert uncommitted(project, context) == []
    project.write("LICENSE", "other terms")
    assert uncommitted(project, context) == ["LICENSE"]


@pytest.mark.parametrize("is_tracked", [False, True])
def test_an_index_and_a_shared_cache_are_no_inputs(project, context, is_tracked):
    project.plain().write("site/about/index.html", "the project's own")
    project.commit()
    before = inputs(project, context)
    publisher = Publisher(project, f"folder:{project.root / 'site'}")
    publisher.publish(1)
    shutil.copytree(DATA / "released/shared-cache", project.root / "llvm-cache")
    if is_tracked:
        project.commit()
    publisher.publish(2)
    assert inputs(project, context) == before
    assert uncommitted(project, context) == []


def test_caches_reports_and_gathered_wheelhouses_are_no_inputs(project, context):
    project.plain().commit()
    before = inputs(project, context)
    for name in ("scratch.lock", "store/wheel/a.json", "logs/1/a.log"):
        project.write(f"old-cache/{name}", "")
    shutil.copytree(DATA / "released/wheelhouses", project.root / "downloads")
    project.write("sizes.html", (files.PACKAGE / "_wheel/treemap.html").read_text())
    project.write("outputs", "needed=true\nllvm=\n")
    assert inputs(project, context) == before


@pytest.mark.parametrize(
    ("flags", "status", "expected"),
    [
        ((), 1, "uncommitted work: demo/token.py"),
        (("--nightly",), 1, "uncommitted work: demo/token.py"),
        (("--version", "1.0rc1"), 1, "uncommitted work: demo/token.py"),
        (("--allow-dirty",), 2, "only for a trial"),
        (("--allow-dirty", "--nightly"), 2, "only for a trial"),
        (("--allow-dirty", "--nightly", "--name", "other"), 2, "only for a trial"),
    ],
)
def test_release_refuses_before_it_builds(project, tmp_path, flags, status, expected):
    project.plain().committed().write("demo/token.py", "")
    output = project.call("release", f"folder:{tmp_path / 'site'}", *flags, status=status)
    assert expected in output
    assert "==>" not in output


def test_release_refuses_an_incremental_build_and_a_project_with_no_commit(project, tmp_path):
    release = ("release", f"folder:{tmp_path / 'site'}")
    assert "run `git init`" in project.plain().call(*release, status=1)
    assert "leave --incremental out" in project.committed().call(
        *release, "--incremental", status=1
    )


def test_an_sdist_would_hold_an_edit_of_any_setting(project, tmp_path):
    project.plain("publish.sdist = true\n").commit()
    project.append("pyproject.toml", "publish.patience = 1\n")
    output = project.call("release", f"folder:{tmp_path / 'site'}", status=1)
    assert "uncommitted work: pyproject.toml" in output


def test_an_edit_does_not_turn_the_tag_check_off(project):
    project.plain().commit()
    project.git("tag", "v2.0")
    project.append("backend.py", "#")
    assert "The tag is v2.0, and the version is 1.0" in project.call("wheels", status=1)


def test_the_summary_has_each_warning_once_and_a_result_keeps_its_own(capsys):
    with console.summing_up_warnings():
        with console.recording_warnings() as kept:
            console.warn("twice"), console.warn("twice")
            console.warn("this run's", lasting=False)
        console.warn_again(["stored"])
    assert kept == ["twice"]
    assert capsys.readouterr().err.splitlines() == [
        *("warning: twice", "warning: this run's", "", "Warnings:"),
        *("  - twice", "  - this run's", "  - stored"),
    ]


def test_two_variants_that_would_clash_are_refused_before_any_build(project):
    output = project.plain('variants = ["a", "b"]').call("wheels", status=2)
    assert "linux-x86_64-a and linux-x86_64-b have the same name and version" in output
