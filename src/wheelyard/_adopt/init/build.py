"""Reads what the release gives its build: CMake variables, environment and requirements."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from wheelyard._adopt.init import cmake_steps, paths, shell_syntax, wheel_script
from wheelyard._adopt.init.checkout import from_root
from wheelyard._adopt.init.cibuildwheel import with_paths
from wheelyard._adopt.init.cmake_syntax import TOOL_VARIABLE, defines_in, joined_defines
from wheelyard._adopt.init.draft import Finding, without_secrets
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
# Each NAME=VALUE that does not shape the wheel, or that names a tool which wheelyard brings.
_NOT_NEEDED = re.compile(
    r"(MAX_JOBS|COLUMNS|(NO_|FORCE_|CLI)COLOR(_FORCE)?|S?CCACHE_\w+|PYTHON(UNBUFFERED|DEVMODE)"
    r"|CMAKE_(BUILD_PARALLEL_LEVEL|GENERATOR|INSTALL_PREFIX|MAKE_PROGRAM|\w+_COMPILER_LAUNCHER)"
    r"|(?i:python)3?_(EXECUTABLE|ROOT_DIR|FIND_\w+)|(pybind11|nanobind)_DIR|CIBW_\w+)=.*"
    r"|(CC|CXX|CMAKE_\w+_COMPILER)=(\S*/)?(gcc|cc|[gc]\+\+|clang(\+\+)?|cl|nvcc)[-\d.]*(exe)?",
    re.DOTALL,
)
_SEARCH_PATH = re.compile(r"(LD_|DYLD_)?(LIBRARY_)?PATH|CMAKE_PREFIX_PATH|CUDA_(HOME|PATH|ROOT)")
# These set up the machine or its tools. A copy would work against wheelyard's own set-up.
_OF_THE_MACHINE = re.compile(
    rf"{_SEARCH_PATH.pattern}|{TOOL_VARIABLE}|CC|CXX|HOME|CI|(GITHUB|RUNNER|PIP|UV|XDG)_\w+"
    r"|CMAKE_(TOOLCHAIN_FILE|OSX_\w+)"
)
_OLDEST_MACOS = ("CMAKE_OSX_DEPLOYMENT_TARGET", "MACOSX_DEPLOYMENT_TARGET")  # The first wins.
_OWN_TOOLS = re.compile(
    r"(pip|uv|wheel|build|twine|cmake|ninja|patchelf|auditwheel|delocate|delvewheel|cibuildwheel)"
    r"(?![\w-])"
)
_REQUIREMENT = re.compile(r"[A-Za-z][^/$\\]*")


def defines_of(build: WheelBuild) -> dict[str, Variable]:
    """Return the CMake variables with which the release configures the project."""
    found: dict[str, Variable] = {}
    for variable, words in _cmake_arguments(build):
        found |= {name: replace(variable, value=text) for name, text in defines_in(words).items()}
    return found


def _cmake_arguments(build: WheelBuild) -> Iterator[tuple[Variable, list[str]]]:
    """Yield each variable that holds arguments for CMake, with those arguments."""
    for name, variable in build.env().items():
        if name in _CMAKE_ARGUMENTS:
            text = re.sub(r";(?=-)", " ", variable.value).replace(";", r"\;")
            words = [word.replace(r"\;", ";") for word in shell_syntax.split(text)]
            yield variable, joined_defines(words)


def settings(project: Project, path_map: Paths, build: WheelBuild) -> Iterator[Finding]:
    """Yield the settings of one platform."""
    env = build.env()
    prefixes = paths.llvm_prefixes(env, [*build.before, build.command])
    path_map = replace(path_map, llvm_prefixes=prefixes)
    defines = defines_of(build)
    yield from _for_build("build.cmake", defines, path_map)
    for variable, words in _cmake_arguments(build):
        others = " ".join(word for word in words if not defines_in([word]))
        if others := re.sub(r"-G ?Ninja(?!\S)", "", others).strip():
            doubt = f"not carried over, of CMake's arguments in {variable.source}: {others}"
            yield Finding("build.cmake", None, "", doubt)
    wanted = _wanted_env(project, build)
    if unread := ", ".join(_unread_env(build, wanted)):
        doubt = f"the release's build also has {unread}, which no build file was seen to read."
        yield Finding("build.env", None, "", doubt)
    for finding in _for_build("build.env", wanted, path_map):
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
    given = env | defines
    target = next((given[name] for name in _OLDEST_MACOS if name in given), None)
    if target and build.platform.system == "macos":
        yield from _oldest_macos(target, build)


def _oldest_macos(target: Variable, build: WheelBuild) -> Iterator[Finding]:
    found = re.fullmatch(r"(\d\d)(\.\d+)?", target.value)
    version = f"{found[1]}{found[2] or '.0'}" if found else ""
    if version > Settings.macos:
        yield Finding("macos", version, target.source)
    # No older macOS runs on Apple's own processors.
    elif not found or (version < Settings.macos and build.platform.arch == "x86_64"):
        doubt = f"{target.source} builds for macOS {target.value}."
        yield Finding("macos", None, "", f"{doubt} These wheels need {Settings.macos}.")


def _for_build(table: str, given: Mapping[str, Variable], path_map: Paths) -> Iterator[Finding]:
    """Yield the build's variables or defines. One that sets up the old machine is a doubt."""
    for name, variable in given.items():
        if _is_replaced(name, variable) or _only_finds_toolkits(name, variable, path_map):
            continue
        if _OF_THE_MACHINE.fullmatch(name):
            doubt = f"{variable.source} sets {name}={variable.value}, but wheelyard sets up the"
            yield Finding(table, None, "", f"{doubt} build's tools and paths by itself.")
        else:
            yield from translated(table, {name: variable}, path_map)


