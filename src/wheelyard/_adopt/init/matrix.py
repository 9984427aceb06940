"""Reads the platforms and Pythons of a release, from its last files and from its workflow."""

import re
from collections.abc import Callable, Iterable, Iterator

from packaging.version import Version

from wheelyard._adopt.init.cibuildwheel import Options
from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.release import ReleaseProcess, WheelBuild
from wheelyard._compare.last_release import LastRelease
from wheelyard._config.matrix import DEFAULT_PYTHONS, admits
from wheelyard._config.model import Settings
from wheelyard._systems.platforms import PLATFORMS
from wheelyard._toolchain import env_specs

_INTERPRETER = r"(?:cp|py|c?python[-_]?)3"
_PYTHON = re.compile(rf"\b(?:{_INTERPRETER}[._]?|3\.)(\d\d?)(?:-cp3\d+)?(t?)(?![a-z\d])")
_BARE_PYTHON = re.compile(r"3\d\d?t?")
_PYTHON_AXIS = re.compile(r"python|(^|[-_])py($|[-_]|ver)", re.IGNORECASE)
_ALL_PYTHONS = [f"3.{minor}{ending}" for minor in range(8, 20) for ending in ("", "t")]


def is_on(value: object) -> bool:
    return str(value).lower() in ("on", "true", "yes", "1")


def is_off(value: object) -> bool:
    return str(value).lower() in ("off", "false", "no", "0")


