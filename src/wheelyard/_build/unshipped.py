"""Refuses a build that compiles code and ships none: a compiler's wheel without its compiler."""

from collections.abc import Collection, Sequence
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._binary.malformed import starts_with
from wheelyard._config.model import Settings
from wheelyard._core.errors import UsageError, first_few
from wheelyard._gpu import vendors
from wheelyard._toolchain import ccache, configured
from wheelyard._wheel import archive

# A waiver of `unused-llvm` says already that only tools are built or used.
_WAIVERS = ("unshipped-code", "unused-llvm")
_OBJECTS = (".o", ".obj")
# Compiled code that no loader reads: archives, LLVM's bitcode in two wrappings, and WebAssembly.
_OTHER_MAGICS = (b"!<ar", b"BC\xc0\xde", b"\xde\xc0\x17\x0b", b"\0asm")
_OTHER_SUFFIXES = (*_OBJECTS, ".ptx", ".fatbin", ".spv")
_LIBRARY_SUFFIXES = (".so", ".dylib", ".dll", ".pyd", ".exe", ".a", ".lib", ".bc", ".wasm")


def must_ship_code(settings: Settings) -> bool:
    """Say whether compiled code must reach the wheel. A sidecar or an archive may take it."""
    is_waived = any(waiver.rule in _WAIVERS for waiver in settings.audit.waive)
    has_archive = bool(settings.archive and settings.archive.from_build)
    return not (is_waived or has_archive or vendors.sidecar_of(settings))


def left_behind(wheel: Path, work: Path, project: Path, sources: Collection[str]) -> list[str]:
    """Return what a finished build has compiled, if its wheel holds no compiled code at all."""
    if _holds_code(wheel):
        return []
    targets = [target for build in configured.finished_in(work) for target in build.compiled]
    built = [target for target in targets if any(file.exists() for file in target.files)]
    if built:
        return [target.name for target in built if target.is_linked] or [built[0].name]
    # Not every compile counts, since a setup.py may probe the compiler with a file that it writes.
    own_names = {Path(name).name for name in sources}
    logged = [Path(name).name for name in ccache.compiled_files(work / ccache.LOG)]
    if compiled := [name for name in logged if name in own_names]:
        return sorted(set(compiled))
    # ccache knows no name for a compile that also links, and is not on every system.
    has_linked = ccache.saw_a_link(work / ccache.LOG)
    own_stems = {name.partition(".")[0] for name in own_names}
    found = []
    for file in project.rglob("*"):
        name = file.relative_to(project).as_posix()
        if name in sources or "CMakeFiles" in file.parts or not file.is_file():
            continue
        is_object = file.suffix in _OBJECTS and file.name.partition(".")[0] in own_stems
        if is_object or (has_linked and starts_with(file, *formats.magics())):
            found.append(name)
    return sorted(found)


def is_named_as_code(name: str) -> bool:
    """Guess by its name that a file is compiled code. This only ever spares a build a refusal."""
    return any(suffix in _LIBRARY_SUFFIXES for suffix in Path(name).suffixes)


def _holds_code(wheel: Path) -> bool:
    with archive.opened(wheel) as opened:
        for name in opened.namelist():
            with opened.open(name) as member:
                is_code = member.read(4).startswith((*formats.magics(), *_OTHER_MAGICS))
            if is_code or name.endswith(_OTHER_SUFFIXES):
                return True
    return False


def check(compiled: Sequence[str], settings: Settings) -> None:
    """Fail if ``left_behind`` found something that the config does not account for."""
    if compiled and must_ship_code(settings):
        raise error(
            "compiled", compiled, "an install rule, or an entry in tool.wheelyard.build.add"
        )


def error(verb: str, names: Sequence[str], way: str) -> UsageError:
    return UsageError(
        f"The build {verb} {first_few(names)}, and the wheel takes no compiled code at all.",
        f"give what must ship {way}. If a script of the project packs the wheel, make that"
        " build.command. If the code only serves the build, as a generator does, say so:"
        "\n    [[tool.wheelyard.audit.waive]]"
        '\n    rule = "unshipped-code"'
        '\n    reason = "Only a generator is compiled."',
    )
