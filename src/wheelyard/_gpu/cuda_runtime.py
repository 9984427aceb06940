"""Checks a built library against ``cuda.runtime``, without waiting for a wheel to repair."""

from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from wheelyard._binary import formats
from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._core.errors import WheelyardError
from wheelyard._facts.known_libraries import is_left_out
from wheelyard._gpu.libraries import CUDA


def check(sidecar: Path, target: Target) -> None:
    """Refuse a sidecar that needs a shared cudart or nvrtc which its users would not have."""
    needed = formats.require(sidecar).needed
    for python in target.pythons():
        settings = target.settings_for(python)
        if settings.cuda is None:
            continue
        for library in filter(CUDA.runtime.fullmatch, needed):
            if settings.cuda.runtime == "static" and not is_left_out(settings.repair, library):
                raise WheelyardError(
                    f'{sidecar.name} needs {library}, and cuda.runtime is "static".',
                    'link its static library, or set runtime = "exclude" (users have a CUDA'
                    ' toolkit) or runtime = "wheels" (NVIDIA\'s wheels) in [tool.wheelyard.cuda].',
                )
            wheel = nvidia_wheel(library, settings.cuda.version)
            if settings.cuda.runtime == "wheels" and not _may_depend_on(wheel, target):
                raise WheelyardError(
                    f"{library} is to come from {wheel}, which the wheel does not depend on.",
                    f"add {wheel} to the project's dependencies, or to an extra.",
                )


def nvidia_wheel(library: str, cuda_version: str) -> str:
    """Return the name of NVIDIA's wheel that holds cudart or nvrtc."""
    suffix = "-cu12" if cuda_version.startswith("12.") else ""
    return f"nvidia-cuda-{_part(library)}{suffix}"


def nvidia_folder(library: str, cuda_version: str) -> str:
    """Return the folder that NVIDIA's wheel installs the library in."""
    major = cuda_version.partition(".")[0]
    return f"nvidia/cuda_{_part(library)}/lib" if major == "12" else f"nvidia/cu{major}/lib"


def _part(library: str) -> str:
    return "runtime" if "cudart" in library else "nvrtc"


def _may_depend_on(wheel: str, target: Target) -> bool:
    """Where only the backend knows the dependencies, say yes, and leave the check to repair."""
    project = matrix.pyproject(target.config).get("project")
    if project is None or target.settings.build.command:
        return True
    if {"dependencies", "optional-dependencies"} & set(project.get("dynamic", ())):
        return True
    declared = list(project.get("dependencies", ()))
    for extra in project.get("optional-dependencies", {}).values():
        declared += extra
    try:
        return wheel in {canonicalize_name(Requirement(text).name) for text in declared}
    except InvalidRequirement:
        return True  # The backend reports it.
