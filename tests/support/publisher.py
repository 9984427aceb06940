"""Publishes ready-made wheels, so that a test of a destination needs no build."""

import hashlib
import json
import os
import signal
import sys
import tempfile
from pathlib import Path

import uv

from support.project import Project, run
from support.wheels import make_wheel
from wheelyard._config import load, matrix
from wheelyard._core.context import open_context
from wheelyard._publish import storage
from wheelyard._publish.destination import open_destination
from wheelyard._release.build_origin import Origin
from wheelyard._release.wheelhouse import Artifact, TargetBuild, Wheelhouse
from wheelyard._systems import platforms

TAGS = ("cp310-none-any", "cp311-none-any")


def nightly_version(day):
    return f"1.0.dev202601{day:02}000000"


def commit_of(day):
    return f"c{day:039}"


def artifact_of(path, kind="wheel"):
    data = path.read_bytes()
    return Artifact(kind, path.name, hashlib.sha256(data).hexdigest(), len(data))


class Publisher:
    """A `day` is a nightly of January 2026. With none, it is the release 1.0."""

    def __init__(self, project, name):
        self.project = project
        self.name = name

    def targets(self, day):
        config = load.load(self.project.root).during("nightly" if day else "tag")
        return matrix.whole(config, [platforms.named("linux-x86_64")])

    def build(self, day=None, code="", tags=TAGS, clean=True):
        wheelhouse = Wheelhouse(Path(tempfile.mkdtemp(dir=self.project.root.parent)))
        base = nightly_version(day) if day else "1.0"
        builds = []
        for target in self.targets(day):
            version = base + target.settings.version_suffix
            members = {"demo/__init__.py": f"DAY = {day}\nVARIANT = {target.variant!r}\n{code}"}
            name = target.distribution.replace("-", "_")
            if day and clean is not None:
                source = json.dumps({"format": 1, "clean": clean})
                members[f"{name}-{version}.dist-info/wheelyard-source.json"] = source
            metadata = "Requires-Python: >=3.10,<4\n"
            wheels = [
                make_wheel(
                    wheelhouse.folder, members, tag, name, version=version, metadata=metadata
                )
                for tag in tags
            ]
            build = TargetBuild(
                target.platform.name,
                target.variant,
                finished=True,
                run=target.config.run,
                base_version=base,
                version=version,
                origin=Origin(commit_of(day or 0)),
                files=list(map(artifact_of, wheels)),
            )
            builds.append((target, build))
        return wheelhouse, builds

    def using(self, action, day=1, to_upload=False):
        settings = self.targets(day)[0].settings.publish
        with (
            open_context(self.project.root) as context,
            open_destination(context, self.name, settings, to_upload=to_upload) as destination,
        ):
            return action(destination)

    def send(self, wheelhouse, builds, dry_run=False):
        def action(destination):
            destination.publish(wheelhouse, builds, dry_run=dry_run)

        self.using(action, builds[0][1].run == "nightly", to_upload=not dry_run)
        return wheelhouse, builds

    def publish(self, day=None, **options):
        return self.send(*self.build(day, **options))

    def has_nightly(self, day):
        def action(destination):
            targets = self.targets(day)[:1]
            version = nightly_version(day) + targets[0].settings.version_suffix
            return destination.has_nightly(targets, "demo", commit_of(day), lambda: version)

        return self.using(action)

    def serves(self, wheelhouse, builds):
        """Say whether each file comes back as it was sent."""

        def action(destination):
            copy = wheelhouse.folder / "copy"
            for target, build in builds:
                for artifact in build.files:
                    assert destination.download(target, build, artifact, copy)
                    if copy.read_bytes() != wheelhouse.path(artifact).read_bytes():
                        return False
            return True

        return self.using(action)


def install(index_url, folder, name="demo"):
    """Install a project's newest version with pip and with uv. Return each one's module."""
    pip = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "install"]
    commands = [[*pip, "--no-cache-dir"], [uv.find_uv_bin(), "pip", "install", "-n", "--no-config"]]
    modules = []
    for command in commands:
        target = Path(tempfile.mkdtemp(dir=folder))
        options = ["--index-url", index_url, "--target", target, "--python-version", "3.10"]
        options += ["--only-binary", ":all:", "--pre"]
        run(*command, *options, name, env={"PIP_CONFIG_FILE": os.devnull})
        modules.append((target / "demo/__init__.py").read_text())
    return modules


def die_while_publishing(root, name, day):
    """In a process of its own: get half of a nightly's files into a folder, then be killed."""
    upload = storage.Folder.upload
    uploads = []

    def upload_then_die(self, key, file):
        upload(self, key, file)
        uploads.append(key)
        if len(uploads) == 6:
            os.kill(os.getpid(), signal.SIGKILL)

    storage.Folder.upload = upload_then_die
    Publisher(Project(Path(root)), name).publish(int(day))


if __name__ == "__main__":
    die_while_publishing(*sys.argv[1:])
