import re
import shutil

import pytest
from support.project import run

from wheelyard._core.context import open_context
from wheelyard._core.errors import WheelyardError
from wheelyard._toolchain import env_specs
from wheelyard._toolchain.compiler import MachineCompiler
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv

PYTHON = EnvSpec("python", "3.10", "linux-64")


def own_copy(project, env_spec):
    (project.root / "env").mkdir(exist_ok=True)
    for file in (env_spec.spec_in(env_specs.SHIPPED), env_spec.lock_in(env_specs.SHIPPED)):
        shutil.copy(file, project.root / "env")


def test_a_stale_lock_is_refused_until_it_is_renewed(project):
    own_copy(project.package(), PYTHON)
    project.edit("env/python-3.10.yml", "  - python=3.10", "  - python=3.10\n  - xz")
    refusal = project.wheelyard("wheels", status=2)
    assert "no longer matches its spec" in refusal
    assert "invoke lock" in refusal

    assert "wrote env/python-3.10.linux-64.conda-lock.yml" in project.invoke("lock")
    assert "://" not in PYTHON.lock_in(project.root / "env").read_text()
    project.wheelyard("wheels")
    with open_context(project.root) as context:
        assert "XZ Utils" in run(LockedEnv(context, PYTHON).prefix / "bin/xz", "--version")


def test_lock_writes_the_spec_for_a_version_that_is_not_shipped(project):
    project.package('llvm = { release = "20.1.8", projects = [], prebuilt.conda = "20.1.8" }')
    assert "no lock for llvm-20.1.8" in project.wheelyard("build-llvm", status=2)
    project.invoke("lock")
    locked = env_specs.packages(EnvSpec("llvm", "20.1.8", "linux-64"), project.root)
    assert any(package.file.startswith("llvmdev-20.1.8") for package in locked)


def test_lock_says_why_a_solve_failed_and_keeps_nothing(project):
    project.package('llvm = { release = "99.1.0", projects = [], prebuilt.conda = "99.1.0" }')
    output = project.wheelyard("lock", status=1)
    assert re.search(
        r"Cannot lock llvm-99.1.0 for linux-64:\n.*\n.*llvmdev.*does not exist", output
    )
    assert "Traceback" not in output
    assert 'File "' not in output
    assert list(project.root.glob("env/*")) == []


def test_a_package_with_another_hash_is_refused(project, empty_cache):
    env_spec = EnvSpec("solver", "", "linux-64")
    own_copy(project, env_spec)
    lock = env_spec.lock_in(project.root / "env")
    lock.write_text(re.sub(r"sha256: \w+", "sha256: " + "ab" * 32, lock.read_text()))
    with open_context(project.root) as context:
        with pytest.raises(WheelyardError, match=r"(?is)installing solver.*\| .*(hash|sha256)"):
            LockedEnv(context, env_spec).entry()
        assert list(context.store.entries()) == []


def test_ccache_finds_the_launcher_of_a_machines_compiler_in_a_folder_with_a_space(builder):
    """This runs Linux's ccache with the variables that Xcode's and MSVC's builds get."""
    launcher = builder.project.write("my tools/sccache", '#!/bin/sh\necho launched >&2\nexec "$@"')
    launcher.chmod(0o755)
    builder.project.write("a.c", "int a;")
    builder.env |= MachineCompiler.launching(None, launcher) | {"CCACHE_RECACHE": "1"}
    assert "launched" in builder.tool("ccache", shutil.which("gcc"), "-c", "a.c")


USES_EVERY_SHIM = """
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <vector>

// As a static library from a newer glibc declares them.
struct Usage { size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, used, free, keep; };
extern "C" Usage mallinfo2();
extern "C" uint32_t arc4random();
extern "C" char __libc_single_threaded;

struct Early { Early() { std::cout << "streams "; } } early;
[[gnu::noinline]] void fail() { throw 7; }
void must_not_throw() noexcept {
  try { fail(); } catch (char) {}
}

int main() {
  try {
    std::cout << std::allocator<int>().allocate(SIZE_MAX / 2);
  } catch (const std::bad_array_new_length &) {
    std::cout << "too-long ";
  }
  size_t before = mallinfo2().used;
  std::vector<char> block(50000);
  std::cout << (mallinfo2().used - before >= block.size());
  std::cout << (arc4random() != arc4random() || arc4random() != arc4random());
  std::cout << int(__libc_single_threaded);
  std::set_terminate([] {
    try { throw; } catch (int code) { std::cout << " terminated " << code << std::endl; }
    std::_Exit(0);
  });
  must_not_throw();
  return 1;
}
"""


def test_each_shim_does_the_work_of_the_newer_runtime(builder):
    builder.program("shims", USES_EVERY_SHIM, "-w", language="cpp")
    assert run(builder.folder / "shims") == "streams too-long 110 terminated 7\n"
    defined = builder.tool("nm", "--defined-only", "shims")
    for shim in ("ios_base_library_init", "bad_array_new_length", "__cxa_call_terminate"):
        assert shim in defined
