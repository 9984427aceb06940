"""Recognises a smoke test that passed under the first release, whose keys had another form.

A wheel for another system cannot be tested again on the machine that publishes it.
"""

from wheelyard._config.matrix import Target
from wheelyard._config.model import Settings
from wheelyard._util import files
from wheelyard._util.store import Inputs, key_of
from wheelyard._wheel.wheelhouse import Artifact

# That release put a digest of all its code into each key, and all fields of these two tables.
_CODE = "7f1cbe56d01ee7cabe4e4611ccac6907dc18ffe4b42f4477672ac341f367d6b5"
_REPAIR_FIELDS = ("keep", "exclude", "provided_by", "lazy", "sdk", "timeout")
_SMOKE_FIELDS = ("run", "files", "requires", "env", "timeout", "skip_scripts", "second_llvm")


def smoke_key(target: Target, artifact: Artifact) -> str:
    """Return the key that the first release would give this file's smoke test today."""
    pythons = artifact.pythons or [""]
    inputs = {python: _inputs(target, target.settings_for(python)) for python in pythons}
    return key_of({"file": artifact.sha256, "code": _CODE, "gate": inputs})


def _inputs(target: Target, settings: Settings) -> Inputs:
    project = target.config.project
    hashes = {}
    for name in settings.smoke.files:
        for path in [project / name, *(project / name).rglob("*")]:
            relative = path.relative_to(project)
            if path.is_file() and "__pycache__" not in relative.parts:
                hashes[relative.as_posix()] = files.text_sha256(path)
    return {
        "import": settings.import_,
        "glibc": settings.glibc,
        "archive": settings.archive and settings.archive.run,
        "repair": {name: getattr(settings.repair, name) for name in _REPAIR_FIELDS},
        "settings": {name: getattr(settings.smoke, name) for name in _SMOKE_FIELDS},
        "files": hashes,
    }
