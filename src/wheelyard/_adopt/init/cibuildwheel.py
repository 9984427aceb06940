"""cibuildwheel's options for one system, from its table and its `CIBW_*` variables."""

import fnmatch
import re
from collections.abc import Mapping
from typing import Any

from wheelyard._adopt.init import shell_syntax
from wheelyard._adopt.init.checkout import WORKSPACE
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.shell import Variable
from wheelyard._config.matrix import DEFAULT_PYTHONS
from wheelyard._systems.platforms import Platform

_SYSTEMS = ("linux", "macos", "windows", "android", "ios", "pyodide")
_IDENTIFIERS = {"linux": "manylinux_{}", "macos": "macosx_{}", "windows": "win_{}"}
# Each OPTION=TEXT that a reader takes whole, or that says only how cibuildwheel itself works.
_READ = re.compile(
    r"(environment|config-settings|.*-image|build-verbosity"
    r"|test-(command|requires|sources|environment))=.*"
    r"|(build|skip|archs|environment-pass|test-(skip|groups|extras))=[^$]*"
    r"|repair-wheel-command=.+"
    r"|(?!repair-wheel-command)[^=]*="  # An empty option does nothing, but that one ends repair.
    r"|enable=cpython-freethreading"
    r"|build-frontend=(default|pip|build|build\[uv\]|uv)"
    r"|container-engine=(docker|podman)"
    r"|dependency-versions=(pinned|latest)"
    r"|platform=(auto|linux|macos|windows)",
    re.DOTALL,
)
_MOST_PATTERNS = 1000
_PREFIX = "CIBW_"


class Options:
    """Later sources win, as in cibuildwheel: the table, its system's table, then the variables."""

    def __init__(
        self, table: Any, source: str, env: Mapping[str, Variable], platform: Platform
    ) -> None:
        self._platform = platform
        self._values: dict[str, tuple[Any, str]] = {}
        self._env = env
        for layer in (table, table.get(platform.system)):
            for name, value in layer.items() if isinstance(layer, dict) else ():
                if name not in _SYSTEMS:
                    self._values[name.replace("_", "-")] = value, source
        for name in sorted(env, key=len):  # A name with the system's suffix is the longer.
            option = name.removeprefix(_PREFIX).lower().replace("_", "-")
            option = option.removesuffix(f"-{platform.system}")
            # An empty variable counts, except for these options.
            is_set = env[name].value or not option.endswith(("archs", "-image"))
            if name.startswith(_PREFIX) and is_set and not option.endswith(_SYSTEMS):
                self._values[option] = env[name].value, env[name].source

    def source(self, *names: str) -> str:
        """Return the file that sets the first of these options to be set."""
        return next((self._values[name][1] for name in names if name in self._values), "")

    def _get(self, name: str) -> Any:
        return self._values[name][0] if name in self._values else ""

    def words(self, name: str) -> list[str]:
        return _words(self._get(name))

    def script(self, name: str) -> str:
        value = self._get(name)
        return " && ".join(map(str, value)) if isinstance(value, list) else str(value)

    def variables(self, name: str) -> dict[str, Variable]:
        """Return an option such as `environment`, whose values a shell expands."""
        value = self._get(name)
        if isinstance(value, dict):
            pairs = [(key, f'"{item}"') for key, item in value.items()]
        else:
            words = [word for _, line in shell_syntax.statements(str(value)) for word in line]
            pairs = [word.partition("=")[::2] for word in words]
        known = {key: variable.value for key, variable in self.inherited().items()}
        found = {}
        for key, item in pairs:
            known[key] = shell_syntax.expand(item, known.get)
            found[key] = Variable(known[key], self.source(name))
        return found

    def inherited(self) -> dict[str, Variable]:
        """Return the job's variables that reach the build. Linux's container gets those named."""
        passed = self.words("environment-pass") if self._platform.system == "linux" else self._env
        return {name: variable for name, variable in self._env.items() if name in passed}

    def config_settings(self) -> list[str]:
        """Return each `KEY=VALUE` for the backend. A list repeats its key."""
        value = self._get("config-settings")
        if isinstance(value, dict):
            return [f"{key}={item}" for key, items in value.items() for item in _as_list(items)]
        return _words(value)

    def selects(self, python: str, linux: str = "manylinux") -> bool:
        """Say whether `build` and `skip` leave a build for a Python such as `3.14t`."""
        build = [pattern for pattern in self.words("build") if shell_syntax.is_known(pattern)]
        if python.endswith("t") and "freethreading" not in self.script("enable"):
            # Then only a pattern that spells out a free-threaded Python counts.
            build = [pattern for pattern in build if re.search(r"\dt\b", pattern)] or ["none"]
        is_skipped = self._matches(python, self.words("skip"), linux)
        return self._matches(python, build or ["*"], linux) and not is_skipped

    def skips_tests(self, python: str) -> bool:
        return self._matches(python, self.words("test-skip"))

    def builds_for_musl(self) -> bool:
        selected = (self.selects(python, "musllinux") for python in DEFAULT_PYTHONS)
        return self._platform.system == "linux" and any(selected)

    def unread(self) -> list[tuple[str, str, str]]:
        """Return the name, text and file of each option that no reader takes whole."""
        texts = {name: self.script(name) if self._get(name) else "" for name in self._values}
        names = [name for name in texts if not _READ.fullmatch(f"{name}={texts[name]}")]
        return [(name, texts[name] or '""', self.source(name)) for name in names]

    def _matches(self, python: str, patterns: list[str], linux: str = "manylinux") -> bool:
        ending = _IDENTIFIERS[self._platform.system].format(self._platform.arch)
        ending = ending.replace("win_x86_64", "win_amd64").replace("manylinux", linux)
        identifier = f"cp{python.replace('.', '')}-{ending}"
        return any(fnmatch.fnmatchcase(identifier, pattern) for pattern in _expand_braces(patterns))


def with_paths(project: Project, text: str) -> str:
    """Fill in cibuildwheel's two placeholders for folders."""
    text = text.replace("{package}", str(WORKSPACE / project.folder))
    return text.replace("{project}", WORKSPACE)


def _expand_braces(patterns: list[str]) -> list[str]:
    """Add what each pattern with braces stands for, such as `cp310-*` for `cp3{10,11}-*`."""
    expanded = list(patterns)
    for pattern in expanded:  # The list grows as it is read.
        braces = re.search(r"\{([^{}]*)\}", pattern)
        if braces and len(expanded) < _MOST_PATTERNS:
            expanded += [pattern.replace(braces[0], part, 1) for part in braces[1].split(",")]
    return expanded


def _as_list(value: Any) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else [str(value)]


def _words(value: Any) -> list[str]:
    if isinstance(value, list):
        return _as_list(value)
    # `>` and `<` belong to requirements here. They redirect nothing.
    return shell_syntax.split(re.sub(r"""("[^"]*"|'[^']*')|([<>])""", _escaped, str(value)))


def _escaped(found: re.Match[str]) -> str:
    return found[1] or f"\\{found[2]}"
