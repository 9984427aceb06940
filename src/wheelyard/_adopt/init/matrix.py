"""Reads the platforms, Pythons and variants of a release."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from wheelyard._adopt.init.cibuildwheel import Options
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import Release, WheelBuild
from wheelyard._config.matrix import DEFAULT_PYTHONS, admits
from wheelyard._config.model import Settings
from wheelyard._toolchain import env_specs

_ON = ("on", "true", "yes", "1")
_OFF = ("off", "false", "no", "0")
_INTERPRETER = r"(?:cp|py|c?python[-_]?)3"
_PYTHON = re.compile(rf"\b(?:{_INTERPRETER}[._]?|3\.)(\d\d?)(?:-cp3\d+)?(t?)(?![a-z\d])")
_BARE_PYTHON = re.compile(r"3\d\d?t?")
_PYTHON_AXIS = re.compile(r"python|(^|[-_])py($|[-_]|ver)", re.IGNORECASE)
_ALL_PYTHONS = [f"3.{minor}{ending}" for minor in range(8, 20) for ending in ("", "t")]


class Cell(NamedTuple):
    platform: str
    variant: str


def is_on(value: object) -> bool:
    return str(value).lower() in _ON


def is_off(value: object) -> bool:
    return str(value).lower() in _OFF


class Matrix:
    """The builds of a release, by platform and variant."""

    def __init__(self, project: Project, release: Release) -> None:
        self._project = project
        self._release = release
        self.axes = _variant_axes(release.builds)
        self.cells: dict[Cell, list[WheelBuild]] = {}
        self.variants = list(dict.fromkeys(filter(None, map(self._variant_of, release.builds))))
        for build in release.builds:
            own = self._variant_of(build)
            # A job without the axes, such as another system's, builds for every variant.
            variants = [own] if own else self.variants
            for variant in variants or [""]:
                self.cells.setdefault(Cell(build.platform.name, variant), []).append(build)
        self.platforms = list(dict.fromkeys(platform for platform, _ in self.cells))

    def _variant_of(self, build: WheelBuild) -> str:
        if not all(axis in build.matrix for axis in self.axes):
            return ""
        return "-".join(_label(axis, build.matrix[axis]) for axis in self.axes)

    def findings(self) -> Iterator[Finding]:
        release = self._release
        source = ", ".join(dict.fromkeys(build.job.workflow for build in release.builds))
        if release.is_traced and any("$" not in build.job.runner for build in release.builds):
            # A list that lacked a platform by mistake would keep it from being built at all.
            has_linux = release.main.platform.system == "linux"
            doubt = "" if has_linux else "no job was seen to build for Linux."
            yield Finding("platforms", self.platforms, source, doubt)
        for name, file in release.unsupported.items():
            yield Finding(
                "platforms", None, "", f"{file} also builds for {name}; wheelyard cannot."
            )
        if self.variants:
            yield Finding("variants", self.variants, source)
        yield from self.spread(self._pythons)
        yield from self._glibc()
        for platform in self.platforms:
            for variant in self.variants:
                if Cell(platform, variant) not in self.cells:
                    skip = Finding("skip", True, source)
                    yield skip.under(platform=[platform], variant=[variant])

    def spread(self, read: Callable[[list[WheelBuild]], Iterable[Finding]]) -> Iterator[Finding]:
        """Read each cell. What all agree on goes in the table, and the rest in overrides."""
        found: dict[tuple[str, str, str], tuple[Finding, list[Cell]]] = {}
        for cell, builds in self.cells.items():
            for finding in read(builds):
                identity = finding.key, repr(finding.value), finding.doubt
                found.setdefault(identity, (finding, []))[1].append(cell)
        main = next(iter(self.cells))
        for finding, cells in found.values():
            covered = set()  # The cells that give this key some value.
            for other, other_cells in found.values():
                if other.key == finding.key and bool(other.doubt) == bool(finding.doubt):
                    covered.update(other_cells)
            # An override can change a key, but not take one away.
            if main in cells and (finding.doubt or covered == set(self.cells)):
                yield finding
            else:
                yield from self._overrides(finding, cells)

    def _overrides(self, finding: Finding, cells: list[Cell]) -> Iterator[Finding]:
        platforms = list(dict.fromkeys(platform for platform, _ in cells))
        variants = list(dict.fromkeys(variant for _, variant in cells))
        whole_variants = {cell for cell in self.cells if cell.variant in variants}
        whole_platforms = {cell for cell in self.cells if cell.platform in platforms}
        if set(cells) == whole_variants:
            yield finding.under(variant=variants)
        elif set(cells) == whole_platforms:
            yield finding.under(platform=self.patterns(platforms))
        else:
            for cell in cells:
                yield finding.under(platform=[cell.platform], variant=[cell.variant])

    def patterns(self, platforms: list[str]) -> list[str]:
        """Write `linux-*` where every Linux platform is meant."""
        others = {name.partition("-")[0] for name in self.platforms if name not in platforms}
        patterns = []
        for name in platforms:
            system = name.partition("-")[0]
            patterns.append(name if system in others else f"{system}-*")
        return list(dict.fromkeys(patterns))

    def _pythons(self, builds: list[WheelBuild]) -> Iterator[Finding]:
        sources = {python: source for build in builds for python, source in _pythons_of(build)}
        if not sources and self._release.main not in builds:
            yield from self._pythons(next(iter(self.cells.values())))
            return
        if not sources:
            sources = _declared_pythons(self._project, builds[0].cibuildwheel)
        allowed = self._project.requires_python
        wanted = [name for name in _ALL_PYTHONS if name in sources and admits(allowed, name)]
        locked = [name for name in wanted if (env_specs.SHIPPED / f"python-{name}.yml").exists()]
        fallback = [name for name in DEFAULT_PYTHONS if admits(allowed, name)]
        source = sources[locked[0]] if locked else "wheelyard's default"
        if locked or fallback:
            yield Finding("pythons", locked or fallback, source)
        if lacking := [name for name in wanted if name not in locked]:
            doubt = (
                f"the release also has Python {', '.join(lacking)}, for which no lock is shipped."
            )
            yield Finding("pythons", None, "", doubt)

    def _glibc(self) -> Iterator[Finding]:
        build = self._release.main
        texts = {build.job.container: build.job.workflow}
        if options := build.cibuildwheel:
            option = f"manylinux-{build.platform.arch.replace('_', '-')}-image"
            texts[options.script(option)] = options.source(option)
        texts |= {command.line: command.source for command in build.job.commands}
        for text, source in texts.items():
            if found := re.search(r"manylinux(2014|_2_(\d+))", text):
                glibc = f"2.{found[2] or 17}"  # manylinux2014 has glibc 2.17.
                if glibc != Settings.glibc:
                    doubt = f"the release is built for glibc {glibc}, and wheelyard's for"
                    yield Finding("glibc", glibc, source, f"{doubt} {Settings.glibc}.")
                return


def _pythons_of(build: WheelBuild) -> Iterator[tuple[str, str]]:
    """Yield each Python that a build names, with the file that does so."""
    options = build.cibuildwheel
    if options and _selects_by_python(options):
        for name in filter(options.selects, _ALL_PYTHONS):
            yield name, options.source("build")
        return
    texts = [_python_text(name, value) for name, value in build.matrix.items()]
    for minor, ending in _PYTHON.findall(" ".join([*texts, *build.command.values("--only")])):
        yield f"3.{minor}{ending}", build.job.workflow


def _selects_by_python(options: Options) -> bool:
    """Say whether `build` names Pythons. A pattern such as `cp3{10,11}` counts as naming some."""
    spelled_out = re.sub(r"cp3?[{\[?]", "cp30-", options.script("build"))
    return bool(_PYTHON.search(spelled_out))


def _python_text(axis: str, value: str) -> str:
    """Return a value of the matrix as `_PYTHON` reads it, or nothing if it is about no Python."""
    text = value.lower()
    if _PYTHON_AXIS.search(axis) and _BARE_PYTHON.fullmatch(text):
        return f"cp{text}"
    is_about_python = "py" in axis.lower() or re.match(_INTERPRETER, text)
    return text if is_about_python else ""


def _declared_pythons(project: Project, options: Options | None) -> dict[str, str]:
    if options is not None:
        selected = filter(options.selects, ("3.9", *DEFAULT_PYTHONS))
        return dict.fromkeys(selected, "what cibuildwheel selects, within requires-python")
    for file in (project.pyproject_file, project.setup_file):
        classified = re.findall(r":: Python :: (3\.\d+)", project.checkout.code(file))
        if classified:
            return dict.fromkeys(classified, f"the classifiers in {file}")
    return dict.fromkeys(DEFAULT_PYTHONS, "wheelyard's default, within requires-python")


def _variant_axes(builds: list[WheelBuild]) -> list[str]:
    """Return the keys of the matrix that make differing wheels for one platform and Python."""
    first = builds[0]
    # An axis that is named like a Python is one, even if its values cannot be read.
    python_axes = list(filter(_PYTHON_AXIS.search, first.matrix))
    alike = [
        build
        for build in builds
        if (build.job.workflow, build.job.name) == (first.job.workflow, first.job.name)
        and (build.platform, build.job.runner) == (first.platform, first.job.runner)
        and dict(_pythons_of(build)) == dict(_pythons_of(first))
        and all(build.matrix.get(axis) == first.matrix[axis] for axis in python_axes)
    ]
    axes = []
    for name, value in first.matrix.items():
        varies = any(build.matrix.get(name, value) != value for build in alike)
        # glibc's and musl's are no variants.
        if varies and not re.search(r"linux|image", f"{name} {value}"):
            axes.append(name)
    # Keys that only repeat one another would make the names long.
    for name in axes:
        if len({build.matrix.get(name) for build in alike}) == len(alike):
            return [name]
    return axes


def _label(axis: str, value: str) -> str:
    """Name a variant: `ENABLE_RTTI: OFF` gives `no-rtti`, and `cuda: 12.9` gives `cuda129`."""
    noun = re.sub(r"^(enable|use|with)|version$|[^a-z0-9]", "", axis.lower())
    if is_on(value) or is_off(value):
        return noun if is_on(value) else f"no-{noun}"
    plain = re.sub(r"[^a-z0-9]", "", value.lower())
    return plain if plain[:1].isalpha() else f"{noun}{plain}"


def axis_values(matrix: Matrix, word: str) -> Mapping[str, str]:
    """Return each variant's value of the axis whose name has this word, if there is one."""
    axis = next((name for name in matrix.axes if word in name.lower()), None)
    if axis is None:
        return {}
    return {
        variant: builds[0].matrix[axis]
        for (_, variant), builds in matrix.cells.items()
        if axis in builds[0].matrix
    }
