import pytest
from support.project import logs_in


@pytest.fixture
def testpypi(index, tmp_path):
    """The environment of a user whose .pypirc points testpypi at the loopback index."""
    (tmp_path / ".pypirc").write_text(f"[testpypi]\nrepository = {index.url}\n")
    return {"HOME": str(tmp_path), "TWINE_PASSWORD": index.token}


def test_wheels_then_publish_is_a_whole_release(project, index, testpypi, cache):
    project.package().committed().nox("-s", "wheels")
    output = project.nox("-s", "publish", "--", "testpypi", env=testpypi)
    assert "passed: import demo" in output
    assert [file.read_bytes() for file in index.files()] == [project.wheel.read_bytes()]

    output += project.nox("-s", "verify", "--", "testpypi", env=testpypi)
    assert "testpypi serves demo-1.0-py3-none-any.whl unchanged" in output
    assert not any(index.token in text for text in (output, *logs_in(cache), *project.records))


def test_the_token_can_come_from_pypirc(project, index, testpypi, tmp_path):
    with (tmp_path / ".pypirc").open("a") as pypirc:
        pypirc.write(f"username = __token__\npassword = {testpypi.pop('TWINE_PASSWORD')}\n")
    project.package().committed().wheelyard("release", "testpypi", env=testpypi)
    assert len(index.files()) == 1


def test_a_wrong_token_uploads_nothing(project, index, testpypi):
    project.package().committed().wheelyard("wheels")
    env = testpypi | {"TWINE_PASSWORD": "not-the-right-token"}
    output = project.wheelyard("publish", "testpypi", env=env, status=1)
    assert "403" in output
    assert "not-the-right-token" not in output
    assert index.files() == []


def test_missing_credentials_are_reported_before_any_work(project, testpypi):
    del testpypi["TWINE_PASSWORD"]
    output = project.package().committed().wheelyard("release", "testpypi", env=testpypi, status=1)
    assert "set TWINE_PASSWORD" in output
    assert project.wheels == []


def test_a_wheel_that_changed_after_the_gates_is_refused(project, index, testpypi):
    project.package().committed().wheelyard("release")
    with project.wheel.open("ab") as stream:
        stream.write(b"\0")
    assert "has changed" in project.wheelyard("publish", "testpypi", env=testpypi, status=1)
    assert index.files() == []


def test_publish_never_builds_and_leaves_strangers_out(project, index, testpypi):
    project.package().committed().wheelyard("wheels")
    built = project.wheel.read_bytes()
    project.write("wheelhouse/other-1.0-py3-none-any.whl", "")
    output = project.wheelyard("publish", "testpypi", env=testpypi)
    assert "leaving out wheelhouse/other" in output
    assert "==> wheels" not in output
    assert [file.read_bytes() for file in index.files()] == [built]


def test_the_same_file_is_skipped_and_another_of_its_name_is_refused(project, index, testpypi):
    project.package().committed().wheelyard("release", "testpypi", env=testpypi)
    assert "already has" in project.wheelyard("publish", "testpypi", env=testpypi)
    project.package().committed().wheelyard("wheels")
    assert "with other contents" in project.wheelyard("publish", "testpypi", env=testpypi, status=1)
    assert "with SHA-256" in project.wheelyard("verify", "testpypi", env=testpypi, status=1)


def test_a_release_that_lacks_a_variant_is_refused(project, index, testpypi):
    project.package('variants = ["a", "b"]').committed().wheelyard("wheels", "--variant", "a")
    output = project.wheelyard("publish", "testpypi", env=testpypi, status=1)
    assert "no wheels for linux-x86_64 b" in output


def test_a_variant_that_is_meant_for_github_stays_off_the_index(project, index, testpypi):
    project.package(
        """
        variants = ["cpu", "gpu"]
        [[tool.wheelyard.override]]
        when = { variant = "gpu" }
        name = "demo-gpu"
        publish.to = ["github"]
        """
    ).committed().wheelyard("wheels")
    project.wheelyard("publish", "testpypi", env=testpypi)
    assert len(project.wheels) == 2
    assert [file.name for file in index.files()] == ["demo-1.0-py3-none-any.whl"]


def test_the_embedded_index_lasts_from_publish_to_verify(project):
    project.package().wheelyard("wheels")
    assert "does not list" in project.wheelyard("verify", "local", status=1)
    project.wheelyard("publish", "local")
    assert "passed: import demo" in project.wheelyard("verify", "local")


def test_verify_fails_for_an_architecture_that_was_not_built(project):
    project.package().wheelyard("release")
    output = project.wheelyard("verify", "local", "--arch", "aarch64", status=1)
    assert "nothing for linux-aarch64" in output
