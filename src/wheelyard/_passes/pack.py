"""Writes the wheel's file, and packs harder if that brings it under the size limit."""

import dataclasses
from collections.abc import Mapping

from wheelyard._config.model import Settings
from wheelyard._passes.kinds import Draft, WheelPass


class Pack(WheelPass):
    def inputs(self, settings: Settings) -> Mapping[str, object]:
        return {"budget": settings.max_size}

    def run(self, draft: Draft) -> Draft:
        packed = draft.tree.pack(draft.job.scratch / "packed", draft.budget, draft.level)
        return dataclasses.replace(draft, packed=packed)


PASS = Pack()
