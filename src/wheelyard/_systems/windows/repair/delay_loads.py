"""Decides about a DLL that is delay-loaded where no package can load it first.

Windows looks for such a DLL beside ``python.exe``, and not beside the module. An import is looked
for beside the module, so the DLL is found if its user imports it too.
"""

import re
from typing import cast

from wheelyard._core.errors import WheelyardError
from wheelyard._facts.closure import Closure, Link
from wheelyard._facts.known_libraries import is_libpython
from wheelyard._systems.windows import pe_editor
from wheelyard._systems.windows.pe import Pe
from wheelyard._systems.windows.repair.naming import reached
from wheelyard._systems.windows.repair.survey import DllSurvey
from wheelyard._systems.windows.tags import is_part_of_windows

_STEERS_THE_SEARCH = re.compile(r"GetModuleFileName|SetDllDirectory|AddDllDirectory")


def must_import(survey: DllSurvey, link: Link, closure: Closure) -> bool:
    """Say whether a delay load is to become an import. Refuse a bundled DLL that cannot be one."""
    library = cast(Pe, link.library)
    obstacle = _obstacle(survey, link, closure)
    if library in survey.own:  # The wheel may have a way of its own, and a reason to wait.
        imports = (name for user in (link.binary, closure.start) for name in user.imports)
        has_hook = any(map(_STEERS_THE_SEARCH.match, imports))
        has_own_way = has_hook or survey.may_be_opened(library) or survey.names_folder_of(library)
        return closure.start.is_module and not (obstacle or has_own_way)
    if obstacle:
        raise WheelyardError(
            f"{link.binary.path.name} delay-loads {link.name}, which Windows finds only if it is"
            f" loaded first. {closure.start.path.name} is in no package, and {obstacle}.",
            "move it into a package with an __init__.py.",
        )
    return True


def _obstacle(survey: DllSurvey, link: Link, closure: Closure) -> str:
    """Say why an import cannot be added, or could stop a module from loading that loads now."""
    user = cast(Pe, link.binary)
    if survey.is_sealed(user) or not pe_editor.can_grow(survey.layout(user)):
        return f"{user.path.name} cannot be edited, for its signature or for data after its end"
    loaded = reached(cast(Pe, link.library), closure.links)
    if user in loaded or closure.start in loaded:
        return f"{link.name} needs what loads it"
    for need in closure.outside:
        is_everywhere = is_part_of_windows(need.name, user.arches[0]) or is_libpython(need.name)
        if need.binary in loaded and need.name in need.binary.needed and not is_everywhere:
            return f"an import would fail wherever {need.name} is missing"
    return ""
