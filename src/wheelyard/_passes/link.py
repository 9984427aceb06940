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
        if not draft.links:
            return draft
        from wheelyard._repair import repeat_links  # A cached run has no use for it.

        # A config serves many targets, so there a setting that one cannot honour is only a warning.
        is_typed = draft.request.tag is None
        request = repeat_links.run(
            draft.job, draft.tree, draft.request, draft.links / "links", insists=is_typed
        )
        return dataclasses.replace(draft, request=request)


PASS = LinkPass()
