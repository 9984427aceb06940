"""`wheelyard-link` itself: its exit status, its records, and its use by pip and CMake."""

import concurrent.futures
import os
import shutil
import tempfile
import time
from pathlib import Path

import platformdirs
from support.launcher import (
    HOST_ONLY,
    LAUNCHER,
    OF_THE_SYSTEM,
    Build,
)
from support.project import Project, plain_venv, run

from wheelyard._link import expiry


def records():
    return sorted(Path(os.environ["WHEELYARD_CACHE"]).glob("links/*/link.json"))


def test_a_build_folder_on_another_file_system(compiled, project, empty_cache):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        build = Build(Path(folder, "build"), compiled, project)
        build.link()
        assert build.repair("--targets", "host") == HOST_ONLY


def test_parallel_links_keep_no_secret_and_expire(build):
    def link(number):
        command = ("g++", "-shared", "-fuse-ld=gold", "mine.o", build.archives[-2], "-o", number)
        build.run(*LAUNCHER, *command, env={"TWINE_PASSWORD": "a-secret-value"})

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(link, range(4)))
    assert len(records()) == 4
    assert not any("a-secret-value" in record.read_text() for record in records())

    folder = records()[0].parents[1]
    for number in range(3):
        (build.folder / str(number)).unlink()
    expiry.sweep(folder)
    assert len(records()) == 4
    for record in records():
        os.utime(record.parent, (time.time() - 90_000,) * 2)
    (folder / "my-holidays/photos").mkdir(parents=True)
    os.utime(folder / "my-holidays", (0, 0))
    expiry.sweep(folder)
    assert len(records()) == 1
    assert (folder / "my-holidays/photos").exists()


def test_the_link_decides_the_status(build, tmp_path):
    assert "missing.o" in build.link("missing.o", status=1)
    assert "cannot run no-such-compiler" in build.link(compiler="no-such-compiler", status=127)
    assert "usage: wheelyard-link" in build.run(*LAUNCHER, status=2)
    assert records() == []
    unusable = {"WHEELYARD_CACHE": str(build.folder / "core.o")}
    assert "this link was not recorded" in build.link(env=unusable)


def test_pip_wheel_with_cmake_and_the_launcher_in_pips_own_environment(
    build, own_wheel, tmp_path, compiled
):
    """pip's isolation hides that environment. CMake strips the library, and edits its RPATH."""
    python = plain_venv(tmp_path / "venv", own_wheel)
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    (site / "platformdirs").symlink_to(platformdirs.__path__[0])
    source = Project(tmp_path / "source").plain()
    libraries = " ".join(f'"{path}"' for path in (*build.archives, *OF_THE_SYSTEM))
    source.write(
        "CMakeLists.txt",
        f"""
        cmake_minimum_required(VERSION 3.21)
        project(demo CXX)
        add_library(core SHARED core.o mine.o)
        set_target_properties(core PROPERTIES LINKER_LANGUAGE CXX INSTALL_RPATH $ORIGIN)
        target_link_libraries(core {libraries})
        install(TARGETS core DESTINATION demo)
        """,
    )
    for name in ("core.o", "mine.o"):
        (build.folder / name).rename(source.root / name)
    script = "cmake -G Ninja -B out && ninja -C out && cmake --install out --strip --prefix ."
    source.write("hook.py", f"import os; assert not os.system('{script} && rm -r out *.o')")
    env = {f"CMAKE_{language}_LINKER_LAUNCHER": "wheelyard-link" for language in ("C", "CXX")}
    env["PATH"] = f"{python.parent}:{os.defpath}:{compiled}/bin"
    env["SETUPTOOLS_SCM_PRETEND_VERSION"] = "1.0"
    run(python, "-m", "pip", "wheel", "--no-index", "-w", tmp_path, source.root, env=env)
    shutil.copy(source.root / "demo/libcore.so", build.library)
    assert build.repair("--targets", "host") == HOST_ONLY
