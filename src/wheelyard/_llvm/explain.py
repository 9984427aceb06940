"""Says why a cache key is new: which inputs differ from those of the nearest entry."""

import json
from collections.abc import Iterable, Mapping

from wheelyard._core.store import Entry, Inputs, key_of


def explain(inputs: Inputs, entries: Iterable[Entry]) -> str:
    """Compare ``inputs`` with the entry that differs least, and was used last among those."""
    key = key_of(inputs)

    def distance(entry: Entry) -> tuple[int, float]:
        return len(_differences(entry.inputs, inputs)), -entry.last_used

    nearest = min(entries, key=distance, default=None)
    if nearest is None:
        return f"LLVM {key} is not in the local cache, which holds no source build to compare with."
    if nearest.key == key:
        return f"LLVM {key} is in the local cache."
    listed = "".join(f"\n  {line}" for line in _differences(nearest.inputs, inputs))
    return f"LLVM {key} is not in the local cache. From the nearest entry, {nearest.key}:{listed}"


def _differences(old: Inputs, new: Inputs, path: str = "") -> list[str]:
    lines = []
    for name in sorted({*old, *new}):
        before = old.get(name)
        after = new.get(name)
        if isinstance(before, Mapping) and isinstance(after, Mapping):
            lines += _differences(before, after, f"{path}{name}.")
        elif name == "components" and before and after and before != after:  # They are many.
            added = [f"+{item}" for item in after if item not in before]
            removed = [f"-{item}" for item in before if item not in after]
            lines.append(f"{name}: {' '.join([*added, *removed])}")
        elif before != after:
            lines.append(f"{path}{name}: {_shown(before)} -> {_shown(after)}")
    return lines


def _shown(value: object) -> str:
    return "unset" if value is None else json.dumps(value)
