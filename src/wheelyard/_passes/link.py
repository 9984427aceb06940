"""Repeats the build's recorded links, with only the parts of a static LLVM that the wheel uses."""

import dataclasses
from collections.abc import Mapping

from wheelyard._config import changes
from wheelyard._config.model import Settings
from wheelyard._passes.kinds import Draft, WheelPass


class Link(WheelPass):
    def inputs(self, settings: Settings) -> Mapping[str, object]:
        return {
            "shrink": changes.from_defaults(settings.shrink),
            # These say which names have to stay.
            "repair": [settings.repair.keep, settings.repair.sdk],
        }

    def run(self, draft: Draft) -> Draft:
        from wheelyard._shrink import link_again

        request = draft.request
        if not (draft.links and request.llvm):
            return draft
        components = link_again.run(draft.job, draft.tree, request.llvm, draft.links)
        request = dataclasses.replace(request, linked_components=components)
        return dataclasses.replace(draft, request=request)


PASS = Link()