class Matrix:
    """The builds of a release, by platform. ``platforms`` also has those of the last release."""

    def __init__(self, project: Project, release: ReleaseProcess, last: LastRelease | None) -> None:
        self._project = project
        self._release = release
        self._released = last.platforms if last else {}
        self._last = f"{last.project} {last.version}" if last else ""
        self._builds: dict[str, list[WheelBuild]] = {}
        for build in release.builds:
            self._builds.setdefault(build.platform.name, []).append(build)
        self._is_in_workflow = any("$" not in build.job.runner for build in release.builds)
        self.platforms = [name for name in PLATFORMS if name in (*self._builds, *self._released)]

    def findings(self) -> Iterator[Finding]:
        release = self._release
        sources = [self._last] if self._released.keys() & PLATFORMS.keys() else []
        if release.is_traced and self._is_in_workflow:
            sources.append(release.main.job.workflow)
        if sources:
            # A list that lacked a platform by mistake would keep it from being built at all.
            has_linux = self.platforms[0].startswith("linux")
            doubt = "" if has_linux else "no job was seen to build for Linux."
            yield Finding("platforms", self.platforms, ", ".join(sources), doubt)
        if release.is_traced and any("$" in build.job.runner for build in release.builds):
            doubt = f"{release.main.job.workflow} works out platforms as it runs. List them all."
            yield Finding("platforms", None, "", doubt)
        others = {*release.unsupported, *self._released}
        if names := ", ".join(sorted(others - {*PLATFORMS, "any"})):
            doubt = f"the release also has wheels for {names}, which wheelyard cannot build."
            yield Finding("platforms", None, "", doubt)
        if axes := ", ".join(dict.fromkeys(_variant_axes(release.builds))):
            doubt = f"the release has several wheels for each Python, by {axes}. This table is for"
            yield Finding("variants", None, "", f"{doubt} the first. Add the others as variants.")
        yield from self.by_platform(self._pythons)
        yield from self.by_platform(self._oldest_system)

    def was_released_for(self, platform: str) -> bool:
        return platform in self._released

    def spread(self, read: Callable[[WheelBuild], Iterable[Finding]]) -> Iterator[Finding]:
        """Read each platform's build. One that no job was seen to build goes by the main one."""
        builds = self._release.builds
        return self.by_platform(lambda name: read(self._builds.get(name, builds)[0]))

    def by_platform(self, read: Callable[[str], Iterable[Finding]]) -> Iterator[Finding]:
        """Read each platform, and yield the findings as a table with overrides.

        The first platform's value goes in the table, if every platform has some value for that
        key. All other values go in overrides. For linux-x86_64, linux-aarch64 and macos-arm64:

            key    values            result
            A      1, 1, 1           A = 1
            B      1, 1, 2           B = 1, and B = 2 when platform = "macos-*"
            C      1, none, none     C = 1 when platform = "linux-x86_64"
        """
        found: dict[tuple[str, str, str], tuple[Finding, list[str]]] = {}
        covered: dict[str, set[str]] = {}  # The platforms that give a key some value.
        for platform in self.platforms:
            for finding in read(platform):
                identity = finding.key, repr(finding.value), finding.doubt
                found.setdefault(identity, (finding, []))[1].append(platform)
                if not finding.doubt:
                    covered.setdefault(finding.key, set()).add(platform)
        for finding, platforms in found.values():
            # An override can change a key, but not take one away.
            is_for_all = finding.doubt or covered[finding.key] == {*self.platforms}
            if finding.value is None or (self.platforms[0] in platforms and is_for_all):
                yield finding
            else:
                yield self.only_on(platforms, finding)

    def only_on(self, platforms: list[str], finding: Finding) -> Finding:
        """Put a finding in an override, with `linux-*` where every Linux platform is meant."""
        others = {name.partition("-")[0] for name in self.platforms if name not in platforms}
        patterns = []
        for name in platforms:
            system = name.partition("-")[0]
            patterns.append(name if system in others else f"{system}-*")
        return finding.under(platform=dict.fromkeys(patterns))

    def _pythons(self, platform: str) -> Iterator[Finding]:
        """Yield one platform's Pythons: the workflow's and last release's, or those declared."""
        builds = self._builds.get(platform, self._release.builds)
        sources = {python: source for build in builds for python, source in _pythons_of(build)}
        sources = sources or dict(_pythons_of(self._release.main))
        if released := self._released.get(platform):
            sources |= dict.fromkeys(released.pythons, self._last)
        if not sources and self._release.is_traced and not builds[0].cibuildwheel:
            yield Finding("pythons", None, "", "the workflow's Pythons could not be read.")
        sources = sources or _declared_pythons(self._project, builds[0].cibuildwheel)
        allowed = self._project.requires_python
        existing = filter(PLATFORMS[platform].has_python, _ALL_PYTHONS)
        possible = [name for name in existing if admits(allowed, name)]
        wanted = [name for name in possible if name in sources]
        locked = [name for name in wanted if (env_specs.SHIPPED / f"python-{name}.yml").exists()]
        fallback = [name for name in DEFAULT_PYTHONS if name in possible]
        source = sources[locked[0]] if locked else "wheelyard's default"
        if locked or fallback:
            yield Finding("pythons", locked or fallback, source)
        lacking = [name for name in wanted if name not in locked]
        lacking += [name for name in sources if name not in _ALL_PYTHONS]
        if lacking:
            doubt = f"the release also has Python {', '.join(lacking)}; no lock is shipped for it."
            yield Finding("pythons", None, "", doubt)

    def _oldest_system(self, platform: str) -> Iterator[Finding]:
        """Keep the last release's oldest macOS, or say that wheels will need a newer system."""
        released = self._released.get(platform)
        system, _, version = (released.oldest_system if released else "").partition(" ")
        oldest = {"glibc": Settings.glibc, "macOS": Settings.macos}.get(system)
        if oldest and Version(version) < Version(oldest):
            doubt = f"{self._last} runs on {system} {version}. These wheels need {oldest}."
            yield Finding(system.lower(), None, "", doubt)
        elif system == "macOS" and version != oldest:
            yield Finding("macos", version, self._last)


def _pythons_of(build: WheelBuild) -> Iterator[tuple[str, str]]:
    """Yield each Python that a build names, with the file that does so."""
    options = build.cibuildwheel
    # A pattern such as `cp3{10,11}` names Pythons too.
    if options and _PYTHON.search(re.sub(r"cp3?[{\[?]", "cp30-", options.script("build"))):
        for name in filter(options.selects, _ALL_PYTHONS):
            yield name, options.source("build")
        return
    texts = [_python_text(name, value) for name, value in build.matrix.items()]
    for minor, ending in _PYTHON.findall(" ".join([*texts, *build.command.values("--only")])):
        yield f"3.{minor}{ending}", build.job.workflow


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


def _variant_axes(builds: list[WheelBuild]) -> Iterator[str]:
    """Yield the keys of the matrix that make differing wheels for one platform and Python."""
    firsts: dict[object, dict[str, str]] = {}
    for build in builds:
        wheel = build.job.name, build.platform.name, tuple(_pythons_of(build))
        first = firsts.setdefault(wheel, build.matrix)
        yield from (name for name, value in build.matrix.items() if first.get(name, value) != value)
