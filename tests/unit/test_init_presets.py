"""When `init` takes a preset, and when it only offers one."""

import pytest
import yaml
from support.drafts import MLIR, WORKFLOW, Drafted

LLVM = "find_package(LLVM)\n"
MLC = {"preset": "mlc-llvm-static"}
BUILDS_LLVM = "cmake -S llvm-project/llvm -DLLVM_ENABLE_PROJECTS=mlir"
PINNED = {"CMakeLists.txt": LLVM, "llvm-version.txt": "llvmorg-23.1.1"}


def on(*runners, **env):
    job = {
        "runs-on": "${{ matrix.os }}",
        "strategy": {"matrix": {"os": list(runners)}},
        "steps": [{"uses": "pypa/cibuildwheel@v3", "env": env}],
    }
    return {WORKFLOW: yaml.safe_dump({"on": "push", "jobs": {"wheels": job}})}


def test_a_preset_of_the_pinned_release_is_taken_where_it_has_a_build(project):
    runners = on("ubuntu-latest", "macos-15", "macos-15-intel", "windows-11-arm")
    drafted = Drafted(project, PINNED | runners)
    assert drafted.table["llvm"]["prebuilt"] == MLC
    assert "MLC AI, a third party" in drafted.text
    assert drafted.settings("macos-arm64").macos == "14.0"
    assert drafted.settings("macos-x86_64").llvm.prebuilt is None
    assert drafted.settings("windows-arm64").llvm.prebuilt.preset == "mlc-llvm-static"
    assert drafted.settings("windows-arm64").pythons[0] == "3.11"
    assert "has only the host's backend" in drafted.comments


def test_a_release_keeps_its_users_on_an_older_macos(project):
    runners = on("ubuntu-latest", "macos-15", MACOSX_DEPLOYMENT_TARGET="12.0")
    drafted = Drafted(project, PINNED | runners)
    settings = drafted.settings("macos-arm64")
    assert (settings.macos, settings.llvm.prebuilt) == ("12.0", None)
    assert "the preset needs macOS 14.0, and the release runs on 12.0" in drafted.comments


def test_a_project_whose_llvm_had_every_backend_asks_the_preset_for_them(project):
    script = "cmake -S llvm-project/llvm -B build -DLLVM_ENABLE_PROJECTS=clang"
    drafted = Drafted(project, PINNED | {"ci/build-llvm.sh": script})
    assert (drafted.table["llvm"]["prebuilt"], drafted.table["llvm"]["targets"]) == (MLC, ["all"])


@pytest.mark.parametrize(
    ("files", "offered"),
    [
        ({"CMakeLists.txt": LLVM} | on("ubuntu-latest", "windows-2022"), "mlc-llvm-static"),
        ({"CMakeLists.txt": MLIR} | on("ubuntu-latest", "macos-15"), "xtc"),
        (PINNED | {"llvm-version.txt": "llvmorg-23.1.0"}, "mlc-llvm-static"),
        ({"CMakeLists.txt": LLVM} | on("ubuntu-latest"), None),  # conda-forge's lock is shipped.
        ({"CMakeLists.txt": MLIR} | on("ubuntu-latest", "windows-2022"), None),
        ({"CMakeLists.txt": "find_package(LLVM 21)"} | on("ubuntu-latest", "macos-15"), None),
    ],
)
def test_a_preset_of_another_release_is_only_offered(project, files, offered):
    drafted = Drafted(project, files)
    assert "preset" not in drafted.table["llvm"].get("prebuilt", {})
    if offered:
        assert f'# prebuilt = {{ preset = "{offered}" }}' in drafted.text
    else:
        assert "preset" not in drafted.text


@pytest.mark.parametrize(
    ("files", "is_offered"),
    [
        ({}, True),
        ({"llvm.sh": f"{BUILDS_LLVM} -DLLVM_ENABLE_ASSERTIONS=OFF"}, True),
        ({"llvm.sh": f"{BUILDS_LLVM} -DLLVM_ENABLE_ASSERTIONS=ON"}, False),
        ({"CMakeLists.txt": MLIR + "include(AddMLIRPython)"}, False),  # Only the preset serves.
    ],
)
def test_a_build_without_assertions_is_offered_beside_a_preset_with_them(
    project, files, is_offered
):
    pinned = {"CMakeLists.txt": MLIR, "llvm-version.txt": "llvmorg-22.1.8"}
    drafted = Drafted(project, pinned | files)
    assert drafted.table["llvm"]["prebuilt"] == {"preset": "xtc"}
    assert ('# prebuilt = { conda = "22.1.8" }' in drafted.text) == is_offered
