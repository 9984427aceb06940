"""Repairs macOS wheels in this process, and judges them with LLVM's tools alone."""

import gc
import hashlib
import os
import re
import shutil

from support.audit import found
from support.project import run
from support.wheels import make_wheel
from wheelyard._cli import cli
from wheelyard._wheel import archive

M = "demo/m.abi3.so"
INIT = "int PyInit_m(void) { return 0; }"
HELPER = "int helper(void) { return 0; }"
CALLS = "int helper(void); int use(void) { return helper(); }"
USES = "int use(void); int go(void) { return use(); }"
ARM = "cp310-abi3-macosx_11_0_arm64"
INTEL = "cp310-abi3-macosx_11_0_x86_64"
UNIVERSAL = "cp310-abi3-macosx_10_15_universal2"


class Bench:
    """`mac` builds below `folder`. The last result is `wheel`, and is unpacked in `site`."""

    def __init__(self, mac, folder, needs, capfd):
        self.mac = mac
        self.folder = folder
        self.site = folder / "site"
        self._needs = needs
        self._capfd = capfd

    def library(self, name, source, *flags, **options):
        (self.mac.folder / name).parent.mkdir(parents=True, exist_ok=True)
        options.setdefault("install_name", f"@rpath/{name.rpartition('/')[2]}")
        return self.mac.library(name, source, *flags, **options)

    def outside(self, name, source, *flags, **options):
        """Build a library that is known by its path, as Homebrew's are. Return that."""
        path = self.mac.folder / name
        self.library(name, source, *flags, install_name=path, **options)
        return path

    def module(self, source, *flags, **options):
        return self.mac.program("m.so", INIT + source, "-bundle", *flags, **options)

    def fat(self, name, arm, intel):
        (self.mac.folder / "arm.slice").write_bytes(arm)
        (self.mac.folder / "intel.slice").write_bytes(intel)
        path = self.mac.folder / name
        self.tool("lipo-14", "-create", *self.mac.folder.glob("*.slice"), "-output", path)
        return path.read_bytes()

    def raw(self, members, tag=ARM, **options):
        return make_wheel(self.folder, members, tag, **options)

    def repair(self, members, *flags, tag=ARM, errors=(), **options):
        """Return what was printed. The audit must find just these `errors` in the result."""
        status, output = self.run(self.raw(members, tag, **options), *flags)
        assert status == 0, output
        (self.wheel,) = self.folder.glob("out/*.whl")
        shutil.rmtree(self.site, ignore_errors=True)
        archive.unpack(self.wheel, self.site)
        assert {rule for rule, _ in found(self.wheel)} == set(errors)
        return output

    def refusal(self, members, *flags, tag=ARM, status=1, **options):
        result, output = self.run(self.raw(members, tag, **options), *flags)
        assert result == status, output
        assert not list(self.folder.glob("out/*.whl"))
        return output

    def run(self, raw, *flags):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self._capfd.readouterr()
        status = cli.run(["repair", str(raw), "-w", str(self.folder / "out"), *map(str, flags)])
        gc.enable()  # The command turns it off, for a process that soon ends.
        return status, "".join(self._capfd.readouterr())

    def members(self, pattern):
        files = (file for file in self.site.glob(pattern) if file.is_file())
        return sorted(unmarked(file.relative_to(self.site).as_posix()) for file in files)

    def tool(self, name, *arguments):
        return run(self._needs(f"llvm-{name}"), *arguments)

    def dump(self, file, *flags, arch=None):
        only = [f"--arch={arch}"] if arch else []
        return self.tool("objdump", "--macho", *flags, *only, self.site / file)

    def commands(self, file, kinds, arch=None):
        headers = self.dump(file, "--private-headers", arch=arch)
        return re.findall(rf"cmd LC_(?:{kinds})\n.*\n +(?:name|path) (.*) \(offset", headers)

    def loaded(self, file=M, arch=None):
        """Return the libraries that dyld would load, from `site` where they are in it."""
        files = []
        self._load((self.site / file).resolve(), [], files, arch)
        return [unmarked(str(path).removeprefix(f"{self.site.resolve()}/")) for path in files[1:]]

    def _load(self, file, inherited, files, arch):
        files.append(file)
        rpaths = self.commands(file, "RPATH", arch)
        names = self.commands(file, "LOAD_DYLIB|LOAD_WEAK_DYLIB|REEXPORT_DYLIB", arch)
        assert len({*rpaths, *names}) == len(rpaths) + len(names)
        search = [entry.replace("@loader_path", str(file.parent)) for entry in rpaths] + inherited
        for name in (name for name in names if not name.startswith("/usr/lib/")):
            paths = [name.replace("@loader_path", str(file.parent))]
            if name.startswith("@rpath/"):
                paths = [name.replace("@rpath", entry) for entry in search]
            library = next(filter(os.path.isfile, paths), None)
            assert library or name in self.commands(file, "LOAD_WEAK_DYLIB", arch), paths
            if library and (real := (self.site / library).resolve()) not in files:
                self._load(real, search, files, arch)

    def is_signed(self, file):
        """Find a thin file's signature with llvm-objdump, and look for each page's hash in it."""
        headers = self.dump(file, "--private-headers")
        place = re.search(r"LC_CODE_SIGNATURE\n.*\n +dataoff (\d+)\n +datasize (\d+)", headers)
        if not place:
            return False
        data, start = (self.site / file).read_bytes(), int(place[1])
        assert start + int(place[2]) == len(data)
        pages = (data[at : min(at + 4096, start)] for at in range(0, start, 4096))
        return all(hashlib.sha256(page).digest() in data[start:] for page in pages)


def unmarked(name):
    """Put an X for the mark that makes a bundled library's name unique."""
    return re.sub(r"-[0-9a-f]{8}\b", "-X", name)
