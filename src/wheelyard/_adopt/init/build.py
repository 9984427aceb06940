"""Reads what the release gives its build: CMake variables, environment and requirements."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from wheelyard._adopt.init import cmake_steps, paths, shell_syntax, wheel_script
from wheelyard._adopt.init.checkout import from_root
from wheelyard._adopt.init.cibuildwheel import with_paths
from wheelyard._adopt.init.cmake_syntax import TOOL_VARIABLE, defines_in
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.paths import Paths
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import WheelBuild, front_end_arguments
from wheelyard._adopt.init.shell import ShellCommand, Variable
from wheelyard._adopt.init.shell_syntax import UNKNOWN
from wheelyard._config.llvm_pin import releases_in
from wheelyard._config.model import Settings

_CMAKE_ARGUMENTS = ("CMAKE_ARGS", "SKBUILD_CMAKE_ARGS", "SKBUILD_CONFIGURE_OPTIONS")
_DEFINE_SETTING = "cmake.define."  # How a config setting gives scikit-build-core a CMake variable.
_READ_BY_TOOLS = re.compile(r"(C|CXX|CPP|LD)FLAGS|SKBUILD_\w+|\w*(LLVM|MLIR)_ROOT")
# wheelyard chooses the tools, their search paths and the job count by itself.
_OWN_VARIABLES = re.compile(
    r"(LD_|DYLD_)?(LIBRARY_)?PATH|CC|CXX|HOME|CI|MAX_JOBS|COLUMNS|\w*COLOR\w*|\w*CCACHE\w*"
    r"|(GITHUB|RUNNER|PIP|UV|XDG|CUDA)_\w+|PYTHON(UNBUFFERED|DEVMODE)|MACOSX_DEPLOYMENT_TARGET"
    r"|CMAKE_(BUILD_PARALLEL_LEVEL|GENERATOR|PREFIX_PATH)|\w*(TOKEN|PASSWORD|SECRET)\w*"
)
_OWN_DEFINES = re.compile(
    rf"{TOOL_VARIABLE}|CMAKE_(INSTALL_PREFIX|PREFIX_PATH|TOOLCHAIN_FILE|OSX_\w+)"
    r"|(?i:python)3?_(EXECUTABLE|ROOT_DIR|FIND_\w+)|(pybind11|nanobind)_DIR"
)
_OWN_TOOLS = re.compile(
    r"(pip|uv|wheel|build|twine|cmake|ninja|patchelf|auditwheel|delocate|delvewheel|cibuildwheel)"
    r"(?![\w-])"
)
_REQUIREMENT = re.compile(r"[A-Za-z][^/$\\]*")


def defines_of(build: WheelBuild) -> dict[str, Variable]:
    """Return the CMake variables with which the release configures the project."""
    given = [variable for name, variable in build.env().items() if name in _CMAKE_ARGUMENTS]
    found = {}
    for variable in given:
        words = shell_syntax.split(re.sub(r";(?=-)", " ", variable.value).replace(";", r"\;"))
        for name, value in defines_in(words).items():
            found[name] = Variable(value.replace(r"\;", ";"), variable.source, variable.is_certain)
    return found


def settings(project: Project, path_map: Paths, build: WheelBuild) -> Iterator[Finding]:
    """Yield the settings of one platform."""
    env = build.env()
    prefixes = paths.llvm_prefixes(env, [*build.before, build.command])
    path_map = replace(path_map, llvm_prefixes=prefixes)
    defines = defines_of(build)
    kept = {name: defines[name] for name in defines if not _OWN_DEFINES.fullmatch(name)}
    yield from translated("build.cmake", kept, path_map)
    for finding in translated("build.env", _wanted_env(project, build), path_map):
        # The backend is asked for the version with these variables, so it is not known yet.
        if "{version}" in str(finding.value):
            doubt = "the tag gives the version. Set version-command too, for other runs."
            finding = replace(finding, doubt=doubt)
        yield finding
    yield from _config_settings(project, path_map, build)
    own_arguments = str(project.value("tool", "scikit-build", "cmake", default={}))
    if re.search(rf"{TOOL_VARIABLE}|_(DIR|EXECUTABLE)\W+/", own_arguments):
        doubt = "tool.scikit-build.cmake names a tool or a folder of one machine. Remove it there."
        yield Finding("build.cmake", None, "", doubt)
    yield from wheel_script.findings(project, path_map, build)
    yield from _requirements(project, build)
    compiler = env.get("CXX") or defines.get("CMAKE_CXX_COMPILER")
    if compiler and "clang" in compiler.value and build.platform.system == "linux":
        yield Finding("compiler", "clang", compiler.source)
    target = env.get("MACOSX_DEPLOYMENT_TARGET")
    found = re.fullmatch(r"(\d\d)(\.\d+)?", target.value) if target else None
    if target and found and build.platform.system == "macos" and found[0] > Settings.macos:
        yield Finding("macos", f"{found[1]}{found[2] or '.0'}", target.source)


def translated(table: str, given: Mapping[str, Variable], path_map: Paths) -> Iterator[Finding]:
    """Yield a finding for each variable. One that cannot be carried over as it is, is a doubt."""
    for name, variable in given.items():
        plain_name = name.removeprefix(_DEFINE_SETTING)
        is_define = table.endswith(".cmake") or plain_name != name
        value = path_map.translate(plain_name, variable.value, is_define=is_define)
        key = f"{table}.{name}"
        if re.search(r"\b[0-9a-f]{40}\b", variable.value) or releases_in(f"{name}={value}"):
            doubt = f"{variable.source} gives the build a pin in {name}. A copy would go stale."
            yield Finding(key, None, "", doubt)
        elif value is None and UNKNOWN in variable.value:
            yield Finding(key, None, "", f"{variable.source} works out {name} as it runs.")
        elif value is None:
            doubt = "this value belongs to the machine that builds the release today."
            yield Finding(key, variable.value, variable.source, doubt)
        else:
            doubt = "" if variable.is_certain else "the release sets this only at times."
            yield Finding(key, value, variable.source, doubt)


def _wanted_env(project: Project, build: WheelBuild) -> dict[str, Variable]:
    """Return the job's variables that are meant for the build, or that a build file reads."""
    env = build.env()
    named: Iterable[str] = ()
    if options := build.cibuildwheel:
        named = options.variables("environment")
        env["CIBUILDWHEEL"] = Variable("1", "cibuildwheel sets it, and the build reads it")
    beside = [file for file in project.find(r".*\.py") if file.parent == project.folder]
    texts = [*project.recipes.values(), *map(project.checkout.code, beside)]
    texts.append(str(project.value("tool", "scikit-build", default={})))
    read = set(re.findall(r"""(?:ENV\{|["']|\$\()([A-Z]\w+)[}"')]""", "\n".join(texts)))
    read.update(re.findall(r"\$\{?([A-Z]\w+)", "\n".join(project.scripts.values())))
    return {
        name: variable
        for name, variable in env.items()
        if (name in named or name in read or _READ_BY_TOOLS.fullmatch(name))
        and not (_OWN_VARIABLES.fullmatch(name) or name in _CMAKE_ARGUMENTS)
    }


