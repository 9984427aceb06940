"""The files of one GitHub release, and their checksums. Another publisher may be at work too."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from packaging.utils import canonicalize_name

from wheelyard._core import console, files
from wheelyard._core.context import Context
from wheelyard._core.errors import WheelyardError, bullets
from wheelyard._remote.github import Json, Repository

CHECKSUMS = "SHA256SUMS"
CAPACITY = 1000 - 2  # GitHub's limit, less the checksums and one spare name.
_SPARE = "0incoming"  # New checksums arrive under a name with this in it.
# A nightly has one such asset for each static index that links to its files.
INDEX_MARK = ".listed-by-"
_NIGHTLY_FILE = re.compile(r"(?P<project>.+)-\d[^-]*\.dev\d{14}")


class Assets:
    """Uploads and deletes a release's assets. ``by_name`` holds them as they were last seen."""

    def __init__(self, context: Context, repository: Repository, release: Json) -> None:
        self._context = context
        self._repository = repository
        self._release = release
        self.by_name = repository.assets(release)

    def refuse_to_replace(self, wanted: Mapping[str, str]) -> None:
        """Fail if one of these names is there with another hash.

        An index or a lock file may already record the old hash. A draft's assets stay too, since
        another publisher may be about to finish that draft.
        """
        taken = [name for name in wanted if self.has(name) and self._sha256(name) != wanted[name]]
        if taken:
            fix = "raise the version, or for a nightly make a new commit."
            if self._release["draft"]:
                fix = "if no other run is publishing it, delete the draft release on GitHub."
            raise WheelyardError(
                f"The release {self._release['tag_name']} already has these files, with other"
                f" contents:{bullets(taken)}",
                fix,
            )

    def has(self, name: str) -> bool:
        """Say whether a file is there whole. A failed upload can leave an empty asset."""
        return name in self.by_name and self.by_name[name]["state"] == "uploaded"

    def put(self, file: Path, sha256: str) -> None:
        """Upload a file unless it is there. Only the checksums are ever replaced."""
        name = file.name
        if name != CHECKSUMS:
            self.refuse_to_replace({name: sha256})
        if not self.has(name):
            self._delete(name)  # What a failed upload left.
            asset = self._repository.upload(self._release, file, name)
        elif name == CHECKSUMS and self._sha256(name) != sha256:
            asset = self._replace(file)
        else:
            return
        self.by_name[name] = asset
        if asset["name"] != name:
            raise WheelyardError(
                f"GitHub renamed {name} to {asset['name']}.", "use a plainer name."
            )
        if self._sha256(name) != sha256:
            raise WheelyardError(f"{name} arrived with another hash.", "publish again.")
        console.detail(f"uploaded {name} to {self._release['tag_name']}")

    def settle(self, unwanted: Iterable[str] = ()) -> None:
        """Write the checksums, then delete the ``unwanted`` assets and a killed run's spares."""
        leaving = set(unwanted)
        summed = None
        # If another publisher added a file meanwhile, its checksums may just have been replaced.
        while (wanted := self._checksums(leaving)) != summed:
            summed = wanted
            with self._context.scratch() as scratch:
                (scratch / CHECKSUMS).write_text(wanted, "utf-8", newline="\n")
                self.put(scratch / CHECKSUMS, files.sha256(scratch / CHECKSUMS))
            self.by_name = self._repository.assets(self._release)
        for name in sorted(self.by_name):
            if name in leaving or is_spare(name):
                self._delete(name)
                console.detail(f"removed {name} from {self._release['tag_name']}")

    def _replace(self, file: Path) -> Json:
        """Upload under a spare name and rename, so that a failed upload leaves the old asset."""
        spare_name = f"{_SPARE}-{file.name}"
        self._delete(spare_name)
        spare = self._repository.upload(self._release, file, spare_name)
        self._delete(file.name)
        path = f"releases/assets/{spare['id']}"
        renamed: Json = self._repository.call("PATCH", path, name=file.name)
        return renamed

    def _checksums(self, leaving: set[str]) -> str:
        lines = []
        for name in sorted(self.by_name):
            is_auxiliary = name == CHECKSUMS or is_spare(name) or is_for_an_index(name)
            if self.has(name) and not is_auxiliary and name not in leaving:
                lines.append(f"{self._sha256(name)}  {name}\n")
        return "".join(lines)

    def _sha256(self, name: str) -> str:
        return self._repository.sha256(self._context, self.by_name[name])

    def _delete(self, name: str) -> None:
        if name in self.by_name:
            self._repository.delete(self.by_name.pop(name))


def listed_hashes(
    context: Context, repository: Repository, assets: Mapping[str, Json]
) -> dict[str, str]:
    """Return what the release's checksums say, by file name."""
    if CHECKSUMS not in assets:
        return {}
    with context.scratch() as scratch:
        repository.download(assets[CHECKSUMS], scratch / CHECKSUMS)
        lines = (scratch / CHECKSUMS).read_text("utf-8", "replace").splitlines()
    hashes = {}
    for line in lines:
        sha256, _, name = line.partition("  ")
        hashes[name] = sha256
    return hashes


def is_spare(name: str) -> bool:
    return _SPARE in name


def is_for_an_index(name: str) -> bool:
    """Say whether an asset is one that only a static index adds."""
    return name.endswith(".whl.metadata") or INDEX_MARK in name


def project_of_nightly(name: str) -> str | None:
    """Return the project of a nightly's wheel, sdist or tool archive. Other assets have none."""
    found = _NIGHTLY_FILE.match(name)
    return canonicalize_name(found["project"]) if found else None
