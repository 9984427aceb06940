"""`init` carries over only what it wholly understands, and has a `Check:` for the rest."""

import json

import pytest
from support.drafts import COMMIT, HEAD, MLIR, WORKFLOW, Drafted

from wheelyard._compare import last_release
from wheelyard._compare.last_release import LastRelease, PlatformFacts

TAGS = {"push": {"tags": ["v*"]}}
BUILD = {"uses": "pypa/cibuildwheel@v3"}
UPLOAD = {"run": "twine upload dist/*"}
GITHUB = {"uses": "softprops/action-gh-release@v2"}


def job(*steps, **more):
    return {"runs-on": "ubuntu-latest", "steps": steps, **more}


def workflow(*steps, on=TAGS, **more):
    return json.dumps({"on": on, "jobs": {"a": job(*steps)}, **more})


@pytest.mark.parametrize(
    ("step", "named"),
    [
        ({"run": "uv publish --dry-run"}, "--dry-run"),
        ({"run": "twine upload $FLAGS dist/*"}, "$FLAGS"),
        ({"run": "maturin upload dist/*"}, "settings for `maturin"),
        ({"run": "UV_PUBLISH_INDEX=own uv publish"}, "settings for `uv"),
        ({"run": "cp ci/index ~/.pypirc; twine upload dist/*"}, "wherever .pypirc"),
        ({"run": 'if [ "$GO" = yes ]; then twine upload dist/*; fi'}, "a test in"),
        ({"run": '[ -n "$GO" ] && twine upload dist/*'}, "a test in"),
        ({"run": "if [[ $GITHUB_REF == *rc* ]]; then exit 0; fi; twine upload dist/*"}, "exit"),
        ({**UPLOAD, "if": "contains(github.event.head_commit.message, 'go')"}, "head_commit"),
        ({**UPLOAD, "if": "!contains(github.ref, 'rc')"}, "'rc'"),
        ({**GITHUB, "with": {"files": "dist/*", "draft": "true"}}, "--draft"),
        ({**GITHUB, "with": {"generate_release_notes": "true"}}, "action-gh-release"),
    ],
)
def test_an_upload_that_is_not_understood_is_a_check(project, step, named):
    drafted = Drafted(project, {WORKFLOW: workflow(BUILD, step)})
    assert drafted.table["publish"]["to"] == []
    assert named in drafted.comments


@pytest.mark.parametrize(
    "condition",
    [
        "github.repository == 'a/b' && startsWith(github.ref, 'refs/tags/v')",
        "!contains(github.event.head_commit.message, '[skip ci]')",
        "${{ !cancelled() && needs.a.result == 'success' && github.ref != 'refs/heads/main' }}",
    ],
)
def test_a_condition_that_every_release_meets_is_carried_over(project, condition):
    drafted = Drafted(project, {WORKFLOW: workflow(BUILD, {**UPLOAD, "if": condition})})
    assert drafted.table["publish"]["to"] == ["pypi"]
    assert "could not be read" not in drafted.comments


SWITCHED = {"b": job(UPLOAD, needs="a"), "a": job(BUILD, **{"if": "vars.GO == 'on'"})}
UV_INDEX = f'{HEAD}[tool.uv]\npublish-url = "https://example.invalid/"'
ELSEWHERE = {"run": {"working-directory": "python"}}


@pytest.mark.parametrize(
    ("text", "files", "named"),
    [
        (workflow(jobs=SWITCHED), {}, "vars.GO"),
        (workflow(BUILD, UPLOAD, on={"push": {"tags-ignore": ["*rc*"]}}), {}, "tags-ignore"),
        (workflow(BUILD, {"run": "uv publish"}), {"pyproject.toml": UV_INDEX}, "publish-url"),
        (
            workflow({"run": "python -m build"}, UPLOAD, defaults=ELSEWHERE),
            {"python/setup.py": ""},
            "not seen to build this wheel",
        ),
    ],
)
def test_what_lies_on_the_way_to_an_upload_counts(project, text, files, named):
    drafted = Drafted(project, {WORKFLOW: text, **files})
    assert drafted.table["publish"]["to"] == []
    assert named in drafted.comments


def test_a_destination_never_gets_the_tags_of_another(project):
    rehearsal = {"run": "twine upload -r testpypi dist/*"}
    files = {
        ".github/workflows/a.yml": workflow(BUILD, rehearsal, on={"push": {"tags": ["v*-rc*"]}}),
        WORKFLOW: workflow(jobs={"a": job(BUILD, UPLOAD, environment={"name": "guarded"})}),
    }
    drafted = Drafted(project, files)
    assert drafted.table["publish"]["to"] == ["pypi"]
    assert drafted.table["workflow"]["tags"] == ["v*"]
    assert "a.yml uploads to testpypi" in drafted.comments
    assert "environment guarded" in drafted.comments


def test_what_may_shape_the_wheel_is_never_called_needless(project):
    steps = [
        {"run": "cat a.in > cc/cfg.py"},
        {"run": "echo V=1 | tee cc/_version.py"},
        {"run": "ls 2>&1 | head -n 3 > /dev/null"},
        {"uses": "actions/download-artifact@v4"},
        {"run": "python setup.py bdist_wheel --py-limited-api=cp310"},
    ]
    comments = Drafted(project, {WORKFLOW: workflow(*steps)}).comments
    for name in ("cfg.py", "_version.py", "download-artifact", "--py-limited-api"):
        assert name in comments
    assert "head" not in comments


