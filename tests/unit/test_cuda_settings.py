"""What is known about a CUDA build without the toolkit."""

from pathlib import Path

import pytest
from support.project import run

from wheelyard._config import load, matrix
from wheelyard._config.tables.cuda import Cuda
from wheelyard._core.errors import UsageError, WheelyardError
from wheelyard._gpu import cuda_layout, cuda_runtime, cuda_targets
from wheelyard._systems import platforms

NVRTC_WHEEL = 'optional-dependencies.gpu = ["NVIDIA_cuda_nvrtc>=13"]'


@pytest.fixture(scope="module")
def sidecar(tmp_path_factory):
    """A library that needs the driver and a shared nvrtc."""
    folder = tmp_path_factory.mktemp("sidecar")
    link = ["cc", "-shared", "-nostdlib", "-xc", "/dev/null", "-xnone"]
    needed = ["libcuda.so.1", "libnvrtc.so.13"]
    for name in needed:
        run(*link, f"-Wl,-soname,{name}", "-o", name, cwd=folder)
    run(*link, "-Wl,--no-as-needed", *needed, "-o", "libside.so", cwd=folder)
    return folder / "libside.so"


def target_of(project, table, metadata=""):
    project.package(f'cuda.sidecar = "side"\n{table}', metadata=metadata)
    return matrix.target(load.load(project.root), platforms.host(), "")


@pytest.mark.parametrize(
    ("table", "metadata", "expected"),
    [
        ("", "", 'libside.so needs libnvrtc.so.13, and cuda.runtime is "static"'),
        ('cuda.runtime = "wheels"', "", "add nvidia-cuda-nvrtc to"),
        ('cuda.runtime = "wheels"\ncuda.version = "12.9"', NVRTC_WHEEL, "nvrtc-cu12 to"),
    ],
)
def test_a_runtime_that_users_would_lack_is_refused(project, sidecar, table, metadata, expected):
    with pytest.raises(WheelyardError, match=expected):
        cuda_runtime.check(sidecar, target_of(project, table, metadata))


@pytest.mark.parametrize(
    ("table", "metadata"),
    [
        ('cuda.runtime = "exclude"', ""),
        ('repair.exclude = ["libnvrtc.so.*"]', ""),
        ('repair.lazy = ["libnvrtc.so.13"]', ""),
        ('cuda.runtime = "wheels"', NVRTC_WHEEL),
        ('cuda.runtime = "wheels"', 'dynamic = ["dependencies"]'),
    ],
)
def test_a_runtime_that_repair_would_accept_is_not_refused(project, sidecar, table, metadata):
    assert cuda_runtime.check(sidecar, target_of(project, table, metadata)) is None


def test_a_target_is_refused_by_the_table_of_its_release():
    settings = Cuda(targets=("sm_70", "sm_90"))
    cuda_targets.require(settings, cuda_targets.of_release("12.9"))
    with pytest.raises(UsageError, match=r"for sm_70\.\nFix: .* sm_75, sm_80, .* sm_90a, sm_100,"):
        cuda_targets.require(settings, cuda_targets.of_release("13.0"))


def test_on_windows_condas_headers_follow_msvcs_own():
    headers = Path("Library/include/targets/x64")
    include = cuda_layout.include_path(Path("Library"), {"INCLUDE": r"C:\VC;C:\SDK;"})
    assert include.split(";") == [r"C:\VC", r"C:\SDK", str(headers), str(headers / "cccl")]
