"""Asks the project's CMake about an LLVM that is yet to be compiled, before those hours begin."""

import contextlib
import re
from collections.abc import Iterator

from wheelyard._build import llvm_components
from wheelyard._build.backend import Backend
from wheelyard._build.inputs import BuildInputs
from wheelyard._config.matrix import Target
from wheelyard._core import console
from wheelyard._core.errors import WheelyardError
from wheelyard._gpu import vendors
from wheelyard._llvm import known_builds
from wheelyard._llvm.install import Install
from wheelyard._llvm.lacking import LLD_LIBRARY, LackingError
from wheelyard._llvm.provider import Provider
from wheelyard._pipeline.run import Run
from wheelyard._pipeline.stage import TargetResult

_ANY_VERSION = "0"  # For a project whose version only its build can give.
_LLD = re.compile(rf"find_package\s*\(\s*LLD\b|\b{LLD_LIBRARY.pattern}\b")


def check(run: Run, target: Target, provider: Provider) -> None:
    """Fail if the project's build needs a backend or LLD that the source build would lack."""
    # The way out of this error is another compiler, which may have to build LLVM again.
    if toolkit := vendors.toolkit_of(run.context, target.settings, run.tools.compiler(target)):
        toolkit.check_compiler()
    if not _may_need_more(run, target):
        return
    console.detail("asking the project's CMake whether this LLVM will do")
    version = trial_version(run, target)
    with provider.outline() as outline:
        build_inputs = inputs_with(run, target, outline.install)
        backend = Backend(build_inputs, target.pythons()[0])
        # The inner `_only_lacking` lets the build folder be removed, as after a success.
        with _only_lacking(), backend.prepared("trial of LLVM", version) as ready, _only_lacking():
            ready.wheel(build_inputs.compiler.tag)


def trial_version(run: Run, target: Target) -> str:
    """Return the version for a trial build, which runs before the backend can be asked."""
    return run.base_version(target) or _ANY_VERSION


def inputs_with(run: Run, target: Target, outline: Install) -> BuildInputs:
    """Return the inputs of a trial build against an LLVM that is configured, and not compiled."""
    llvm = llvm_components.OutlinedLlvm(outline.key, None, False, outline)
    return run.build_inputs(TargetResult(target, llvm))


@contextlib.contextmanager
def _only_lacking() -> Iterator[None]:
    """No build finishes against an LLVM that is only configured, so other failures say nothing."""
    try:
        yield
    except LackingError:
        raise
    except WheelyardError:
        pass


def _may_need_more(run: Run, target: Target) -> bool:
    """Asking costs two configure steps, so it is done only if a CMake file names such a part."""
    settings = target.settings.llvm
    assert settings is not None
    planned = {*settings.targets, target.platform.llvm_target}
    unplanned = set() if "all" in planned else set(known_builds.EVERY_TARGET) - planned
    names = "|".join(sorted(unplanned)) or "(?!)"  # The latter matches nothing.
    backend = re.compile(rf"\b(LLVM)?({names})(CodeGen|Desc|Info|AsmParser|Disassembler)\b", re.I)
    sources = run.build_inputs(TargetResult(target)).sources
    for name in sources.contents:
        file = sources.folder / name
        if name.endswith(("CMakeLists.txt", ".cmake")) and file.is_file():
            text = file.read_text("utf-8", "replace")
            if backend.search(text) or ("lld" not in settings.projects and _LLD.search(text)):
                return True
    return False
