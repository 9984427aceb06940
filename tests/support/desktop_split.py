"""Splits wheels for Windows and macOS in this process."""

import tempfile
from pathlib import Path

from support.wheels import make_wheel
from wheelyard._cli import cli
from wheelyard._publish.relabel import relabel
from wheelyard._wheel import archive, split_record
from wheelyard._wheel.unpacked import UnpackedWheel

INIT, DLL, DYLIB = "demo/__init__.py", "demo/core.dll", "demo/libcore.dylib"
WINDOWS, MAC = "win_amd64", "macosx_11_0_arm64"
LARGE = "const char ballast[1100000] = {1};\n"
CORE = "API int answer(void) { return 42 + ballast[1]; } API int table[2] = {7, 8};\n"
LOADS = 'import ctypes\ncore = ctypes.CDLL(__path__[0] + "/core.dll")\n'
COPIES = 'import shutil\ndef deploy(to): shutil.copy(__path__[0] + "/{}", to)\n'
USES = "int answer(void); int main(void) { return answer(); }"


class Bench:
    """Runs wheelyard in this process."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys
        self.site = folder / "site"

    def wheels(self, platform, *members, pythons=("cp311", "cp312")):
        """Each Python's wheel has its own members, or else the last that are given."""
        each = [*members, members[-1]]
        tags = [f"{python}-{python}-{platform}" for python in pythons]
        return [make_wheel(self.folder, {INIT: "", **m}, t) for m, t in zip(each, tags)]  # noqa: B905

    def call(self, *arguments):
        status = cli.run(list(map(str, arguments)))
        printed = self._capsys.readouterr()
        assert status == 0, printed.err
        return " ".join((printed.out + printed.err).split())

    def split(self, wheels):
        self.out = Path(tempfile.mkdtemp(dir=self.folder))
        return self.call("split", *wheels, "-w", self.out)

    def moved(self, wheel):
        record = split_record.of_wheel(self.out / wheel.name)
        return set(record.moved if record else ())

    def install(self, wheel, companion=None):
        """Lay a wheel and its companions out. With ``companion``, `promote` has renamed those."""
        wheel = self.out / wheel.name
        for file in (wheel, *split_record.companions_beside(wheel)):
            if companion:
                tree = UnpackedWheel.unpack(file, self.folder / "trees" / file.name)
                relabel(tree, None if file == wheel else companion, "1.0", (), companion)
                file = tree.pack(tree.folder.parent / "renamed", None)
            archive.unpack(file, self.site)
        return self.site


def core_dylib(mac, more="", *flags, **options):
    return mac.library("libcore.dylib", LARGE + CORE.replace("API", "") + more, *flags, **options)
