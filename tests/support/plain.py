"""Raw wheels from this machine's own gcc, repaired in this process. Nothing is downloaded."""

import shutil
import subprocess

from support.wheels import make_wheel
from wheelyard._config.tables.repair import Repair
from wheelyard._passes.standalone import repair as standalone
from wheelyard._repair.request import AuditwheelOptions
from wheelyard._wheel import archive


class PlainBuilder:
    """What is built below `w/` goes into the wheel. `out/` is gone when the result runs."""

    def __init__(self, folder, context):
        self.folder = folder
        self.context = context
        self.results = folder / "results"
        self.site = folder / "site"
        folder.mkdir()

    def program(self, name, source, *flags, language="c"):
        output = self.folder / name
        output.parent.mkdir(parents=True, exist_ok=True)
        command = ["gcc", "-fPIC", "-pipe", f"-x{language}", "-", "-xnone", "-Wl,--no-as-needed"]
        command += [*flags, "-o", output]
        subprocess.run(command, input=source.encode(), cwd=self.folder, check=True)
        return output

    def library(self, name, source, *flags, language="c"):
        soname = f"-Wl,-soname,{name.rpartition('/')[2]}"
        return self.program(name, source, "-shared", soname, *flags, language=language)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def copy(self, file, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, self.folder / name)
        return self.folder / name

    def pack(self, name="demo", metadata="", tag="py3-none-linux_x86_64"):
        tree = self.folder / "w"
        files = {str(path.relative_to(tree)): path for path in tree.rglob("*") if path.is_file()}
        members = {member: path.read_bytes() for member, path in files.items()}
        modes = {member: path.stat().st_mode for member, path in files.items()}
        self.raw = make_wheel(self.folder, members, tag, name, modes=modes, metadata=metadata)
        return self.raw

    def repair(self, name="demo", metadata="", auditwheel=None, **settings):
        (repaired,) = self.repair_wheels(
            [self.pack(name, metadata)],
            settings=Repair(**settings),
            auditwheel=AuditwheelOptions(**(auditwheel or {})),
        )
        self.install(repaired.output)
        return repaired

    def repair_wheels(self, wheels, **options):
        options = standalone.RepairOptions(**{"folder": self.results, **options})
        return list(standalone.repair_each(self.context, wheels, options))

    def install(self, wheel):
        shutil.rmtree(self.site, ignore_errors=True)
        archive.unpack(wheel, self.site)

    def run(self, member):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        return subprocess.check_output([self.site / member], text=True, env={})


def tags_of(wheel):
    """Return a wheel's platform tags, without the architecture."""
    return {tag.removesuffix("_x86_64") for tag in wheel.stem.rpartition("-")[2].split(".")}
