"""A nightly channel from end to end: ten nights, pip and uv, and a promotion."""

import json
import re
import signal
import sys

from support.project import REPOSITORY, run
from support.publisher import Publisher, install, nightly_version
from support.wheels import names, read

TABLE = """
variants = ["cpu", "gpu"]
publish.nightly-keep = 3

[[tool.wheelyard.override]]
when = { run = "nightly" }
name = "demo-nightly"

[[tool.wheelyard.override]]
when = { variant = "gpu" }
version-suffix = "+gpu"
"""
SETUP = """
from setuptools import Extension, setup
setup(ext_modules=[Extension("demo.native", ["native.c"])])
"""
NATIVE = """
#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "native"};
PyMODINIT_FUNC PyInit_native(void) { return PyModule_Create(&module); }
"""


def test_ten_nightlies_with_kills_and_a_promotion(project, file_server, tmp_path, monkeypatch):
    """The ninth is really built. The others are ready-made wheels, to save time."""
    site = file_server.folder
    name = f"folder:{site}"
    project.package(TABLE, "DAY = 9\nfrom demo import native").write("setup.py", SETUP)
    project.write("native.c", NATIVE)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-09T00:00:00 +0000")
    commit = project.commit()
    for day in range(1, 11):
        if day in (5, 10):
            command = [sys.executable, "-m", "support.publisher", project.root, name, day]
            run(*command, cwd=REPOSITORY / "tests", status=-signal.SIGKILL)
        elif day == 9:
            project.wheelyard("release", name, "--nightly")
        else:
            Publisher(project, name).publish(day)

    def days_in(text):
        return sorted({int(day) for day in re.findall(r"dev202601(\d\d)", str(text))})

    for variant in ("cpu", "gpu"):
        assert days_in((site / variant / "demo-nightly/index.html").read_text()) == [7, 8, 9]
    # What the last kill left may be a slow publisher's, so it stays for a day.
    assert days_in(list(site.rglob("*.whl*"))) == [7, 8, 9, 10]
    for module in install(f"{file_server.url}gpu/", tmp_path, "demo-nightly"):
        assert "DAY = 9" in module
    metadata_requests = [path for _, path in file_server.requests if path.endswith(".metadata")]
    assert len(metadata_requests) == 2
    assert all("%2Bgpu" in path for path in metadata_requests)

    nightlies = project.wheels
    members = ["demo/__init__.py", *(n for n in names(nightlies[0]) if n.endswith(".so"))]
    built = [[read(wheel, member) for member in members] for wheel in nightlies]
    project.write("setup.py", "raise SystemExit('built')")
    project.commit()
    output = project.wheelyard("promote", "--from", name, nightly_version(9))
    assert "passed: import demo" in output
    assert [wheel.name.partition("-cp")[0] for wheel in project.wheels] == [
        "demo-1.0+gpu",
        "demo-1.0",
    ]
    assert [[read(wheel, member) for member in members] for wheel in project.wheels] == built
    project.wheelyard("publish", name)
    page = json.loads((site / "cpu/demo/index.json").read_text())
    assert [entry["filename"] for entry in page["files"]] == [project.wheels[1].name]
    assert all(commit in record for record in project.records if "promoted" in record)
