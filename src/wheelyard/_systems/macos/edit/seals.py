"""Says why a binary has to stay as it is."""

from wheelyard._binary.malformed import mapped
from wheelyard._systems.macos import code_signature
from wheelyard._systems.macos.edit import writing
from wheelyard._systems.macos.macho import MachO


def seal_of(binary: MachO) -> str:
    """Say what an edit would spoil in the file itself. The text is empty if nothing would."""
    if writing.would_lose_payload(binary):
        return "the data after its Mach-O part would be lost"
    with mapped(binary.path) as data:
        signatures = [part.signature for part in binary.slices if part.signature]
        is_entitled = any(code_signature.has_entitlements(data, at) for at in signatures)
    if binary.is_program and is_entitled:
        return "a new signature would lack its entitlements"
    return ""


def is_developers(binary: MachO) -> bool:
    """Say whether it has a developer's signature that holds, which an ad hoc one cannot replace."""
    with mapped(binary.path) as data:
        return any(
            code_signature.has_signer(data, part.signature) and binary.is_signed_right(part)
            for part in binary.slices
            if part.signature
        )
