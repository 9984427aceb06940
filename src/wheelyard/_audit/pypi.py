"""Rules for the names and the metadata that PyPI refuses, although installers take them."""

import email.message
import re
from collections.abc import Iterator

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault

_ARCHES = "x86_64|i686|aarch64|armv7l|ppc64le|s390x|riscv64"
_ACCEPTED_TAGS = re.compile(
    rf"any|win32|win_(amd64|arm64|ia64)|linux_armv[67]l|musllinux_\d+_\d+_({_ARCHES})"
    rf"|manylinux(_\d+_\d+|2014)_({_ARCHES}|ppc64)|manylinux(1|2010)_(x86_64|i686)"
    r"|macosx_(10_\d+|(1[1-5]|26)_0)_(x86_64|arm64|universal2?|intel|i386|ppc(64)?|fat(3|32|64)?)"
    r"|(ios|android|pyemscripten)_\w+"
)
_METADATA_VERSIONS = ("1.0", "1.1", "1.2", "2.1", "2.2", "2.3", "2.4", "2.5")
_LONGEST_SUMMARY = 512
_LONGEST_URL_LABEL = 32


def platform_tag(wheel: AuditedWheel) -> Iterator[Fault]:
    """PyPI accepts each platform tag. It refuses the bare `linux` of an unrepaired wheel."""
    for platform in sorted({tag.platform for tag in wheel.tree.tags}):
        if _ACCEPTED_TAGS.fullmatch(platform):
            continue
        if not wheel.binaries:
            fix = "it has no native code, so tag it with `wheel tags --platform-tag any`."
        elif wheel.native:
            fix = "run `wheelyard repair`, which finds the right tag."
        else:
            fix = "set the right tag with `wheel tags --platform-tag`, or publish it elsewhere."
        yield Fault("", f"PyPI refuses the platform tag {platform}.", fix, only_pypi=True)


def local_version(wheel: AuditedWheel) -> Iterator[Fault]:
    """The version has no local part, such as `+cu130`, which PyPI refuses."""
    if "+" in wheel.tree.version:
        cause = f"PyPI refuses the local version {wheel.tree.version}."
        fix = "build it from a tag, publish it elsewhere, or tell variants apart by `name`."
        yield Fault("", cause, fix, only_pypi=True)


def pypi_metadata(wheel: AuditedWheel) -> Iterator[Fault]:
    """METADATA has nothing that PyPI refuses.

    That is a direct URL, an unknown classifier, two kinds of licence field, too long a summary or
    URL label, or an unknown format.
    """
    member = wheel.info_member("METADATA")
    for refused, fix in _refused_fields(wheel.tree.metadata()):
        yield Fault(member, f"PyPI refuses {refused}.", fix, only_pypi=True)


def _refused_fields(metadata: email.message.Message) -> Iterator[tuple[str, str]]:
    import trove_classifiers

    def values(field: str) -> list[str]:
        return [str(value).strip() for value in metadata.get_all(field, [])]

    for field in ("Requires-Dist", "Provides-Dist", "Obsoletes-Dist"):
        for requirement in values(field):
            if "@" in requirement.partition(";")[0]:
                yield f"a direct URL in {field}: {requirement}", "depend on a released version."
    for classifier in sorted(set(values("Classifier")) - trove_classifiers.classifiers):
        refused = f"the classifier {classifier}, which is private, unknown or deprecated"
        yield refused, "remove it from the project's classifiers."
    if values("License") and values("License-Expression"):
        yield "License beside License-Expression", "keep only the SPDX expression."
    if any(len(summary) > _LONGEST_SUMMARY for summary in values("Summary")):
        yield f"a summary of over {_LONGEST_SUMMARY} characters", "shorten the description."
    for entry in values("Project-URL"):
        label = entry.partition(",")[0].strip()
        if len(label) > _LONGEST_URL_LABEL:
            yield f"the URL label {label}, of over {_LONGEST_URL_LABEL} characters", "shorten it."
    if "".join(values("Metadata-Version")) not in _METADATA_VERSIONS:
        yield f"Metadata-Version {metadata['Metadata-Version']}", "update the build backend."


def licence_file(wheel: AuditedWheel) -> Iterator[Fault]:
    """Each declared License-File is in the `.dist-info` folder."""
    metadata = wheel.tree.metadata()
    # Before that format, PyPI does not look, and each backend has its own place for the files.
    is_checked = str(metadata["Metadata-Version"]) >= "2.4"
    for value in metadata.get_all("License-File", []):
        name = str(value).strip()
        member = f"{wheel.info_member('licenses')}/{name}"
        file_name = name.rpartition("/")[2]
        is_elsewhere = any(other.endswith(f"/{file_name}") for other in wheel.members)
        if member in wheel.members or (is_elsewhere and not is_checked):
            continue
        cause = f"METADATA declares the licence file {name}, and the wheel lacks it."
        fix = "add the file to the project, or correct license-files."
        yield Fault(member, cause, fix, only_pypi=is_elsewhere)
