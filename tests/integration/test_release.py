"""One real release of minijit, and what a user gets from it."""

import dataclasses
import hashlib
import json
import re
import sys
import uuid

import pytest
from support import gpu, wheels
from support.project import REPOSITORY, copy_checkout, plain_venv, run

from wheelyard._config import load, matrix
from wheelyard._core.context import open_context
from wheelyard._core.errors import CommandError
from wheelyard._smoke import device_test
from wheelyard._systems import platforms
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv

GCD = """
func.func @gcd(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %done = arith.cmpi eq, %b, %zero : i32
  %result = scf.if %done -> i32 {
    scf.yield %a : i32
  } else {
    %rest = arith.remsi %a, %b : i32
    %next = func.call @gcd(%b, %rest) : (i32, i32) -> i32
    scf.yield %next : i32
  }
  return %result : i32
}
"""
RUN_GCD = f"import minijit; print(minijit.run({GCD!r}, 'gcd', 1071, 462))"


@pytest.fixture(scope="module")
def python(minijit, tmp_path_factory):
    return plain_venv(tmp_path_factory.mktemp("plain") / "venv", minijit.wheel)


def prefix_of(family, version):
    with open_context(REPOSITORY) as context:
        return LockedEnv(context, EnvSpec(family, version, "linux-64")).prefix


def test_the_wheel_is_small_and_auditwheel_agrees_with_its_tag(minijit):
    assert minijit.wheel.name == "wheelyard_example-0.1.0-cp310-abi3-manylinux_2_28_x86_64.whl"
    assert minijit.wheel.stat().st_size < 25_000_000
    shown = " ".join(run(sys.executable, "-m", "auditwheel", "show", minijit.wheel).split())
    assert int(re.search(r'platform tag: "manylinux_2_(\d+)_x86_64"', shown)[1]) <= 28


def test_the_table_and_the_manifest_say_the_same(minijit):
    (build,) = minijit.manifest["builds"]
    (wheel,) = build["files"]
    assert wheel["sha256"] == hashlib.sha256(minijit.wheel.read_bytes()).hexdigest()
    assert re.search(rf"{wheel['file']} +{wheel['size']:,} +{wheel['sha256']}", minijit.released)
    stages = [stage["stage"] for stage in minijit.manifest["stages"]]
    expected = "build_llvm build_cuda wheels check_size audit smoke compare publish verify"
    assert " ".join(stages) == expected
    assert all(re.search(rf"(?m)^{stage} .* s ", minijit.released) for stage in stages)
    assert build["origin"]["commit"] == minijit.git("rev-parse", "HEAD")
    assert build["origin"]["uncommitted"] is False
    assert minijit.git("status", "--porcelain") == ""


def test_it_runs_in_a_plain_venv_and_maps_nothing_from_the_build(python, cache):
    output = run(
        python, "-c", RUN_GCD + "; minijit.cuda.available(); print(open('/proc/self/maps').read())"
    )
    assert output.startswith("21\n")
    assert "libminijit_cuda.so" in output
    assert str(cache) not in output


