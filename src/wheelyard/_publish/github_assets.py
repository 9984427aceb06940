"""The files of one GitHub release, and their checksums. Another publisher may be at work too."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from wheelyard._util import console, files
from wheelyard._util.context import Context
from wheelyard._util.errors import WheelyardError
from wheelyard._util.github import Json, Repository

CHECKSUMS = "SHA256SUMS"
CAPACITY = 1000 - 2  # GitHub's limit, less the checksums and one spare name.
_SPARE = "0incoming"  # In a wheel's name this is a build tag, so installers take it meanwhile.


class Assets:
    """``by_name`` is the release as it was last seen."""

    def __init__(self, context: Context, repository: Repository, release: Json) -> None:
        self._context = context
        self._repository = repository
        self._release = release
        self.by_name = repository.assets(release)

    def put(self, file: Path, sha256: str) -> None:
        """Upload a file unless it is there. One of the same name goes only after it has arrived."""
        name = file.name
        if name in self.by_name and self.by_name[name]["state"] != "uploaded":
            self._delete(name)
        if name in self.by_name and self._sha256(name) == sha256:
            return
        if name in self.by_name:
            self._delete(_spare_name(name))
            spare = self._repository.upload(self._release, file, _spare_name(name))
            self._delete(name)
            asset = self._repository.call("PATCH", f"releases/assets/{spare['id']}", name=name)
        else:
            asset = self._repository.upload(self._release, file, name)
        self.by_name[name] = asset
        if asset["name"] != name:
            raise WheelyardError(
                f"GitHub renamed {name} to {asset['name']}.", "use a plainer name."
            )
        if self._sha256(name) != sha256:
            raise WheelyardError(f"{name} arrived with another hash.", "publish again.")
        console.detail(f"uploaded {name} to {self._release['tag_name']}")

    def settle(self, unwanted: Iterable[str] = ()) -> None:
        """Write the checksums of what stays, then remove the rest and what a killed run left."""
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

    def _checksums(self, leaving: set[str]) -> str:
        lines = []
        for name, asset in sorted(self.by_name.items()):
            is_auxiliary = name == CHECKSUMS or is_spare(name) or name.endswith(".whl.metadata")
            if asset["state"] == "uploaded" and not is_auxiliary and name not in leaving:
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


def _spare_name(name: str) -> str:
    if not name.endswith(".whl"):
        return f"{_SPARE}-{name}"
    parts = name.split("-")
    name_and_version = parts[:2]
    tags = parts[-3:]
    return "-".join([*name_and_version, _SPARE, *tags])
