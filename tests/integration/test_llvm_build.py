"""Source builds, with real git, CMake and Ninja on a miniature llvm-project."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import types

import pytest
from support import llvm, servers, wheels
from support.project import Project, is_running, logs_in, plain_venv, run, wait_until

from wheelyard._config.tables.llvm import Llvm
from wheelyard._llvm import bindings, python_package
from wheelyard._systems import platforms
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._toolchain.python import Python


@pytest.fixture
def tree(tmp_path):
    return llvm.make_tree(tmp_path / "llvm project")


def libraries(prefix):
    return sorted(path.name for path in prefix.glob("lib/lib*"))


def test_a_patched_commit_is_built_once_and_a_project_is_released_against_it(project, tree, cache):
    project.write("more.patch", llvm.make_patch(tree, "mlir/lib/IR.cpp", "+ 2", "+ 3"))
    project.write("test.patch", llvm.make_patch(tree, "llvm/test/case.ll", "A file", "The file"))
    table = llvm.table(tree, 'patches = ["more.patch", "test.patch"]')
    tree.edit("llvm/lib/Support.cpp", "40", "50")
    tree.commit()  # The branch moves past the pin.
    output = llvm.make_dialect(project, table, answer=43).nox("-s", "build_llvm")
    assert "from a source build" in output
    prefix = llvm.prefix_in(output)
    assert {"libLLVM.so", "libMLIR.so", "libMLIRIR.a", "libLLVMSupport.a"} <= set(libraries(prefix))
    assert not any(str(cache).encode() in f.read_bytes() for f in prefix.rglob("*") if f.is_file())

    shutil.rmtree(tree.root)
    output = project.wheelyard("release")
    assert "from the local cache" in output
    (private,) = [name for name in wheels.names(project.wheel) if ".libs/" in name]
    assert b"answer" in wheels.read(project.wheel, private)
    assert b"unused" not in wheels.read(project.wheel, private)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ('components = ["MLIRIR"]', ["libLLVMSupport.so", "libMLIRIR.so"]),
        ('linkage = "static"', ["libLLVMSupport.a", "libLLVMUnused.a", "libMLIRIR.a"]),
    ],
    ids=["subset", "static"],
)
def test_other_linkages_build_and_release(project, tree, setting, expected):
    output = llvm.make_dialect(project, llvm.table(tree, setting)).wheelyard("smoke")
    assert libraries(llvm.prefix_in(output)) == expected


def test_variants_get_their_own_llvm_flags_and_names(project, tree, tmp_path):
    overrides = """
        [[tool.wheelyard.override]]
        when.variant = "lean"
        llvm.rtti = false
        version-suffix = "+lean"
        [[tool.wheelyard.override]]
        when.variant = "checked"
        llvm.assertions = true
        name = "Dialect-Checked"
        """
    llvm.make_dialect(project, llvm.table(tree) + overrides, 'variants = ["lean", "checked"]')
    project.wheelyard("release")
    code = (
        "import dialect, importlib.metadata as m; print(dialect.library.checked(), m.version({!r}))"
    )
    lean, checked = project.wheels
    assert run(plain_venv(tmp_path / "a", lean), "-c", code.format("dialect")) == "0 1.0+lean\n"
    assert (
        run(plain_venv(tmp_path / "b", checked), "-c", code.format("dialect-checked")) == "1 1.0\n"
    )


def test_a_forbidden_combination_is_refused_before_fetching(project, tree):
    project.configure(llvm.table(tree, 'projects = ["flang"]'))
    output = project.wheelyard("build-llvm", status=2)
    assert "flang needs clang" in output
    assert "fetching" not in output


def test_the_bindings_get_their_type_stubs_and_do_not_link_libmlir(project, tree):
    output = project.configure(llvm.table(tree, "python-bindings = true")).wheelyard("build-llvm")
    assert (llvm.prefix_in(output) / "src/python/dylib_OFF.pyi").exists()


def test_mlirs_package_is_built_with_the_projects_nanobind(project, context, monkeypatch):
    """The miniature has no bindings, so the package here is a note of the nanobind that it got."""
    recipe = """
        cmake_minimum_required(VERSION 3.20)
        project(note NONE)
        execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --version
          OUTPUT_FILE "${CMAKE_SOURCE_DIR}/note")
        install(FILES "${CMAKE_SOURCE_DIR}/note" DESTINATION .)
        """
    monkeypatch.setattr(python_package, "_PROJECT", project.write("package.cmake", recipe))
    project.write(bindings.INSTALLED_REQUIREMENTS, "nanobind>=2.9,<3\nPyYAML<=0.1\n")
    install = types.SimpleNamespace(prefix=project.root, key="an LLVM")
    compiler = LockedCompiler(context, platforms.host(), "2.28")
    python = Python(context, "3.10", platforms.host())
    for version in ("2.9.2", "2.10.2"):
        folder = python_package.provide(
            context,
            Llvm(release="22.1.8"),
            install,
            compiler,
            python,
            project_requirements=[f"nanobind=={version}"],
        )
        assert (folder / "note").read_text().strip() == version


def test_an_unknown_component_names_the_nearest(project, tree):
    project.configure(llvm.table(tree, 'components = ["MLIRIr"]'))
    assert "the nearest is MLIRIR" in project.wheelyard("build-llvm", status=2)


def test_a_killed_build_resumes(project, tree, tmp_path, cache):
    hold, reached = tmp_path / "hold", tmp_path / "hold.reached"
    hold.touch()
    project.configure(llvm.table(tree, f'cmake.HOLD = "{hold}"'))
    with project.started("build-llvm") as process:
        wait_until(lambda: reached.exists() and reached.read_text())
        process.send_signal(signal.SIGKILL)
        key = re.search(r"LLVM (\w+) is not", process.communicate()[0])[1]
    wait_until(lambda: not is_running(int(reached.read_text())), 20)
    work = cache / "builds" / key
    assert sorted(path.name for path in (work / "source").iterdir()) == ["cmake", "llvm", "mlir"]
    assert not (work / "source/llvm/test").exists()
    assert "forbids building" in project.wheelyard("build-llvm", "--require-cached", status=1)

    hold.unlink()
    output = project.wheelyard("build-llvm")
    assert "resuming" in output
    assert "libMLIR.so" in libraries(llvm.prefix_in(output))
    killed, resumed = (text for text in logs_in(cache, "*-building-llvm.log") if key in text)
    assert "LLVMSupport.dir" in killed
    assert "LLVMSupport.dir" not in resumed
    assert not work.exists()


def test_two_runs_at_once_build_once(project, tree, tmp_path):
    hold = tmp_path / "hold"
    hold.touch()
    project.configure(llvm.table(tree, f'cmake.HOLD = "{hold}"'))
    with project.started("build-llvm") as first, project.started("build-llvm") as second:
        for process in (first, second):
            assert any("is not in the local cache" in line for line in process.stdout)
        hold.unlink()
        outputs = first.stdout.read() + second.stdout.read()
        assert (first.wait(), second.wait()) == (0, 0), outputs
    assert outputs.count("from a source build") == outputs.count("from the local cache") == 1


def miss_ccache(tree):
    tree.edit("llvm/lib/Unused.cpp", "7", str(int(tree.pin[:7], 16)))
    tree.pin = tree.commit()


def test_compiles_go_through_a_distcc_server(project, tree, needs):
    port, stats = servers.free_port(), servers.free_port()
    miss_ccache(tree)
    project.configure(llvm.table(tree, 'launcher = "distcc"'))
    daemon = [needs("distccd"), "--daemon", "--no-detach", "--enable-tcp-insecure", "--log-stderr"]
    daemon += ["--listen=127.0.0.1", "--allow=127.0.0.1", f"--port={port}"]

    def compiled():
        try:
            with socket.create_connection(("127.0.0.1", stats)) as connection:
                connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
                return int(re.search(rb"dcc_compile_ok (\d+)", connection.makefile("rb").read())[1])
        except ConnectionError:
            return None

    with subprocess.Popen(
        [*daemon, "--stats", f"--stats-port={stats}"], start_new_session=True
    ) as server:
        try:
            wait_until(lambda: compiled() == 0, 30)
            env = {"DISTCC_HOSTS": f"127.0.0.1:{port}/3", "DISTCC_FALLBACK": "0"}
            assert "building with 3 jobs" in project.wheelyard("build-llvm", env=env)
            wait_until(compiled, 30)
        finally:
            server.terminate()


def test_compiles_go_through_an_sccache_server(project, tree, tmp_path, locked_program):
    sccache = locked_program("sccache")
    miss_ccache(tree)
    project.configure(llvm.table(tree, 'launcher = "sccache"'))
    env = {
        "PATH": f"{os.environ['PATH']}:{sccache.parent}",
        "SCCACHE_DIR": str(tmp_path / "sccache"),
        "SCCACHE_SERVER_PORT": str(servers.free_port()),
    }
    try:
        project.wheelyard("build-llvm", env=env)
        shown = run(sccache, "--show-stats", "--stats-format=json", env=env)
    finally:
        run(sccache, "--stop-server", env=env)
    assert json.loads(shown)["stats"]["compilations"] >= 1


def test_folders_and_the_job_count_do_not_move_the_key(project, tree, tmp_path):
    project.configure(llvm.table(tree))
    key = re.search(r"LLVM (\w+)", project.wheelyard("build-llvm", "--explain"))[1]
    moved = Project(shutil.copytree(project.root, tmp_path / "elsewhere"))
    env = {"WHEELYARD_CACHE": str(tmp_path / "other cache")}
    assert key in moved.wheelyard("build-llvm", "--explain", "--jobs", "7", env=env)


def test_explain_names_the_input_that_differs(project, tmp_path):
    tree = llvm.make_tree(tmp_path / "llvm")
    # All tests share the cache. With this option, no other test's entry is as near as ours.
    table = llvm.table(tree, f'cmake.PACKAGE_VENDOR = "{tree.pin}"')
    project.configure(table).wheelyard("build-llvm")
    other = llvm.make_tree(tmp_path / "other llvm")
    project.configure(llvm.table(other, "rtti = false")).wheelyard("build-llvm")

    assert "is in the local cache" in project.configure(table).wheelyard("build-llvm", "--explain")
    output = project.configure(table + "rtti = false").wheelyard("build-llvm", "--explain")
    assert output.splitlines()[1:] == ['  options.LLVM_ENABLE_RTTI: "ON" -> "OFF"']