def test_without_a_gpu_cuda_is_unavailable_and_a_call_fails_cleanly(python):
    code = "import minijit; print(minijit.cuda.available()); minijit.cuda.add([1], [2])"
    output = run(python, "-c", code, env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
    assert "False\n" in output
    assert "RuntimeError: CUDA failed" in output


def test_the_examples_own_table_fails_where_its_kernel_cannot_run(minijit, tmp_path, monkeypatch):
    """The driver's stand-in offers a GPU, on which the real CUDA runtime can run nothing."""
    folder = minijit.root / "examples/minijit"
    ours, own = (
        matrix.target(load.load(top), platforms.host(), "") for top in (minijit.root, folder)
    )
    # So the repository's wheel is the one that this table would build.
    assert dataclasses.replace(ours.settings, source=".", smoke=own.settings.smoke) == own.settings
    with gpu.machine(tmp_path / "driver") as env, open_context(folder) as context:
        monkeypatch.setenv("LD_LIBRARY_PATH", env["LD_LIBRARY_PATH"])
        device_test.require_device(context, own)
        with pytest.raises(CommandError, match=r"(?s)kernel\.py.*RuntimeError: CUDA failed"):
            device_test.check_wheel(context, own, "3.10", minijit.wheel)


def test_the_sidecar_holds_the_declared_targets(python):
    (sidecar,) = python.parents[1].glob("lib/*/site-packages/minijit/libminijit_cuda.so")
    listed = run(prefix_of("cuda", "13.0") / "bin/cuobjdump", "--list-elf", "--list-ptx", sidecar)
    assert set(re.findall(r"sm_\d+\.\w+", listed)) == {"sm_80.cubin", "sm_90.cubin", "sm_90.ptx"}


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("'func.func oops', 'f'", "cannot parse the source"),
        (f"{GCD!r}, 'lcm', 1, 2", "there is no function @lcm"),
        (f"{GCD!r}, 'gcd', 1", "@gcd takes 2 arguments"),
        (f"{GCD!r}, 'gcd', 1, 2**40", "1099511627776 does not fit in 32 bits"),
    ],
    ids=["source", "function", "count", "range"],
)
def test_a_cpp_exception_crosses_the_wheels_libraries(python, call, expected):
    code = f"import minijit; minijit.run({call})"
    assert f"ValueError: {expected}" in run(python, "-c", code, status=1)


def test_an_llvm_error_code_equals_its_std_errc(python):
    """The tool gives this message only if `getError() == errc::no_such_file_or_directory`."""
    output = run(python.with_name("minijit"), "/nope", "f", status=1)
    assert output == "minijit: there is no file /nope\n"


def test_it_runs_on_glibc_2_28(python, tmp_path):
    old = prefix_of("gcc-x86_64", "2.28") / "x86_64-conda-linux-gnu/sysroot/lib64"
    runtime = prefix_of("mlir", "21.1.8") / "lib"
    (tool,) = python.parents[1].glob("lib/*/site-packages/minijit/bin/minijit")
    (tmp_path / "gcd.mlir").write_text(GCD)
    loader = (old / "ld-2.28.so", "--library-path", f"{old}:{runtime}")
    assert run(*loader, tool, tmp_path / "gcd.mlir", "gcd", "12", "18") == "6\n"


@pytest.mark.parametrize("first", ["other", "ours"])
def test_it_runs_beside_another_mlir_that_is_global(python, first):
    libraries = prefix_of("mlir", "21.1.8") / "lib"
    other = (
        f"import ctypes; ctypes.CDLL({str(libraries / 'libMLIR.so.21.1')!r}, ctypes.RTLD_GLOBAL)"
    )
    code = f"{other}; {RUN_GCD}" if first == "other" else f"import minijit; {other}; {RUN_GCD}"
    assert (
        run(python, "-c", code, env={"LD_PRELOAD": "libstdc++.so.6", "LD_LIBRARY_PATH": ""})
        == "21\n"
    )


def test_a_second_release_reuses_everything_and_one_edit_compiles_one_file(minijit, tmp_path):
    other = copy_checkout(minijit.root, tmp_path / "another checkout")
    output = other.wheelyard("wheels")
    assert "files compiled" not in output
    assert other.wheel.read_bytes() == minijit.wheel.read_bytes()

    marker = uuid.uuid4().hex
    other.edit("examples/minijit/src/tool.cpp", "usage:", marker)
    output = other.wheelyard("release")
    assert sum(map(int, re.findall(r"files compiled: (\d+)", output))) == 1
    assert marker.encode() in wheels.read(other.wheel, "minijit/bin/minijit")
    assert other.manifest["builds"][0]["origin"]["uncommitted"] is True
    assert "built with uncommitted work" in output
    assert json.dumps(other.manifest).count('"cached": true') == 1  # LLVM.
