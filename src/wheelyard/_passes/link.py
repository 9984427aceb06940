"""Repeats the build's recorded links, with only the parts of a static LLVM that the wheel uses."""

import dataclasses
from collections.abc import Mapping

from wheelyard._config import changes
from wheelyard._config.model import Settings
from wheelyard._passes.kinds import Draft, WheelPass


class LinkPass(WheelPass):
    def inputs(self, settings: Settings) -> Mapping[str, object]:
        return {
            "shrink": changes.from_defaults(settings.shrink),
            # These say which names have to stay.
            "repair": [settings.repair.keep, settings.repair.sdk],
        }

    def run(self, draft: Draft) -> Draft:
        system = draft.job.system
        if not (draft.links and system and system.linker):
            return draft
        request = system.linker.replay(draft.job, draft.tree, draft.request, draft.links)
        return dataclasses.replace(draft, request=request)


PASS = LinkPass()