def _config_settings(project: Project, path_map: Paths, build: WheelBuild) -> Iterator[Finding]:
    """Yield the backend's settings. A repeated key is a list, and carried over only as a whole."""
    if options := build.cibuildwheel:
        given = [with_paths(project, word) for word in options.config_settings()]
        source = options.source("config-settings")
    else:
        # `-Ca=1` is respelled as `-C=a=1`, so that all spellings are read in their order.
        arguments = front_end_arguments(build.command) or []
        words = [re.sub(r"^-C(?=[^=])", "-C=", word) for word in arguments]
        command = replace(build.command, words=("build", *words))
        given = command.values("-C", "--config-setting", "--config-settings")
        source = command.source
    uses: dict[str, list[Finding]] = {}
    for name, _, value in (word.partition("=") for word in given):
        found = translated("build.config-settings", {name: Variable(value, source)}, path_map)
        uses.setdefault(name, []).extend(found)
    for findings in uses.values():
        worst = max(findings, key=lambda finding: (finding.value is None, bool(finding.doubt)))
        is_list = findings[1:] and worst.value is not None
        yield replace(worst, value=[finding.value for finding in findings]) if is_list else worst


def _requirements(project: Project, build: WheelBuild) -> Iterator[Finding]:
    """Yield `build.requires`. A script, or a build with no isolation, uses the job's packages."""
    recipe = wheel_script.recipe_of(project, build)
    runs_cmake_first = bool(recipe.commands) or cmake_steps.is_needed(project)
    sources = cmake_steps.binding_libraries(project, only_bounded=not runs_cmake_first)
    if recipe.command:
        sources |= dict.fromkeys(wheel_script.tools(project, recipe.command), recipe.command.source)
    flags = {"bdist_wheel", "--no-build-isolation", "--no-isolation", "-n"}
    uses_jobs_packages = recipe.commands or flags & {*build.command.words}
    for command in build.before if uses_jobs_packages else ():
        if command.after("pip", "install") is None or names_index(command):
            continue
        listed = "\n".join(map(project.checkout.code, requirements_files(command)))
        lines = [line.partition(" #")[0].strip() for line in listed.splitlines()]
        for requirement in [*named_requirements(command), *filter(_REQUIREMENT.fullmatch, lines)]:
            if not _OWN_TOOLS.match(requirement):
                sources.setdefault(requirement, command.source)
    if sources:
        yield Finding("build.requires", list(sources), next(iter(sources.values())))


def names_index(command: ShellCommand) -> bool:
    """Say whether a `pip install` looks elsewhere than the usual index."""
    return bool(command.values("-f", "--find-links", "-i", "--index-url", "--extra-index-url"))


def named_requirements(command: ShellCommand) -> list[str]:
    """Return the requirements among the arguments of a `pip install`."""
    arguments = command.after("pip", "install") or []
    words = [word for word in arguments if not word.endswith((".txt", ".whl"))]
    return list(filter(_REQUIREMENT.fullmatch, words))


def requirements_files(command: ShellCommand) -> list[str]:
    names = [from_root(name, command.cwd) for name in command.values("-r", "--requirement")]
    return list(filter(None, names))


def switches(project: Project, word: str) -> dict[str, str]:
    """Return the CMake options, off by default, that turn on LLVM or CUDA. Each has its file."""
    name = rf"(?:\w+_)?(?:USE|ENABLE|WITH)_{word}"
    option = rf'(?i:option)\s*\(\s*({name})(?:\s+"[^"]*")?(?:\s+(?i:OFF|FALSE|0))?\s*\)'
    return {found[1]: file for file, found in project.search(option)}
