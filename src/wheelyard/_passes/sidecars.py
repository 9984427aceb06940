"""Puts the sidecar into the wheel, and checks that the wheel has code for each GPU target."""

import shutil
from collections.abc import Mapping

from wheelyard._config.model import Settings
from wheelyard._core.errors import WheelyardError
from wheelyard._gpu import fatbin
from wheelyard._passes.kinds import Draft, WheelPass


class AddSidecars(WheelPass):
    def inputs(self, settings: Settings) -> Mapping[str, object]:
        cuda = settings.cuda
        return {"cuda": cuda and [cuda.destination, list(cuda.targets)]}

    def run(self, draft: Draft) -> Draft:
        cuda = draft.job.settings.cuda
        if cuda is None:
            return draft
        tree = draft.tree
        if draft.sidecar and cuda.destination:
            (tree.folder / cuda.destination).mkdir(parents=True, exist_ok=True)
            shutil.copy(draft.sidecar, tree.folder / cuda.destination)
        if lacking := fatbin.shortfall(tree.binaries(), cuda.targets):
            raise WheelyardError(f"{tree.file_name} {lacking}", fatbin.FIX)
        return draft


PASS = AddSidecars()
