"""Says why a key is new: which inputs differ from those of the nearest entry."""

import json
from collections.abc import Iterable, Mapping

from wheelyard._util.store import Entry, Inputs, key_of


def explain(inputs: Inputs, entries: Iterable[Entry]) -> str:
    """Compare ``inputs`` with the entry that differs least, and was used last among those."""
    key = key_of(inputs)
    ranked = sorted(
        entries, key=lambda one: (len(_differences(one.inputs, inputs)), -one.last_used)
    )
    if not ranked:
        return f"LLVM {key} is not in the local cache, which holds no source build to compare with."
    if ranked[0].key == key:
        return f"LLVM {key} is in the local cache."
    listed = "".join(f"\n  {line}" for line in _differences(ranked[0].inputs, inputs))
    return f"LLVM {key} is not in the local cache. From the nearest entry, {ranked[0].key}:{listed}"


def _differences(old: Inputs, new: Inputs, path: str = "") -> list[str]:
    lines = []
    for name in sorted({*old, *new}):
        before, after = old.get(name), new.get(name)
        if isinstance(before, Mapping) and isinstance(after, Mapping):
            lines += _differences(before, after, f"{path}{name}.")
        elif before != after:
            lines.append(f"{path}{name}: {_shown(before)} -> {_shown(after)}")
    return lines


def _shown(value: object) -> str:
    return "unset" if value is None else json.dumps(value)
