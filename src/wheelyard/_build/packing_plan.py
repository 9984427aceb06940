"""What the config and ``pyproject.toml`` say of how files get into the wheel.

Only two ways can be foreseen: scikit-build-core's install step, and a backend that runs no code
of the project's. A script or a ``setup.py`` may take anything from anywhere.
"""

import fnmatch
import functools
import json
import posixpath
import re
import shlex
from pathlib import Path, PurePosixPath
from typing import Any

from wheelyard._config import matrix
from wheelyard._config.matrix import Target
from wheelyard._config.tables.build import WHEEL_DATA, Build

_DECLARATIVE = {"setuptools.build_meta": "setuptools", "flit_core.buildapi": "flit"}
_SITE = (".", f"{WHEEL_DATA}/platlib", f"{WHEEL_DATA}/purelib")
_DOES_MORE = {"--install", "install", "install/strip", "-E", "-P", "--workflow"}


class PackingPlan:
    """The plan for one Python's wheel. ``package`` is the folder that is packaged."""

    def __init__(self, target: Target, settings: Build, package: Path) -> None:
        self._document = matrix.pyproject(target.config)
        self._settings = settings
        self.package = package

    @property
    def _backend(self) -> str:
        default = "setuptools.build_meta"
        return str(self._document.get("build-system", {}).get("build-backend", default))

    @functools.cached_property
    def _backend_settings(self) -> str:
        """All that configures the backend, as text. A feature that is not named there is off."""
        if not self._settings.backend:
            return ""
        table = _DECLARATIVE.get(self._backend, "scikit-build")
        parts: list[Any] = [self._document.get("tool", {}).get(table)]
        parts.append(dict(self._settings.config_settings))
        parts += [item for item in self._settings.env.items() if item[0].startswith("SKBUILD_")]
        return json.dumps(parts, default=str).lower()

    def backend_mentions(self, *words: str) -> bool:
        return any(word.lower() in self._backend_settings for word in words)

    @property
    def installs(self) -> bool:
        """Whether scikit-build-core runs CMake, and packs what that installs."""
        settings = self._settings
        if settings.command or settings.before or not settings.backend:
            return False
        is_plain = not self.backend_mentions("force-include", "force_include")
        return self._backend == "scikit_build_core.build" and is_plain

    @property
    def only_compiles(self) -> bool:
        """Whether `before` only configures and builds, and the backend only copies packages."""
        steps = list(map(shlex.split, self._settings.before))
        if self._settings.command or not steps:
            return False
        if any(words[0] != "cmake" or _DOES_MORE.intersection(words) for words in steps):
            return False
        if sum("--build" not in words for words in steps) != 1:
            return False
        if not self._settings.backend:
            return True
        has_script = any((self.package / name).exists() for name in ("setup.py", "setup.cfg"))
        runs_code = has_script or self.backend_mentions("cmdclass", "ext-modules")
        return self._backend in _DECLARATIVE and not runs_code

    @property
    def builds_some_targets(self) -> bool:
        """Whether the config is seen to choose among CMake's targets or components."""
        commands = " ".join([*self._settings.before, self._settings.command or ""]).split()
        is_chosen = any(word == "-t" or word.startswith("--target") for word in commands)
        return is_chosen or self.backend_mentions("targets", "components")

    def names_target(self, name: str) -> bool:
        """Say whether a step of `before` names a target, as after `--target`."""
        return name in re.split("[ =]", " ".join(self._settings.before))

    def may_take(self, file: Path, build_folder: Path) -> bool:
        """Say whether a built file may get into the wheel with no install rule."""
        if not file.is_relative_to(build_folder) or ".." in file.parts:
            return True  # It may be written straight into a package.
        if not file.is_relative_to(self.package):
            return False
        name = PurePosixPath(file.relative_to(self.package).as_posix())
        is_apart = build_folder.parent == self.package
        # A folder of the sources may be a package, and the backend may be told of any other.
        is_named = re.search(rf'["/]{re.escape(name.parts[0].lower())}["/]', self._backend_settings)
        if not is_apart or is_named:
            return True
        # Both tests err towards "yes": a star matches slashes, and `a.so.1` counts for `a.so`.
        patterns = [posixpath.normpath(each).replace("**/", "*") for each in self._settings.add]
        paths = [str(path) for path in (name, *name.parents)]
        is_matched = any(fnmatch.filter(paths, pattern) for pattern in patterns)
        return is_matched or any(pattern.startswith(str(name)) for pattern in patterns)

    def may_add(self, module: str) -> bool:
        """Say whether `build.add` may give the wheel a top-level module or package."""
        for pattern, folder in self._settings.add.items():
            destination = PurePosixPath(folder)
            stem = PurePosixPath(pattern).name.partition(".")[0]
            if module in destination.parts or pattern.endswith(".pth"):
                return True
            if str(destination) in _SITE and fnmatch.fnmatchcase(module, stem):
                return True
        return False

    def may_pack(self, module: str) -> bool:
        """Say whether scikit-build-core may copy such a package from the sources, unasked."""
        name = str(self._document.get("project", {}).get("name", ""))
        return module.lower() in (re.sub("[-.]", "_", name.lower()), name.lower().partition(".")[0])
