"""Rules about the libraries that binaries need, on every system."""

import re
from collections.abc import Iterator

from wheelyard._audit.audited_wheel import AuditedWheel, stem_of
from wheelyard._audit.finding import Fault, Severity
from wheelyard._audit.providers import how_to_declare, provider_of
from wheelyard._facts.closure import Closure, Need
from wheelyard._facts.known_libraries import is_libpython
from wheelyard._facts.loader_rules import loader_of
from wheelyard._gpu.libraries import is_accelerator, is_driver

_ABSOLUTE = re.compile(r"/|[A-Za-z]:")


def unmet(wheel: AuditedWheel, closure: Closure) -> Iterator[Need]:
    """Yield the needs of a closure that neither the wheel nor the system meets."""
    for need in closure.outside:
        paths = loader_of(need.binary).asked_of_system(need.name, need.tried)
        if not all(any(map(tag.provides, paths)) for tag in wheel.platform_tags):
            yield need


def severity_for(wheel: AuditedWheel, closure: Closure) -> Severity:
    """Say how grave it is if a closure fails to load. For an optional plugin, it is a warning."""
    start = closure.start
    stem = stem_of(start)
    if start.is_program or all(binary in closure.loaded for binary in wheel.native):
        return "error"
    if start.is_module:
        return "warning" if wheel.code.does_without(stem) else "error"
    return "error" if wheel.code.names(stem) else "warning"


def _missing(wheel: AuditedWheel) -> Iterator[tuple[Closure, Need]]:
    """Yield the unmet needs that no dependency makes up for."""
    for closure in wheel.closures:
        for need in unmet(wheel, closure):
            if provider := provider_of(wheel, need):
                # Users may leave an extra out, and the import has to work for them too.
                is_extra = "extra" in str(provider.marker)
                if is_extra and wheel.is_loaded_at_import(closure.start):
                    yield closure, need
            elif not _has_its_own_rule(need):
                yield closure, need


def _has_its_own_rule(need: Need) -> bool:
    return is_libpython(need.file) or loader_of(need.binary).is_compiler_runtime(need.file)


def unresolved_library(wheel: AuditedWheel) -> Iterator[Fault]:
    """The loader finds each needed library in the wheel, in a dependency, or on every system.

    For an optional plugin, this is a warning.
    """
    present = {binary.path.name.lower() for binary in wheel.native}
    for closure, need in _missing(wheel):
        member = wheel.member(need.binary)
        severity = severity_for(wheel, closure)
        if wheel.is_excluded(need.file):
            continue
        if need.file.lower() in present:
            cause = f"This needs {need.name}, which is in the wheel but out of reach."
            fix = f"run `wheelyard repair`, or {loader_of(need.binary).how_to_reach}."
            yield Fault(member, cause, fix, severity)
        elif not is_accelerator(need.file):
            tag = wheel.platform_tags[0].tag
            cause = f"This needs {need.name}, which neither the wheel nor {tag} provides."
            fix = (
                "bundle it with `wheelyard repair`. If users have it, list it in repair.exclude"
                f" (--exclude). {how_to_declare(wheel, [need])}"
            )
            yield Fault(member, cause, fix, severity)


def gpu_at_import(wheel: AuditedWheel) -> Iterator[Fault]:
    """Import needs no GPU driver and no toolkit. A sidecar that is loaded on demand may."""
    for closure, need in _missing(wheel):
        allowed = wheel.is_excluded(need.file) and not is_driver(need.file)
        if not is_accelerator(need.file) or allowed:
            continue
        start = closure.start
        member = wheel.member(need.binary)
        fix = "list it in repair.lazy, link it statically, or move that code into a sidecar."
        if not is_driver(need.file):  # No wheel holds the driver.
            fix += f" {how_to_declare(wheel, [need])}"
        if not start.is_program and wheel.is_loaded_at_import(start):
            cause = f"This needs {need.name}, so importing {start.path.name} fails without it."
            yield Fault(member, cause, fix)
        elif start.is_program or start.is_module:
            cause = f"This needs {need.name}, so {start.path.name} cannot start without it."
            yield Fault(member, cause, fix, "warning")


def libpython(wheel: AuditedWheel) -> Iterator[Fault]:
    """No module links a shared Python, which many Pythons lack. On Windows, it is the tag's."""
    abis = {tag.abi for tag in wheel.tree.tags}
    own = {name for loader in wheel.loaders for name in loader.pythons_own(abis)}
    for closure in wheel.closures:
        for binary in closure.loaded:
            for name in binary.needed:
                if not is_libpython(name.rpartition("/")[2]) or name in own:
                    continue
                bundled = all(need.name != name for need in closure.outside)
                member = wheel.member(binary)
                cause = f"This links {name}, which not every Python of the wheel's tag has."
                if not closure.start.is_program:
                    fix = "link CMake's Python::Module or Python::SABIModule, not Python::Python."
                    yield Fault(member, cause, fix, severity_for(wheel, closure))
                elif not (bundled or wheel.is_excluded(name)):
                    fix = "ship it in the wheel, or leave it to users with repair.exclude."
                    yield Fault(member, cause, fix)


def unbounded_provider(wheel: AuditedWheel) -> Iterator[Fault]:
    """A dependency whose library is linked has an upper bound, since its ABI can move."""
    for closure in wheel.closures:
        for need in unmet(wheel, closure):
            provider = provider_of(wheel, need)
            if provider is None or is_libpython(need.file):
                continue
            operators = {bound.operator for bound in provider.specifier}
            if not (provider.url or operators & {"<", "<=", "==", "===", "~="}):
                cause = f"This links {need.file} from {provider}, which allows any later release."
                fix = f"give {provider.name} an upper bound."
                yield Fault(wheel.member(need.binary), cause, fix, "warning")


def search_path(wheel: AuditedWheel) -> Iterator[Fault]:
    """No search path names the current folder. A folder of the build machine is a warning."""
    for binary in wheel.native:
        entries = binary.search_path
        if not any(entries):  # An empty RPATH is none. An empty entry is the current folder.
            continue
        for entry in entries:
            if loader_of(binary).is_portable(entry):
                continue
            member = wheel.member(binary)
            fix = "link it with a relative RPATH, or run `wheelyard repair`."
            if _ABSOLUTE.match(entry):
                yield Fault(member, f"This looks for libraries in {entry}.", fix, "warning")
            else:  # It would run whatever library lies where the user happens to be.
                cause = f'This looks for libraries in "{entry}", from the current folder.'
                yield Fault(member, cause, fix)
