"""The Python project that is released: its folder, its metadata and its build files."""

import contextlib
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from wheelyard._adopt.init.checkout import ScannedCheckout, files_named
from wheelyard._adopt.init.draft import Finding
from wheelyard._config.load import read_toml
from wheelyard._core.errors import UsageError

_ROOT = PurePosixPath()
_BUILD_FILES = r"CMakeLists\.txt|.*\.cmake|setup\.py|meson\.build|build\.(rs|py)|Makefile"
_NAME_IN_CFG = r"(?m)^name *= *([\w.-]+)"
_PACKAGE_PARENTS = ("", "src", "python")


class Project:
    """The package in ``folder``. ``recipes`` are the build files that may shape its wheel."""

    def __init__(self, checkout: ScannedCheckout, folder: PurePosixPath) -> None:
        self.checkout = checkout
        self.folder = folder
        self.pyproject_file = str(folder / "pyproject.toml")
        self.setup_file = str(folder / "setup.py")
        path = checkout.root / self.pyproject_file
        self._pyproject = read_toml(path) if path.is_file() else {}
        others = [other for other in package_folders(checkout) if not folder.is_relative_to(other)]
        # The root's CMake files are another package's if this one has its own.
        is_apart = has_backend(checkout, _ROOT) and checkout.has(folder / "CMakeLists.txt")
        self.files = [
            file
            for file in checkout.own_files
            if not any(map(file.is_relative_to, others))
            and (file.is_relative_to(folder) or not is_apart)
        ]
        self.scripts: dict[str, str] = {}
        self.recipes = {str(file): checkout.code(file) for file in self.find(_BUILD_FILES)}

    def add_script(self, name: str) -> None:
        """Count a script that the build will run among the build files."""
        if name:
            self.scripts[name] = self.recipes[name] = self.checkout.code(name)

    def find(self, pattern: str) -> list[PurePosixPath]:
        """Return its files whose names match, nearest to the root first."""
        return files_named(pattern, self.files)

    def search(self, pattern: str) -> Iterator[tuple[str, re.Match[str]]]:
        """Yield each match in its build files, with the file's name."""
        for name, text in self.recipes.items():
            for found in re.finditer(pattern, text):
                yield name, found

    def added_cmake_files(self) -> list[str]:
        """Return the text of the CMake files in the vendored folders that its own files add."""
        folders = tuple(
            posixpath.normpath(posixpath.join(posixpath.dirname(name), found[1]))
            for name, found in self.search(r"add_subdirectory\(\s*\"?([\w./-]+)")
        )
        files = files_named(r"CMakeLists\.txt", set(self.checkout.files) - set(self.files))
        added = [file for file in files if str(file).startswith(folders)]
        return [self.checkout.code(file) for file in added if "llvm-project" not in file.parts]

    def file_with(self, pattern: str) -> str:
        """Return the first build file with a match, or nothing."""
        return next((name for name, _ in self.search(pattern)), "")

    def value(self, *path: str, default: Any) -> Any:
        """Return a value of its `pyproject.toml`, if that has the type of ``default``."""
        value: Any = self._pyproject
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return value if isinstance(value, type(default)) else default

    @property
    def name(self) -> str:
        return str(self.value("project", "name", default="") or self._name_in_setup())

    def _name_in_setup(self) -> str:
        found = re.search(r"\bname\s*=\s*(?:['\"]([\w.-]+)|(\w+))", self._setup_call())
        if found and (variable := found[2]):
            assignment = rf"(?m)^{variable} = ['\"]([\w.-]+)"
            found = re.search(assignment, self.checkout.code(self.setup_file))
        found = found or re.search(_NAME_IN_CFG, self.checkout.code(self.folder / "setup.cfg"))
        return found[1] if found else ""

    @property
    def requires_python(self) -> SpecifierSet:
        in_setup = re.search(r"python_requires\s*=\s*['\"]([^'\"{]+)['\"]", self._setup_call())
        text = self.value("project", "requires-python", default="")
        try:
            return SpecifierSet(text or (in_setup[1] if in_setup else ""))
        except InvalidSpecifier:
            raise UsageError(
                f"{self.folder}: the Python versions that the project requires are not a range.",
                'write requires-python as a range, such as ">=3.10".',
            ) from None

    def dependencies(self) -> list[str]:
        """Return the names of the distributions that its wheel needs."""
        names = []
        for text in self.value("project", "dependencies", default=[]):
            with contextlib.suppress(InvalidRequirement):
                names.append(Requirement(str(text)).name)
        return list(dict.fromkeys(names))

    def _setup_call(self) -> str:
        return re.split(r"\bsetup\(", self.checkout.code(self.setup_file))[-1]

    def import_name(self) -> Iterator[Finding]:
        """Yield the package to import, if the project has just one or names it after itself."""
        packages = {file.parent for file in self.files if file.name == "__init__.py"}
        tops = [package for package in sorted(packages) if package.parent not in packages]
        own_name = re.sub(r"[-.]", "_", self.name).lower()
        parents = [self.folder / name for name in _PACKAGE_PARENTS]
        scripts = self.value("project", "scripts", default={}).values()
        folders = self.value("tool", "scikit-build", "wheel", "packages", default=[])
        declared = {posixpath.basename(str(folder)) for folder in folders}
        declared.update(re.split(r"[.:]", str(target))[0] for target in scripts)
        for found in (
            [top for top in tops if top.name.lower() == own_name],
            [top for top in tops if top.name in declared],
            [top for top in tops if top.parent in parents],
        ):
            if len({top.name for top in found}) == 1:
                yield Finding("import", found[0].name, f"{found[0]}/__init__.py")
                return


