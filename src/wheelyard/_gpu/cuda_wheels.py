"""Knows when a wheel takes cudart or nvrtc from NVIDIA's own wheel of it."""

import re

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._facts.closure import SITE, Need
from wheelyard._gpu import cuda_runtime
from wheelyard._systems.linux import loader

_MAJOR_IN_SONAME = re.compile(r"\.so\.(\d+)")


def provider_of(wheel: AuditedWheel, need: Need) -> str | None:
    """Name NVIDIA's wheel, if the config asks for it or the search path leads into its folder."""
    if not loader.CUDA_RUNTIME.fullmatch(need.file):
        return None
    cuda = wheel.settings.cuda
    if cuda and cuda.runtime == "wheels":
        return cuda_runtime.nvidia_wheel(need.file, cuda.version)
    if major := _MAJOR_IN_SONAME.search(need.file):
        version = f"{major[1]}.0"
        folder = cuda_runtime.nvidia_folder(need.file, version)
        if f"{SITE}/{folder}/{need.file}" in need.tried:
            return cuda_runtime.nvidia_wheel(need.file, version)
    return None
