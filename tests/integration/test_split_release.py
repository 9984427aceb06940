"""A split project goes through the gates, each kind of destination, and a promotion."""

import re

from support.project import PACKAGE_DATA
from support.publisher import install

from wheelyard._wheel import archive

TABLE = f"""
[tool.wheelyard.split]

[tool.wheelyard.smoke]
run = ["python -c 'import demo; assert demo.core.answer() == 42'"]

[tool.wheelyard.build]
before = ["gcc -shared -fPIC ./core.c -o demo/libcore.so"]

[[tool.wheelyard.override]]
when = {{ run = "nightly" }}
name = "demo-nightly"

{PACKAGE_DATA}
"""
CODE = 'import ctypes\ncore = ctypes.CDLL(__path__[0] + "/libcore.so")\n'
# As many projects do, it claims a Python in its tag and uses none of Python's C API.
SETUP = """
import setuptools

class Native(setuptools.Distribution):
    def has_ext_modules(self):
        return True

setuptools.setup(distclass=Native)
"""
PLATFORM = "manylinux_2_28_x86_64"


def test_a_split_nightly_is_promoted_and_released(project, file_server, pypi, github, tmp_path):
    project.package(TABLE, CODE, pythons='["3.10", "3.11"]').write("setup.py", SETUP)
    project.write("core.c", "char table[2000000] = {1}; int answer(void) { return 42; }")
    project.commit()
    nightlies = f"folder:{file_server.folder}"

    log = project.wheelyard("release", nightlies, "--nightly")
    assert re.search(r"serves demo_nightly_libs-\S+ unchanged", log)
    assert "narrow-tag" not in log
    (companion,) = (wheel for wheel in project.wheels if "_libs-" in wheel.name)
    assert companion.name.startswith("demo_nightly_libs-")
    assert len(project.wheels) == 3
    assert all("libcore.so" in code for code in install(file_server.url, tmp_path, "demo-nightly"))
    assert "to do" not in project.call("plan", "--nightly")

    project.wheelyard("promote", "--from", nightlies, companion.name.split("-")[1])
    released = [f"demo_libs-1.0-py3-none-{PLATFORM}.whl"]
    released += [f"demo-1.0-{tag}-{tag}-{PLATFORM}.whl" for tag in ("cp310", "cp311")]
    assert {wheel.name for wheel in project.wheels} == set(released)
    metadata = archive.metadata_of(project.root / "wheelhouse" / released[1])
    assert metadata.get_all("Requires-Dist") == ["demo-libs===1.0"]

    total = sum(wheel.stat().st_size for wheel in project.wheels)
    shared = (project.root / "wheelhouse" / released[0]).stat().st_size
    largest = max(shared, total - shared)
    log = project.wheelyard("publish", "pypi", "--dry-run", env=pypi.env)
    assert f"The whole release is {total:,} bytes" in log
    assert f"{(10 << 30) // largest - 1:,} more fit" in log

    for name, env in (("pypi", pypi.env), ("github", github.env)):
        log = project.wheelyard("publish", name, env=env)
        assert re.findall(r"uploaded (\S+\.whl)", log) == released
