"""Finds the project's last release on the public index, and takes from it what must come out."""

import email.message
import email.utils
import posixpath
import re
from collections.abc import Iterator, Sequence

from wheelyard._adopt.init.draft import Finding
from wheelyard._adopt.init.matrix import Matrix
from wheelyard._adopt.init.project import Project
from wheelyard._adopt.init.uploads import UploadStep
from wheelyard._compare import last_release, names
from wheelyard._compare.last_release import LastRelease
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError

_SETUP_FILES = ("setup.py", "setup.cfg")
_DECLARED = re.compile(r"""\b(?:url|author|maintainer)(?:_email)?\s*=\s*["']?([^"'\n,]+)""")
# A project may link to anyone, such as LLVM. Only a link with such a label is its own.
_OWN_LINK = re.compile(r"(?i)home|source|repo|code|github|issue|bug|track")


def find(
    context: Context, project: Project, uploads: Sequence[UploadStep]
) -> tuple[LastRelease | None, str]:
    """Return the last release, or why there is none. A private project's name is never sent."""
    pkg_info = project.checkout.text(project.folder / "PKG-INFO")
    if not (pkg_info or any(upload.destination == "pypi" for upload in uploads)):
        return None, "no workflow publishes to PyPI, so that was not asked"
    metadata = email.message_from_string(pkg_info)
    name = metadata.get("Name") or project.name
    if not name:
        return None, "only the build backend knows the project's name"
    own = _urls_and_authors(project, metadata)
    if not own:
        return None, "the project names no URL or author by which to know it on the index"
    try:
        found = last_release.find(context, name)
    except WheelyardError as error:
        return None, f"the index could not be read ({error.cause})"
    if found is None:
        return None, f"the index has no {name}"
    theirs = set(map(_plain, [*found.urls, *found.authors]))
    # The index's authors come cut at commas. One part, such as "Inc.", proves nothing.
    if not any({*map(_plain, text.split(","))} <= theirs for text in own):
        return None, f"{name} on the index has other URLs and authors, so it is not this project"
    return found, ""


def _urls_and_authors(project: Project, metadata: email.message.Message) -> set[str]:
    """Return the URLs and authors in the project's metadata. Its README may link to anyone."""
    links = list(project.value("project", "urls", default={}).items())
    links += [str(line).partition(",")[::2] for line in metadata.get_all("Project-URL", [])]
    found = [url for label, url in links if _OWN_LINK.search(label)]
    for key in ("authors", "maintainers"):
        people = project.value("project", key, default=[])
        found += [text for person in people if isinstance(person, dict) for text in person.values()]
    setup = "\n".join(project.checkout.code(project.folder / name) for name in _SETUP_FILES)
    found += _DECLARED.findall(setup)
    found += [metadata.get(field, "") for field in ("Home-page", "Author", "Maintainer")]
    addresses = [metadata.get(f"{role}-email", "") for role in ("Author", "Maintainer")]
    for name, address in email.utils.getaddresses([*filter(None, addresses)]):
        found += [name, address]
    return set(map(_plain, found)) - {""}


def _plain(text: object) -> str:
    return re.sub(r"^https?://(www\.)?|(\.git)?/?$", "", str(text).strip().lower())


def findings(project: Project, last: LastRelease, matrix: Matrix) -> Iterator[Finding]:
    """Yield the import, the sdist and the binaries. The matrix takes platforms and Pythons."""
    source = f"{last.project} {last.version}"
    yield Finding("compare.project", last.project, "its URLs or authors match")
    packages = {name for facts in last.platforms.values() for name in facts.packages}
    # To import a namespace package would prove nothing.
    regular_packages = {file.parent.name for file in project.find("__init__.py")}
    if len(packages) == 1 and packages <= regular_packages:
        yield Finding("import", packages.pop(), source)
    if last.has_sdist:
        # An sdist need not hold what it takes to make it again, such as its MANIFEST.in.
        is_sdist = project.checkout.text(project.folder / "PKG-INFO")
        doubt = f"{source} has an sdist, and this folder is one. Make the next from the repository."
        yield Finding("publish.sdist", True, source, doubt if is_sdist else "")
    build_files = "\n".join(
        [*project.recipes.values(), project.checkout.text(project.pyproject_file)]
    )
    is_abi3 = any(facts.is_abi3 for facts in last.platforms.values())
    if is_abi3 and not re.search(r"(?i)py.api|limited.api|abi3", build_files):
        doubt = f"{source} has abi3 wheels, but no build file asks the backend for them."
        yield Finding("build.config-settings", None, "", doubt)

    def required(platform: str) -> Iterator[Finding]:
        facts = last.platforms.get(platform)
        binaries = [path for path in facts.binaries if ".dSYM/" not in path] if facts else []
        stems = {path: names.stem(posixpath.basename(path)) for path in binaries}
        # The checkout may be older than the release, or have renamed a binary since.
        named = [path for path in binaries if stems[path].removeprefix("lib") in build_files]
        if named:
            yield Finding("audit.require", list(dict.fromkeys(map(_pattern, named))), source)
        if others := ", ".join(stems[path] for path in binaries if path not in named):
            doubt = f"{source} also has {others}, which no build file names."
            yield Finding("audit.require", None, "", doubt)

    yield from matrix.by_platform(required)


def _pattern(binary: str) -> str:
    """Return a pattern that matches a binary also with another version or Python tag.

    mycc/_core.cpython-312-x86_64-linux-gnu.so    mycc/_core*.so*
    mycc-1.2.data/scripts/mycc-opt                *scripts/mycc-opt
    mycc/lib/clang/21/libomp.so                   mycc/lib/clang/*/libomp.so
    """
    folder, name = posixpath.split(re.sub(r"^[^/]+\.data/(p\w+lib/)?", "*", binary))
    folder = re.sub(r"\d+(\.\d+)+|(?<=/)\d+(?=/|$)", "*", folder)
    stem = names.stem(name)
    # Without its suffix, the pattern would also match a Python file that is named alike.
    suffix = "".join(re.findall(r"\.(?:so|dylib|dll|pyd|exe)\b", name)[:1])
    is_plain = name == stem + suffix and not name.endswith(".pyd")
    return posixpath.join(folder, name if is_plain else f"{stem}*{suffix}*")