def test_all_architectures(project):
    drafted = Drafted(project, {WORKFLOW: workflow(BUILD, env={"CIBW_ARCHS": "all"})})
    assert drafted.table["platforms"] == ["linux-x86_64", "linux-aarch64"]
    assert "other architectures" in drafted.comments


def test_a_pin_that_a_script_reads_is_followed_and_never_copied(project):
    fetch = {"run": "V=$(cat ci/v.txt)\nwget https://example.invalid/llvmorg-$V/a.tar"}
    files = {"CMakeLists.txt": MLIR + "message($ENV{REV})", "ci/v.txt": "20.1.8\n"}
    files[WORKFLOW] = workflow(
        {"run": "sh ci/get.sh"}, {"run": "python -m build"}, env={"REV": COMMIT}
    )
    drafted = Drafted(project, {**files, "ci/get.sh": fetch["run"]})
    assert drafted.table["llvm"]["release-from"] == "ci/v.txt"
    assert COMMIT not in drafted.text
    assert "a pin in REV" in drafted.comments


def drafted_after(project, monkeypatch, own, authors):
    facts = {"macos-x86_64": PlatformFacts(["3.12"], True, "macOS 10.14", [], [], [])}
    last = LastRelease("my-cc", "0.9", ["https://mlir.llvm.org"], authors, "", False, facts, False)
    monkeypatch.setattr(last_release, "find", lambda *_: last)
    return Drafted(project, {"pyproject.toml": HEAD + own, WORKFLOW: workflow(BUILD, UPLOAD)})


@pytest.mark.parametrize(
    "own", ['authors = [{name = "Acme, Inc."}]', 'urls = {MLIR = "https://mlir.llvm.org/"}']
)
def test_a_shared_link_or_word_does_not_make_a_project_ours(project, monkeypatch, own):
    assert "compare" not in drafted_after(project, monkeypatch, own, ["Other", "Inc."]).table


def test_an_older_macos_and_abi3_are_named(project, monkeypatch):
    own = 'authors = [{name = "Acme, Inc."}]'
    comments = drafted_after(project, monkeypatch, own, ["Acme", "Inc."]).comments
    assert "macOS 10.14" in comments
    assert "abi3" in comments


def test_what_is_not_known_of_the_projects_llvm_is_named(project):
    url = "https://example.invalid/us/ours/releases/download/llvmorg-18.1.8/a.tgz"
    files = {"get.sh": f"wget {url}", "llvm-hash.txt": COMMIT}
    assert "look for an installed LLVM" in Drafted(project, files).comments
    files |= {"llvm-hash.txt": "", "CMakeLists.txt": MLIR}
    comments = Drafted(project, files).comments
    assert "from https://example.invalid/us/ours." in comments
    assert "not seen how the project configures its LLVM" in comments


def test_variants_on_any_platform_are_named(project):
    windows = job(BUILD, strategy={"matrix": {"bits": ["64", "32"]}}, **{"runs-on": "windows-2022"})
    assert (
        "by bits"
        in Drafted(project, {WORKFLOW: workflow(jobs={"a": job(BUILD), "b": windows})}).comments
    )


def test_the_name_in_setup_cfg_is_looked_up(project, monkeypatch):
    monkeypatch.setattr(last_release, "find", lambda *_: None)
    files = {"pyproject.toml": "", "setup.py": "setup()", WORKFLOW: workflow(BUILD, UPLOAD)}
    files["setup.cfg"] = "[metadata]\nname = PyCC\nauthor = Me"
    assert "the index has no PyCC" in Drafted(project, files).comments


def test_a_major_version_from_outside_the_release_is_a_check(project):
    drafted = Drafted(project, {"CMakeLists.txt": MLIR, "Dockerfile": "RUN apt install llvm-20"})
    assert drafted.table["llvm"]["release"] == "20.1.8"
    assert "no pin was found" in drafted.comments


@pytest.mark.parametrize(
    ("settings", "script"),
    [
        ({}, "cmake -B out\\build `\n -S .\ncmake --build out\\build"),
        ({"shell": "cmd"}, "cmake -B out\\build ^\n -S .\ncmake --build out\\build"),
        ({"shell": "bash"}, "cmake -B out/build \\\n -S .\ncmake --build out/build"),
    ],
)
def test_a_step_on_windows_is_read_as_its_shell_reads_it(project, settings, script):
    steps = {"run": script, **settings}, {"run": "python setup.py bdist_wheel"}, UPLOAD
    windows = job(*steps, **{"runs-on": "windows-2022"})
    files = {WORKFLOW: workflow(jobs={"a": windows}), "CMakeLists.txt": "", "setup.py": "setup()"}
    files["pyproject.toml"] = '[project]\nname = "mycc"\nversion = "1.0"'
    before = Drafted(project, files).table["build"]["before"]
    assert before == ["cmake -B out/build -S .", "cmake --build out/build"]
