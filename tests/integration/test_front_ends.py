import pytest

STAGES = ["release", "plan", "build_llvm", "build_cuda", "wheels", "check_size", "audit", "smoke"]
STAGES += ["gather", "compare", "publish", "verify"]


def test_every_stage_is_a_session_and_a_command(project):
    listed, usage = project.nox("--list"), project.wheelyard("--help")
    for stage in STAGES:
        assert f" {stage} -> " in listed
        assert stage.replace("_", "-") in usage


def test_sessions_accept_each_others_arguments(project):
    project.configure("[tool.wheelyard]\n")
    output = project.nox(
        "-s", "build_llvm", "build_cuda", "--", "--arch", "amd64", "arm64", "--run=dev"
    )
    assert "linux-x86_64 needs no LLVM" in output
    assert "linux-aarch64 has no CUDA sidecar" in output


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        (["publish"], 2, "No index was named"),
        (["publish", "--", "tespypi"], 2, "tespypi is not an index"),
        (["wheels", "--", "--arch", "sparc"], 2, "cannot build for linux-sparc"),
        (["wheels", "--", "--variant", "x"], 2, "There is no variant x"),
        (["wheels", "--", "--nonsense"], 2, "unrecognized arguments"),
        (["publish", "--", "local"], 1, "holds no wheel"),
    ],
)
def test_nox_keeps_the_exit_codes(project, arguments, status, expected):
    project.configure("[tool.wheelyard]\n")
    assert expected in project.nox("-s", *arguments, status=status)


def test_a_folder_without_a_table_is_a_usage_error(project):
    assert "No pyproject.toml with a [tool.wheelyard] table" in project.wheelyard(
        "wheels", status=2
    )


def test_a_wrong_container_mode_is_a_usage_error(project):
    output = project.wheelyard("wheels", status=2, env={"WHEELYARD_CONTAINER": "yes"})
    assert "auto, never or required" in output


def test_an_unusable_cache_names_the_variable(project):
    file = project.package().write("file", "")
    output = project.wheelyard("wheels", status=2, env={"WHEELYARD_CACHE": str(file / "below")})
    assert "set WHEELYARD_CACHE" in output


def test_doctor_passes_a_sound_project(project):
    assert "ok       python-3.10" in project.package().invoke("doctor")


def test_doctor_says_what_is_missing_and_how_to_get_it(project, empty_cache, file_server):
    project.package(pythons='["3.10", "3.19"]')
    env = {"PATH": str(project.root), "CONDA_CHANNEL_ALIAS": file_server.url}
    output = project.invoke("doctor", status=1, env=env)
    assert "git is not on the PATH" in output
    assert "no lock for python-3.19" in output
    assert "invoke lock" in output
    assert "set CONDA_CHANNEL_ALIAS" in output


def test_clean_removes_only_what_wheelyard_made(project):
    project.package().wheelyard("wheels")
    notes = project.write("wheelhouse/notes.txt", "mine")
    project.invoke("clean")
    assert project.wheels == []
    assert notes.read_text() == "mine"
