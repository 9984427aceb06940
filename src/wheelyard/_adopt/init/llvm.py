"""Reads which LLVM the build needs, and how that must be built."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from wheelyard._adopt.init import build as build_reader
from wheelyard._adopt.init import llvm_pin, shell
from wheelyard._adopt.init import prebuilt as prebuilts
from wheelyard._adopt.init.cmake_syntax import configures_llvm, defines_in
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.llvm_pin import Pin
from wheelyard._adopt.init.matrix import Matrix, is_off, is_on
from wheelyard._adopt.init.prebuilt import Needs
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import ReleaseProcess
from wheelyard._adopt.init.shell import Variable
from wheelyard._config.llvm_pin import commits_in, releases_in
from wheelyard._config.tables.llvm import AUTO, UPSTREAM_LLVM, Llvm
from wheelyard._llvm import known_builds
from wheelyard._llvm.known_builds import KnownBuild
from wheelyard._source import submodules
from wheelyard._systems.platforms import PLATFORMS

_FINDS = r"(?i)(?:find_package\s*\(\s*|dependency\(\s*')(MLIR|LLVM|Clang|LLD)\b"
_USES = rf"{_FINDS}|llvm[-_]config"
_DOWNLOADS = re.compile(r"(https://[\w./-]+?)/(?:releases/download|archive)\S*/llvmorg-")
_BINDINGS = r"AddMLIRPython|add_mlir_python_modules"
_MLIR_PACKAGE = r"MLIR_PYTHON_PACKAGE_DIR|python_packages/mlir_core"
_OPTIONS = {"rtti": "LLVM_ENABLE_RTTI", "assertions": "LLVM_ENABLE_ASSERTIONS"}
_TARGETS = "LLVM_TARGETS_TO_BUILD"
_EXPERIMENTAL = "LLVM_EXPERIMENTAL_TARGETS_TO_BUILD"
# These have a key of their own, or change only how LLVM is compiled, installed or tested.
_SETTLED = re.compile(
    r"\w*(CCACHE|PARALLEL|TESTS|EXAMPLES|BENCHMARKS|DOCS|WARNINGS|TARGETS_TO_BUILD|_EXECUTABLE)\w*"
    r"|LLVM_(USE_LINKER|ENABLE_(LLD|PROJECTS|RTTI|ASSERTIONS)|OPTIMIZED_TABLEGEN|INSTALL_UTILS)"
    r"|CMAKE_(\w*(COMPILER|LINKER|INSTALL)\w*|BUILD_TYPE)"
)
_READS_PREFIX = (
    r"""(?:ENV\{|environ(?:\.get\(|\[)["']|getenv\(["'])"""
    r"((?:LLVM|MLIR)_(?:SYSPATH|BUILD_DIR|INSTALL_DIR|INSTALL_PATH|ROOT|PREFIX|HOME|CONFIG))\b"
)
# It is only offered, so that a project which takes conda-forge's build keeps that build's compiler.
_CLANG_IF_FROM_SOURCE = Finding(
    "compiler",
    "clang",
    "",
    "on Linux, a wheel is up to a third larger if GCC compiled its LLVM, as it did conda-forge's."
    " For the smallest wheel, keep the source build and use this line.",
)


def findings(
    project: Project,
    release: ReleaseProcess,
    matrix: Matrix,
    in_submodules: Sequence[submodules.CommitPin],
) -> Iterator[Finding]:
    """Yield the `llvm` table, and the switches that make the build use it."""
    used_in = project.file_with(_USES)
    pins = [
        Pin(pin.where, commit=pin.commit, repository=pin.url, is_submodule=True)
        for pin in in_submodules
    ]
    pins += llvm_pin.pins(project, release)
    switches = build_reader.switches(project, "LLVM")
    given = {**release.main.env(), **build_reader.defines_of(release.main)}
    states = [given[name].value for name in switches if name in given]
    if not (used_in or in_submodules or (pins and _may_build_with_it(project, pins[0]))):
        if pins and any(map(configures_llvm, release.commands())):
            doubt = (
                "the release builds LLVM, but no build file looks for it. If the wheel ships one of"
                " its files, use this line, and copy the file from {llvm} in build.before."
            )
            yield replace(next(_pin_settings(project, pins[0], None)), doubt=doubt)
        return
    if switches and (states or release.is_traced) and all(map(is_off, states)):
        doubt = f"it can use LLVM, but the release leaves {', '.join(switches)} off."
        yield Finding("llvm.release", None, "", doubt)
        return
    if pins and (file := _builds_its_own(project, pins[0])):
        doubt = (
            f"{file} builds LLVM by itself, within each wheel's build. Once it can take an"
            " installed LLVM, this has wheelyard build and cache one. Until then, llvm.in-tree and"
            " llvm.source-dir can give it the sources."
        )
        yield replace(next(_pin_settings(project, pins[0], None)), doubt=doubt)
        return
    yield from _table(project, release, matrix, pins)
    if not used_in:
        doubt = "no build file was seen to look for an installed LLVM. If the build brings its own,"
        yield Finding("llvm.release", None, "", f"{doubt} see llvm.in-tree.")
    if not states:
        yield from (Finding(f"build.cmake.{name}", "ON", file) for name, file in switches.items())
    yield from _locations(project, given)


def _builds_its_own(project: Project, pin: Pin) -> str:
    """Return the file that builds LLVM as a part of the project, if it knows no other way."""
    if re.search(r"\.bzl|\.bazel|WORKSPACE", pin.source):
        return "" if "cmake" in project.checkout.code(project.setup_file).lower() else "Bazel"
    for file in (project.setup_file, project.pyproject_file):
        text = project.checkout.code(file)
        if "LLVM_EXTERNAL_PROJECTS" in text and not re.search(_READS_PREFIX, text):
            return file
    if pin.is_submodule and not project.file_with(_READS_PREFIX):
        for file, found in project.search(rf"{re.escape(pin.source)}/llvm(?![\w/])"):
            if "add_subdirectory" in found.string:
                return file
    return ""


def _table(
    project: Project, release: ReleaseProcess, matrix: Matrix, pins: list[Pin]
) -> Iterator[Finding]:
    """Yield the keys of the `llvm` table, for a project that is known to need one."""
    options = _options(project, release)
    needs = _needs(project, options)
    pin = pins[0] if pins else prebuilts.assumed_pin(project, release, needs)
    if doubt := _why_not_followed(project, pin):
        yield doubt
        return
    patches = llvm_pin.patches(project, release, pin.source)
    is_fork = pin.repository.removesuffix(".git") not in ("", UPSTREAM_LLVM)
    is_stock = not (is_fork or any(patches.values()))
    fitting = list(filter(needs.are_met_by, prebuilts.shipped())) if is_stock else []
    prebuilt = prebuilts.prebuilt_for(pin, fitting)

    yield from _pin_settings(project, pin, prebuilt)
    # A major version in any other file may be that of a developer's own machine.
    trusted = (*project.recipes, *(command.source for command in release.commands()))
    if not (pins or pin.source.startswith(trusted)):
        yield Finding("llvm.release", None, "", "no pin was found. Name the LLVM that you use.")
    if is_fork and not pin.is_submodule:
        yield Finding("llvm.repository", pin.repository, pin.source)

    if prebuilt:
        yield from _prebuilt_settings(prebuilt, matrix, needs, options)
    else:
        yield from _source_build_settings(project, pin, needs, is_stock=is_stock)
    is_free = not (pins or llvm_pin.major_version(project, release))
    yield from prebuilts.other_presets(pin, prebuilt, fitting, matrix, is_free=is_free)

    yield from _patch_settings(patches)
    yield from _other_doubts(project, pins)
    yield from _projects(needs, project.file_with(_FINDS) or pin.source, options, prebuilt)
    yield from _backends(needs, options, matrix, prebuilt)
    if needs.has_bindings:
        yield Finding("llvm.python-bindings", True, project.file_with(_BINDINGS))
    yield from _option_settings(options, needs, prebuilt)


def _why_not_followed(project: Project, pin: Pin) -> Finding | None:
    """Return the doubt about a pin that `commit-from` cannot follow as it stands."""
    if pin.commit and not pin.is_submodule and not _holds_only(project, pin):
        doubt = (
            f"{pin.source} pins LLVM at {pin.commit}, but cannot be followed. Put that commit in a"
            " file of its own, delete this table, and run `wheelyard init` again."
        )
        return Finding("llvm.commit-from", None, "", doubt)
    if pin.repository.startswith("."):  # It starts from the project's remote, which may be any.
        doubt = f"the submodule's URL is {pin.repository}. Write it out in llvm.repository."
        return Finding("llvm.commit-from", pin.source, "", doubt)
    return None


def _prebuilt_settings(
    prebuilt: KnownBuild, matrix: Matrix, needs: Needs, options: dict[str, Variable]
) -> Iterator[Finding]:
    yield Finding("llvm.prebuilt", dict(prebuilt.table), f"built by {prebuilt.builder}")
    yield from prebuilts.without_prebuilt(matrix, prebuilt)
    assertions = options.get(_OPTIONS["assertions"])
    if not (assertions and is_on(assertions.value)):
        yield from prebuilts.without_assertions(prebuilt, needs)


def _source_build_settings(
    project: Project, pin: Pin, needs: Needs, *, is_stock: bool
) -> Iterator[Finding]:
    offer = prebuilts.offer(pin, needs, is_stock=is_stock)
    yield offer
    if offer.value == {"conda": pin.release}:  # Taking the offer should be one edit.
        yield _CLANG_IF_FROM_SOURCE
    else:
        yield from _fast_source_build(project)


def _patch_settings(patches: dict[str, str]) -> Iterator[Finding]:
    """``patches`` maps each patch to the script that applies it, if one does."""
    applied = [name for name, script in patches.items() if script]
    if applied:
        yield Finding("llvm.patches", applied, patches[applied[0]])
    if len(applied) < len(patches):
        doubt = "no script was seen to apply all of these."
        yield Finding("llvm.patches", list(patches), "", doubt)


def _option_settings(
    options: dict[str, Variable], needs: Needs, prebuilt: KnownBuild | None
) -> Iterator[Finding]:
    """Yield RTTI, assertions and the other CMake options of the project's own LLVM build."""
    for key, name in _OPTIONS.items():
        if name not in options or "$" in options[name].value:
            continue
        wanted = is_on(options[name].value)
        if prebuilt is None:
            yield Finding(f"llvm.{key}", wanted, options[name].source)
        elif getattr(prebuilt.traits, key) != wanted:
            doubt = "the prebuilt differs from the project's LLVM here. This needs a source build."
            yield Finding(f"llvm.{key}", wanted, options[name].source, doubt)
    settled = ["MLIR_ENABLE_BINDINGS_PYTHON"] if needs.has_bindings else []
    if others := [name for name in options if not (_SETTLED.fullmatch(name) or name in settled)]:
        values = {name: options[name].value for name in others}
        doubt = "the project's own LLVM also has these. Any of them means a source build."
        yield Finding("llvm.cmake", values, options[others[0]].source, doubt)


def _backends(
    needs: Needs, options: dict[str, Variable], matrix: Matrix, prebuilt: KnownBuild | None
) -> Iterator[Finding]:
    """Yield the backends as the project wrote them, with those that its build files link."""
    listed = options.get(_TARGETS)
    source = listed.source if listed else "the build links them"
    experimental = options.get(_EXPERIMENTAL)
    targets = needs.targets
    if experimental and not prebuilt:  # LLVM's CMake takes these only in their own variable.
        yield Finding(f"llvm.cmake.{_EXPERIMENTAL}", experimental.value, experimental.source)
        targets = [name for name in targets if name not in experimental.value.split(";")]
    must_ask = prebuilts.lacks_backends_unless_asked(prebuilt)
    if options and not listed and must_ask:
        targets, source = ["all"], "LLVM's own default, which the project keeps"
    if targets not in ([], ["host"]) and (must_ask or "all" not in targets):
        yield Finding("llvm.targets", targets, source)
    if prebuilt and listed and targets and "all" not in targets:
        # A prebuilt has more backends than the project's own LLVM, and the wheel would grow.
        yield Finding("shrink.targets", targets, source)
    natives = {PLATFORMS[name].llvm_target for name in matrix.platforms}
    if listed and not ({"host", "all"} & {*targets} or natives <= {*targets}):
        doubt = f'{source} builds {listed.value}. For each platform\'s own backend, add "host".'
        yield Finding("llvm.targets", None, "", doubt)
    elif must_ask and not options:
        doubt = (
            "it was not seen how the project configures its LLVM. This one has only the"
            " host's backend, and the backends and projects that are listed. Add any others."
        )
        yield Finding("llvm.targets", None, "", doubt)


def _fast_source_build(project: Project) -> Iterator[Finding]:
    """Yield the keys that speed a source build up. As defaults, they would move old cache keys."""
    finds_llvm = project.file_with(r"(?i)find_package\s*\(\s*(MLIR|LLVM|Clang|LLD)\b")
    # llvm-config and MLIR's own package both stand for all the libraries.
    needs_all = project.file_with(rf"llvm-config(?!\.h)|{_MLIR_PACKAGE}")
    if finds_llvm and not needs_all:
        yield Finding("llvm.components", AUTO, f"what {finds_llvm} asks for")
    yield Finding("llvm.precompiled-headers", True, "a faster source build")
    yield Finding("compiler", "clang", "for llvm.precompiled-headers")


def _may_build_with_it(project: Project, pin: Pin) -> bool:
    """Say whether a pin may be the build's. A workflow may install LLVM for a linter alone."""
    if re.search(r"(?i)llvm|mlir", PurePosixPath(pin.source).name):
        return True
    bazel_files = project.find(r"BUILD(\.bazel)?")
    return any("llvm" in project.checkout.code(file) for file in bazel_files)


def _options(project: Project, release: ReleaseProcess) -> dict[str, Variable]:
    """Return the CMake variables with which the project's scripts build LLVM."""
    commands = release.commands()
    for script in project.find(r"(?!.*cross).*(llvm|mlir).*\.sh"):
        commands += shell.trace_file(project.checkout, str(script))
    for command in filter(configures_llvm, commands):
        defines = defines_in(command.words).items()
        return {name: Variable(value, command.source) for name, value in defines}
    return {}


def _needs(project: Project, options: dict[str, Variable]) -> Needs:
    """Return the subprojects, backends and bindings that the build files and ``options`` name."""
    text = "\n".join([*project.recipes.values(), *project.added_cmake_files()])
    named = {(name or "llvm").lower() for name in re.findall(_USES, text)}
    has_bindings = bool(project.file_with(_BINDINGS))
    if has_bindings or not named:
        named.add("mlir")
    lists = [options[name].value for name in (_TARGETS, _EXPERIMENTAL) if name in options]
    written = [name for name in ";".join(lists).split(";") if name and "$" not in name]
    targets = ["host" if name == "Native" else name for name in written]
    if _TARGETS not in options:  # With a list of its own, the project's build links no more.
        targets += _linked_backends(text)
        targets = ["host", *targets] if targets else []
    return Needs(sorted(named - {"llvm"}), list(dict.fromkeys(targets)), has_bindings)


def _linked_backends(build_files: str) -> Iterator[str]:
    """Yield each backend whose libraries the text names, such as NVPTX for `nvptxcodegen`."""
    with_every_backend = next(build for build in prebuilts.shipped() if "conda" in build.table)
    for name in with_every_backend.traits.targets:
        if re.search(rf"(?i)\b(LLVM)?{name}(CodeGen|Desc|AsmParser|Disassembler)\b", build_files):
            yield name


def _holds_only(project: Project, pin: Pin) -> bool:
    """Say whether the pin's file names no other LLVM, so that the table can point at it."""
    text = project.checkout.text(pin.source)
    return commits_in(text) == {pin.commit} if pin.commit else releases_in(text) == [pin.release]


def _pin_settings(project: Project, pin: Pin, prebuilt: KnownBuild | None) -> Iterator[Finding]:
    """Yield the pin. The table points at the project's own file, so that there is only one."""
    if pin.commit:
        yield Finding("llvm.commit-from", pin.source, f"now {pin.commit}")
    elif prebuilt and prebuilt.release != pin.release:
        yield Finding("llvm.release", prebuilt.release, "the nearest that is shipped")
        doubt = "for the release's own LLVM, set the prebuilt to it too, and run `invoke lock`."
        yield Finding("llvm.release", pin.release, pin.source, doubt)
    else:
        yield Finding("llvm.release", pin.release, pin.source)
        if _holds_only(project, pin):
            yield Finding("llvm.release-from", pin.source, "so that the two cannot drift apart")
        elif project.checkout.has_file(pin.source):
            doubt = f"{pin.source} has no single release to follow. When it moves, move this too."
            yield Finding("llvm.release", None, "", doubt)


def _other_doubts(project: Project, pins: list[Pin]) -> Iterator[Finding]:
    """Yield a doubt for a second pin, a fork, edits with sed, and use of MLIR's own package."""
    seen: set[str] = set()
    for pin in pins:
        revision = pin.commit or known_builds.RELEASE_COMMITS.get(pin.release, pin.release)
        if seen and revision not in seen:
            doubt = f"{pin.source} names another LLVM, {pin.commit or pin.release}."
            yield Finding("llvm.commit", None, "", doubt)
        seen.add(revision)
    script = project.checkout.code(pins[0].source) if pins else ""
    for repository in sorted({*_DOWNLOADS.findall(script)} - {UPSTREAM_LLVM}):
        doubt = f"{pins[0].source} takes LLVM from {repository}. If that is a fork, name it."
        yield Finding("llvm.repository", None, "", doubt)
    if re.search(r"sed -i.*\b(llvm|mlir|clang)/", script):
        doubt = f"{pins[0].source} edits LLVM's sources. Turn that into a file in llvm.patches."
        yield Finding("llvm.patches", None, "", doubt)
    if file := project.file_with(_MLIR_PACKAGE):
        doubt = (
            "the build adds to MLIR's own Python package. This builds that package as"
            " {mlir-python}, and needs an LLVM with the bindings' sources."
        )
        yield Finding("llvm.python-package", True, file, doubt)


def _projects(
    needs: Needs, source: str, options: dict[str, Variable], prebuilt: KnownBuild | None
) -> Iterator[Finding]:
    """Yield `llvm.projects`. A source build keeps the old LLVM's, whose tools the build may run."""
    if prebuilt and not needs.projects and prebuilts.comes_only_with_mlir(prebuilt):
        return
    projects = needs.projects
    listed = options.get("LLVM_ENABLE_PROJECTS")
    if prebuilt is None and listed and "$" not in listed.value:
        projects = sorted({*projects, *listed.value.split(";")} - {"", "llvm"})
        source = listed.source
    if projects != list(Llvm.projects):
        yield Finding("llvm.projects", projects, source)


def _locations(project: Project, given: dict[str, Variable]) -> Iterator[Finding]:
    """Yield LLVM's path for each variable that the build insists on, though CMake needs none."""
    for file, found in project.search(r"if\s*\(\s*NOT\s+(?:DEFINED\s+)?(LLVM|MLIR)_DIR\b"):
        name = found[1]
        yield Finding(f"build.cmake.{name}_DIR", f"{{llvm}}/lib/cmake/{name.lower()}", file)
    for file, text in project.scripts.items():
        for name in re.findall(r"\$\{(LLVM|MLIR)_DIR:[-?]", text):
            if f"{name}_DIR" not in given:
                yield Finding(f"build.env.{name}_DIR", f"{{llvm}}/lib/cmake/{name.lower()}", file)
    for file, found in project.search(_READS_PREFIX):
        if found[1] not in given:
            value = "{llvm}/bin/llvm-config" if found[1].endswith("CONFIG") else "{llvm}"
            yield Finding(f"build.env.{found[1]}", value, file)
