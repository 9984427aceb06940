"""The reasons why a sound module, library or program cannot be loaded in a smoke test.

A reason is words that follow the binary's name, or ``None`` if it has to load.
"""

import contextlib
import ctypes
import fnmatch
import re
from pathlib import Path

from wheelyard._binary import formats
from wheelyard._binary.formats import Binary
from wheelyard._config import exclusions
from wheelyard._config.model import Settings
from wheelyard._config.tables.gates import Waiver
from wheelyard._core import console
from wheelyard._facts.closure import Closure
from wheelyard._facts.known_libraries import is_libpython
from wheelyard._gpu import libraries
from wheelyard._smoke.surroundings import Surroundings
from wheelyard._smoke.test_env import TestEnv

_PLUGIN_ENTRIES = {"llvmGetPassPluginInfo", "mlirGetDialectPluginInfo", "mlirGetPassPluginInfo"}
_SANITIZER_ENTRY = "__sanitizer_set_report_path"  # Every sanitizer's runtime exports it.
_RULES_ON_LOADING = ("unresolved-library", "undefined-symbol")
_PYTHON_IN_SUFFIX = re.compile(r"\.(?P<kind>cpython-|cp|pypy)3(?P<minor>\d+t?)-")


def say(binary: Binary, around: Surroundings, reason: str) -> None:
    console.detail(f"passed over: {around.member(binary.path)} {reason}")


def waivers(settings: Settings) -> list[Waiver]:
    """Return the waivers by which the user has accepted that a binary does not load alone."""
    return [waiver for waiver in settings.audit.waive if waiver.rule in _RULES_ON_LOADING]


def for_another_python(module: Binary, own: list[Binary], python: str) -> str | None:
    """Excuse a module for another Python, if the wheel has the same module for this one."""

    def fits(binary: Binary) -> bool:
        found = _PYTHON_IN_SUFFIX.search(binary.path.name)
        return not found or (found["kind"] != "pypy" and f"3.{found['minor']}" == python)

    def name_of(binary: Binary) -> str:
        return binary.path.name.partition(".")[0]

    namesakes = [other for other in own if name_of(other) == name_of(module)]
    return "is for another Python" if not fits(module) and any(map(fits, namesakes)) else None


def before_loading(closure: Closure, test_env: TestEnv, around: Surroundings) -> str | None:
    """Excuse a binary by the libraries that it needs, directly or not."""
    start = closure.start
    for need in closure.outside:
        if test_env.system_provides(need):
            continue
        if around.holds(need):
            return None  # It is out of reach, which is a fault whatever the library is.
        if reason := _left_to_users(need.file, test_env):
            return reason
        if is_libpython(need.file) and start.is_program:
            return f"needs {need.file}, which comes with some Pythons"
        if is_libpython(need.file) and start in around.of_programs:
            return f"takes {need.file} from the program that links it"
    for link in closure.links:
        if link.library.is_program and not link.library.soname:  # Some libraries can be run too.
            return f"takes symbols from its host, {link.library.path.name}"
    if not (start.is_module or start.is_program) and _SANITIZER_ENTRY in start.exports:
        return "is a sanitizer's runtime, which its host has to start with"
    return None


def _left_to_users(library: str, test_env: TestEnv) -> str | None:
    if exclusions.excludes_name(test_env.settings.repair.exclude, library):
        return f"needs {library}, which repair.exclude leaves to users"
    if libraries.is_driver(library) or libraries.is_accelerator(library):
        return f"needs {library}, which comes with a driver or its toolkit"
    return None


def by_waiver(closure: Closure, test_env: TestEnv, around: Surroundings) -> str | None:
    """A waiver holds for every binary that brings in the member that it names."""
    members = [around.member(binary.path) for binary in closure.loaded]
    for waiver in waivers(test_env.settings):
        if any(fnmatch.fnmatchcase(member, waiver.member) for member in members):
            return f"has a waiver of {waiver.rule}: {waiver.reason}"
    return None


def for_lack_of(
    library: str, closure: Closure, test_env: TestEnv, around: Surroundings
) -> str | None:
    """Excuse a module whose import asked for a ``library`` that the loader refused."""
    path = Path(library)
    binary = around.binary_at(path.resolve()) if path.is_absolute() else None
    if binary is None:
        return _left_to_users(path.name, test_env) or by_waiver(closure, test_env, around)
    refused = around.load(binary)
    reason = before_loading(refused, test_env, around) or after_refusal(refused, test_env, around)
    if reason and binary is not closure.start:
        return f"is imported with {around.member(binary.path)}, which {reason}"
    return reason


def after_refusal(closure: Closure, test_env: TestEnv, around: Surroundings) -> str | None:
    """Excuse a binary that the loader refused, if a host would supply each missing symbol.

    For example, plugin.so needs `registerPass` and `malloc`. The system has `malloc`, and the
    wheel's program `opt` exports `registerPass`. So the plugin "takes symbols from its host, opt".
    If no binary exported that name, only a plugin for a tool outside the wheel would be excused.
    """
    if reason := by_waiver(closure, test_env, around):
        return reason
    if not all(map(test_env.system_provides, closure.outside)):
        return None  # A library is missing, which no host makes up for.
    lacking = _lacking_symbols(closure, test_env)
    if not lacking:
        return None

    start = closure.start
    hosts = []
    for host in around.hosts():
        if not lacking.isdisjoint(host.exports) and _may_host(host, start, around):
            hosts.append(host.path.name)
            lacking -= host.exports
        if not lacking:
            return f"takes symbols from its host, {', '.join(hosts)}"
    if not start.is_module and _is_for_an_outside_host(start, around):
        return f"takes symbols from a host outside the wheel, such as {min(lacking)}"
    return None


def _lacking_symbols(closure: Closure, test_env: TestEnv) -> set[str]:
    """Return what neither the closure, Python nor the system's libraries define."""
    names: set[str] = set()
    for binary in closure.loaded:
        names |= test_env.unbound_symbols(binary)
    for binary in closure.loaded:
        names -= binary.exports
    names = {name for name in names if not name.startswith(("Py", "_Py"))}
    for need in closure.outside if names else ():
        with contextlib.suppress(OSError):
            library = ctypes.CDLL(need.name)  # This machine's copy has the same names.
            names = {name for name in names if not hasattr(library, name)}
    return names


def _may_host(host: Binary, guest: Binary, around: Surroundings) -> bool:
    """Python loads a module, so a library of the wheel serves it only once it is made global."""
    if not guest.is_module or host.is_program or host not in around.own:
        return True
    return around.code.has("RTLD_GLOBAL")


def _is_for_an_outside_host(library: Binary, around: Surroundings) -> bool:
    """Say whether it is a plugin for LLVM's tools, or the wheel itself never refers to it."""
    if not _PLUGIN_ENTRIES.isdisjoint(library.exports):
        return True
    if around.code.names(library.path.name.partition(".")[0]):
        return False
    name = library.path.name.encode()
    others = [binary for binary in around.own if binary is not library]
    return not any(formats.contains(binary, name) for binary in others)
