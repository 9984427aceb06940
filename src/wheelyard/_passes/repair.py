"""Makes the wheel self-contained, and safe beside other copies of LLVM."""

import dataclasses
from collections.abc import Mapping

from wheelyard._config import changes
from wheelyard._config.model import Settings
from wheelyard._passes.kinds import Draft, WheelPass


class Repair(WheelPass):
    def inputs(self, settings: Settings) -> Mapping[str, object]:
        return {
            "repair": changes.from_defaults(settings.repair, ignoring=["timeout"]),
            "shrink": changes.from_defaults(settings.shrink),
            "cuda": settings.cuda and settings.cuda.runtime,
            # Repair audits its own result.
            "waivers": [[waiver.rule, waiver.member] for waiver in settings.audit.waive],
        }

    def run(self, draft: Draft) -> Draft:
        from wheelyard._repair import systems

        debug = systems.repair(draft.job, draft.tree, draft.request)
        return dataclasses.replace(draft, debug=debug)


PASS = Repair()
