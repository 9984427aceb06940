import random

import pytest
from support.wheels import make_wheel


def test_the_size_limit_is_100_million_bytes_inclusive(project):
    wheel = make_wheel(project.root, {})
    contents = wheel.read_bytes()
    for size, status in ((100_000_000, 0), (100_000_001, 1)):
        with wheel.open("wb") as stream:
            stream.seek(size - len(contents))
            stream.write(contents)
        assert f"{size:,} bytes" in project.wheelyard("check-size", wheel, status=status)


def test_an_oversized_wheel_lists_its_members_by_compressed_size(project):
    members = {"demo/zeros": bytes(900_000), "demo/noise": random.Random(1).randbytes(50_000)}
    wheel = make_wheel(project.root, members)
    output = project.wheelyard("check-size", wheel, "--max-size", "40kB", status=1)
    assert output.index("demo/noise") < output.index("demo/zeros")


@pytest.mark.parametrize(
    ("table", "code", "expected"),
    [
        ("max-size = 100", "", "over the limit of 100"),
        ("", "import pip", "No module named 'pip'"),
        ('smoke.requires = ["six"]', "import six", "No module named 'six'"),
        ("", "import os; os.abort()", "Aborted"),
        ("smoke.run = ['python -c \"raise SystemExit(4)\"']", "", "exit code 4"),
        ('smoke = { timeout = 2, run = "sleep 600" }', "", "ran past its time limit"),
    ],
    ids=["size", "unseeded", "undeclared", "crash", "command", "hang"],
)
def test_a_wheel_that_fails_a_gate_is_not_uploaded(project, index, table, code, expected):
    project.package(table, code).committed().wheelyard("wheels")
    env = {"TWINE_USERNAME": "__token__", "TWINE_PASSWORD": index.token}
    assert expected in project.wheelyard("publish", index.url, env=env, status=1)
    assert index.files() == []


def test_a_wheel_that_fails_the_audit_is_not_uploaded(project):
    project.package(metadata='readme = "README.rst"').write("README.rst", "Title\n==\n\n`open <\n")
    output = project.wheelyard("release", status=1)
    assert "[twine-check]" in output
    assert "uploaded" not in output


def test_the_smoke_test_is_outside_the_checkout_and_scrubbed(project):
    table = 'smoke = { files = ["checks"], run = ["python checks/it.py"], env.GIVEN = "yes" }'
    project.package(table, "import six", metadata='dependencies = ["six"]')
    project.write(
        "checks/it.py",
        f"""
        import os, demo
        assert not any(p.startswith({str(project.root)!r}) for p in (os.getcwd(), demo.__file__))
        assert os.environ["GIVEN"] == "yes"
        assert not {{"MY_TOKEN", "LD_LIBRARY_PATH"}} & os.environ.keys()
        """,
    )
    env = {"MY_TOKEN": "a-secret-value", "LD_LIBRARY_PATH": str(project.root)}
    assert "passed: python checks/it.py" in project.wheelyard("smoke", env=env)


def test_a_gate_runs_again_when_its_settings_change(project):
    project.package("max-size = 100000").wheelyard("check-size")
    assert "has passed already" in project.wheelyard("check-size")
    project.edit("pyproject.toml", "100000", "100")
    assert "over the limit" in project.wheelyard("publish", "local", status=1)


def test_a_release_for_one_python_cannot_leave_out_the_smoke_test_of_another(project, tmp_path):
    project.plain(pythons='["3.10", "3.12"]').append("demo/__init__.py", "import distutils")
    folder = f"folder:{tmp_path / 'index'}"
    only_one = ("--python", "3.10")
    project.committed().call("smoke", *only_one)  # As the workflow does for a pull request.
    project.call("release", "local", *only_one)
    output = project.call("release", folder, *only_one, status=2)
    assert "also installs on Python 3.12, and has not passed the smoke test" in output
    assert not list(tmp_path.glob("index/**/*.whl"))
    project.call("release", folder, "--version", "0.1", *only_one)  # A trial.


def test_a_wheel_for_one_python_alone_needs_no_test_on_another(project, tmp_path):
    project.plain(pythons='["3.10", "3.12"]').tag_for_each_python()
    project.committed().call("release", f"folder:{tmp_path / 'index'}", "--python", "3.10")
