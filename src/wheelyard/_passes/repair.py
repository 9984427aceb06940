"""Makes the wheel self-contained, and safe beside other copies of LLVM."""

import dataclasses
from collections.abc import Mapping

from wheelyard._config import changes
from wheelyard._config.model import Settings
from wheelyard._gpu.runtimes import Runtimes
from wheelyard._passes.kinds import Draft, WheelPass


class RepairPass(WheelPass):
    def inputs(self, settings: Settings) -> Mapping[str, object]:
        return {
            "repair": changes.from_defaults(settings.repair, ignoring=["timeout"]),
            "shrink": changes.from_defaults(settings.shrink),
            "gpu": Runtimes.of(settings).key,
            # Repair audits its own result.
            "waivers": [[waiver.rule, waiver.member] for waiver in settings.audit.waive],
        }

    def run(self, draft: Draft) -> Draft:
        job, tree = draft.job, draft.tree
        is_pure = all(tag.platform == "any" for tag in tree.tags) and not tree.binaries()
        if is_pure or job.system is None:
            return draft
        request = dataclasses.replace(draft.request, gpu=Runtimes.of(job.settings))
        debug = job.system.editor.repair(job, tree, request)
        return dataclasses.replace(draft, debug=debug)


PASS = RepairPass()