def _is_replaced(name: str, variable: Variable) -> bool:
    """Say whether another setting, or wheelyard itself, stands for a variable."""
    is_read_apart = name in (*_CMAKE_ARGUMENTS, *_OLDEST_MACOS)
    return is_read_apart or bool(_NOT_NEEDED.fullmatch(f"{name}={variable.value}"))


def _only_finds_toolkits(name: str, variable: Variable, path_map: Paths) -> bool:
    """Say whether a search path gains only LLVM's and CUDA's folders, which wheelyard adds too."""
    folders = set(re.split("[:;]", variable.value)) - {"", f"${name}", f"${{{name}}}"}
    places = [path_map.translate(name, folder, is_define=False) or "" for folder in folders]
    is_provided = all(place.startswith(("{llvm}", "{cuda}")) for place in places)
    return is_provided and bool(_SEARCH_PATH.fullmatch(name))


def translated(table: str, given: Mapping[str, Variable], path_map: Paths) -> Iterator[Finding]:
    """Yield a finding for each variable. One that cannot be carried over as it is, is a doubt."""
    for name, variable in given.items():
        plain_name = name.removeprefix(_DEFINE_SETTING)
        is_define = table.endswith(".cmake") or plain_name != name
        value = path_map.translate(plain_name, variable.value, is_define=is_define)
        key = f"{table}.{name}"
        if without_secrets(f"{name}={variable.value}") != f"{name}={variable.value}":
            doubt = f"{variable.source} sets {name}, which may hold a secret and so is not copied."
            yield Finding(key, None, "", doubt)
        elif re.search(r"\b[0-9a-f]{40}\b", variable.value) or releases_in(f"{name}={value}"):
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
        named = [*options.variables("environment"), *options.words("environment-pass")]
        env["CIBUILDWHEEL"] = Variable("1", "cibuildwheel sets it, and the build reads it")
    beside = [file for file in project.find(r".*\.py") if file.parent == project.folder]
    texts = [*project.recipes.values(), *map(project.checkout.code, beside)]
    texts.append(str(project.value("tool", "scikit-build", default={})))
    read = set(re.findall(r"""(?:ENV\{|["']|\$\()([A-Z]\w+)[}"')]""", "\n".join(texts)))
    read.update(re.findall(r"\$\{?([A-Z]\w+)", "\n".join(project.scripts.values())))
    return {
        name: variable
        for name, variable in env.items()
        if name in named or name in read or _READ_BY_TOOLS.fullmatch(name)
    }


def _unread_env(build: WheelBuild, wanted: Mapping[str, Variable]) -> Iterator[str]:
    """Yield the job's other variables. A tool may read one, as CMake does CUDAARCHS."""
    for name, variable in build.env().items():
        is_for_job = name.startswith(("GITHUB_", "RUNNER_", "GH_", "TWINE_"))
        if not (name in wanted or is_for_job or _is_replaced(name, variable)):
            yield name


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