def has_backend(checkout: ScannedCheckout, folder: PurePosixPath) -> bool:
    """Say whether a folder tells how to build a wheel, and does not only describe one."""
    file = folder / "pyproject.toml"
    declares = checkout.has_file(file) and "build-system" in _tables(checkout, file)
    return declares or checkout.has_file(folder / "setup.py")


def package_folders(checkout: ScannedCheckout) -> list[PurePosixPath]:
    """Return the folders that hold a Python project, nearest to the root first."""
    folders = [
        file.parent
        for file in checkout.find(r"pyproject\.toml|setup\.py")
        # A `pyproject.toml` may hold settings for tools only.
        if file.name == "setup.py" or {"project", "build-system"} & {*_tables(checkout, file)}
    ]
    return list(dict.fromkeys(folders))


def _tables(checkout: ScannedCheckout, file: PurePosixPath) -> list[str]:
    if file.parent == _ROOT:
        return list(read_toml(checkout.root / file))
    return re.findall(r"(?m)^\[([\w-]+)", checkout.text(file))  # It may be a template.


def choose_folder(checkout: ScannedCheckout, built: Sequence[tuple[str, str]]) -> list[Finding]:
    """Choose the package. ``built`` has each folder that a workflow builds, with that workflow."""
    folders = list(map(str, package_folders(checkout)))
    if not folders:
        raise UsageError(
            "No pyproject.toml or setup.py here describes a wheel.",
            "write a pyproject.toml with a [project] table that has a name and a version, such as"
            ' name = "mycc" and version = "0.1.0". Then run this again.',
        )
    sources = {folder: source for folder, source in reversed(built) if folder in folders}
    if folders[0] == "." and (has_backend(checkout, _ROOT) or not sources):
        return []
    candidates = [folder for folder in folders if folder in sources] or folders
    chosen = candidates[0]
    findings = [Finding("package", chosen, sources.get(chosen, "the nearest to the root"))]
    if others := ", ".join(candidates[1:]):
        doubt = f"there are other packages, which `init --package` takes: {others}"
        findings.append(Finding("package", None, "", doubt))
    return findings
