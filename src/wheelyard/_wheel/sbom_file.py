"""Where wheelyard's SBOM lies in a wheel, and the properties that later steps read from it."""

import json
import re

PATH = "sboms/wheelyard.cdx.json"  # Below `.dist-info`.
SIZE_PROPERTY = "wheelyard:bytes:"  # The name of one of LLVM's components follows.
SDK_PROPERTY = "wheelyard:sdk"


def component_sizes(sbom: bytes) -> dict[str, int]:
    """Return the bytes of each of LLVM's components, as a relink or a second link measured them."""
    sizes = {}
    for name, value in _properties(sbom).items():
        if name.startswith(SIZE_PROPERTY) and re.fullmatch(r"[0-9]{1,18}", value):
            sizes[name.removeprefix(SIZE_PROPERTY)] = int(value)
    return sizes


def sdk_verdict(sbom: bytes) -> bool | None:
    """Return whether the wheel was repaired as an SDK, or ``None`` if that was not recorded."""
    value = _properties(sbom).get(SDK_PROPERTY)
    return None if value is None else value == "true"


def _properties(sbom: bytes) -> dict[str, str]:
    """Return the properties of all components. A damaged SBOM has none."""
    found = {}
    try:
        for component in json.loads(sbom)["components"]:
            for recorded in component.get("properties", ()):
                found[str(recorded["name"])] = str(recorded["value"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
    return found
