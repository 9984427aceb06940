"""Puts the sidecar into the wheel, and checks that the wheel has code for each GPU target."""

from collections.abc import Mapping

from wheelyard._config.model import Settings
from wheelyard._gpu import device_code
from wheelyard._passes.kinds import Draft, WheelPass


class AddSidecars(WheelPass):
    def inputs(self, settings: Settings) -> Mapping[str, object]:
        return device_code.inputs(settings)

    def run(self, draft: Draft) -> Draft:
        device_code.complete(draft.tree, draft.sidecar, draft.job.settings)
        return draft


PASS = AddSidecars()
