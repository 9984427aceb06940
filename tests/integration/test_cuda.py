"""Real nvcc, and no GPU."""

import re
from pathlib import Path

import pytest
from support import wheels
from support.native import opens
from support.project import PACKAGE_DATA

from wheelyard._gpu import cuda_targets, fatbin
from wheelyard._systems.linux.binary import elf

KERNEL = """
__global__ void kernel(int *p) { *p = 1; }
extern "C" int launch() { kernel<<<1, 1>>>(0); return cudaGetLastError(); }
"""
HOST_ONLY = """
#include <cuda_runtime.h>
extern "C" int version() { int found; cudaRuntimeGetVersion(&found); return found; }
"""
NVCC = "nvcc -shared -Xcompiler -fPIC side.cu -o libside.so"


def with_sidecar(project, source, flags="", more="", code="", **options):
    project.write("side.cu", source)
    table = f"""
        [tool.wheelyard.cuda]
        sidecar = "libside.so"
        command = "{NVCC} {flags}"
        destination = "demo"
        {more}
        """
    return project.package(table, opens("libside.so") + code, **options)


def test_a_sidecar_from_a_command_is_built_once_and_is_copied_to_its_destination(project, tmp_path):
    more = 'version = "12.9"\n        targets = ["sm_90a", "compute_90a"]'
    with_sidecar(project, KERNEL, "-arch=sm_90a", more, pythons='["3.10", "3.14"]')
    assert project.wheelyard("release").count("==> build_cuda") == 1
    (tmp_path / "side.so").write_bytes(wheels.read(project.wheel, "demo/libside.so"))
    assert {"sm_90a", "compute_90a"} <= fatbin.targets(elf.require(tmp_path / "side.so"))


def test_a_target_that_nvcc_lacks_is_refused_before_compiling(project):
    with_sidecar(project, "#error compiled", more='targets = ["sm_70"]')
    output = project.wheelyard("build-cuda", status=2)
    assert "CUDA 13.0 cannot compile for sm_70" in output
    assert "sm_75" in output


def test_a_declared_target_that_was_not_built_fails(project):
    with_sidecar(project, KERNEL, "-arch=sm_80", 'targets = ["sm_80", "sm_90"]')
    assert "libside.so has no code for sm_90" in project.wheelyard("build-cuda", status=1)


@pytest.mark.parametrize(
    ("runtime", "expected"),
    [("static", 'and cuda.runtime is "static"'), ("wheels", "add nvidia-cuda-runtime to")],
)
def test_a_shared_runtime_that_users_would_lack_is_refused(project, runtime, expected):
    with_sidecar(project, HOST_ONLY, "-cudart shared", f'runtime = "{runtime}"')
    assert expected in project.wheelyard("wheels", status=1)


def test_an_excluded_runtime_stays_out(project):
    with_sidecar(project, HOST_ONLY, "-cudart shared", 'runtime = "exclude"')
    assert "[gpu-at-import]" in project.wheelyard("audit", status=1)
    project.write("demo/__init__.py", "")
    project.write("demo/gpu.py", opens("libside.so"))
    project.wheelyard("audit")
    assert not any("cudart" in name for name in wheels.names(project.wheel))


def test_a_host_only_sidecar_takes_its_runtime_from_nvidias_wheel(project):
    code = (
        "assert lib.version() == 13000 and 'site-packages/nvidia' in open('/proc/self/maps').read()"
    )
    metadata = 'dependencies = ["nvidia-cuda-runtime==13.0.*"]'
    with_sidecar(
        project, HOST_ONLY, "-cudart shared", 'runtime = "wheels"', code, metadata=metadata
    )
    assert "passed: import demo" in project.wheelyard("release")


def test_the_main_build_can_take_the_toolkit_and_link_the_driver(project):
    project.write(
        "side.cu", KERNEL + '#include <cuda.h>\nextern "C" int init() { return cuInit(0); }'
    )
    command = f"{NVCC.replace('libside', 'demo/libside')} -arch=sm_80 -lcuda"
    project.write(
        "setup.py", f"import os, setuptools\nassert not os.system({command!r})\nsetuptools.setup()"
    )
    table = 'cuda.targets = ["sm_80"]\nrepair.lazy = ["libcuda.so.1"]\n'
    table += PACKAGE_DATA
    output = project.package(
        table, opens("libside.so") + "assert lib.init() in (0, 100)"
    ).wheelyard("release")
    assert "libcuda.so.1 is opened at its first call" in output
    assert "build_cuda" not in output


def test_a_project_without_cuda_does_not_even_read_its_lock(project):
    project.write("env/cuda-13.0.linux-64.conda-lock.yml", "broken")
    assert "cuda" not in project.package().wheelyard("wheels").lower()


@pytest.mark.parametrize("version", ["12.9", "13.0"])
def test_the_toolkit_has_nvidias_paths_and_condas_and_the_targets_in_our_table(project, version):
    script = """
        set -e
        test "$1" = "$CUDA_HOME"
        ls "$1/lib/libcudart.so" "$1/targets/x86_64-linux/include/cuda.h" "$1/nvvm/libdevice"
        nvcc --help > help.txt
        echo '#include <cuda.h>
        #include <cuda_runtime.h>
        int start(void) { return cuInit(0) + cudaDeviceReset(); }' > side.c
        cc -shared -fPIC side.c -I"$1/include" -L"$1/lib64" -L"$1/lib64/stubs" \\
          -lcuda -lcudart -o libside.so
        cat help.txt >> libside.so
        """
    project.write("build.sh", script)
    table = f"""
        [tool.wheelyard.cuda]
        version = "{version}"
        sidecar = "libside.so"
        command = "sh build.sh {{cuda}}"
        runtime = "exclude"
        """
    output = project.package(table).wheelyard("build-cuda")
    sidecar = Path(re.search(r"sidecar: (.*)", output)[1])
    assert {"libcuda.so.1", f"libcudart.so.{version[:2]}"} <= set(elf.require(sidecar).needed)
    assert cuda_targets.in_help(sidecar.read_text("latin-1")) == cuda_targets.of_release(version)
