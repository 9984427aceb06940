"""Rules for macOS alone."""

from collections.abc import Iterator

from wheelyard._audit.audited_wheel import AuditedWheel
from wheelyard._audit.finding import Fault
from wheelyard._systems.macos.macho import MachO, Slice
from wheelyard._systems.macos.tags import FIRST_ON_ARM, MacTag


def _tagged_slices(wheel: AuditedWheel) -> Iterator[tuple[MachO, Slice]]:
    for binary in wheel.native_of(MachO):
        for part in binary.slices:
            if any(part.arch in tag.arches for tag in wheel.platform_tags):
                yield binary, part


def minimum_os(wheel: AuditedWheel) -> Iterator[Fault]:
    """No Mach-O file needs a later macOS than the tag says, or is for iOS."""
    fix = "build it for macOS, with MACOSX_DEPLOYMENT_TARGET at the tag's version."
    for binary, part in _tagged_slices(wheel):
        member = wheel.member(binary)
        tags = [tag for tag in wheel.tags_of(MacTag) if part.arch in tag.arches]
        oldest_tag = min(tags, key=lambda tag: tag.oldest)
        oldest = oldest_tag.oldest
        if part.arch == "arm64":
            oldest = max(oldest, FIRST_ON_ARM)
        if not part.for_macos:
            yield Fault(member, "This is built for an Apple system other than macOS.", fix)
        elif part.minimum > oldest:
            needed = ".".join(map(str, part.minimum))
            cause = f"Its {part.arch} code needs macOS {needed}, and the tag is {oldest_tag.tag}."
            yield Fault(member, cause, fix)


def signature(wheel: AuditedWheel) -> Iterator[Fault]:
    """A signature matches its file's pages, and arm64 code has one. macOS kills the rest."""
    fix = "sign it after every other edit; `wheelyard repair` does."
    for binary, part in _tagged_slices(wheel):
        member = wheel.member(binary)
        if part.signature is None:
            if part.arch == "arm64":
                yield Fault(member, "Its arm64 code has no signature.", fix)
        elif not binary.is_signed_right(part):
            yield Fault(member, f"Its {part.arch} code was changed after it was signed.", fix)
