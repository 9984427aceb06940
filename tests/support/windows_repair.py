"""Repairs Windows wheels in this process, and has the small sources that they are built from."""

import json
import re

from support.audit import found
from support.wheels import make_wheel, names
from wheelyard._cli import cli
from wheelyard._wheel import archive

INIT, M, TOOL = "demo/__init__.py", "demo/m.pyd", "demo/bin/tool.exe"
DEEP = "API int deep(void) { return 42; }"
CORE = "int deep(void); API int core(void) { return deep(); }"
ANSWERS = "int {0}(void); API int answer(void) {{ return {0}(); }}"
MAIN = "int {0}(void); int main(void) {{ return {0}(); }}"
HASH = re.compile(r"-[0-9a-f]{16,32}(?=\.)")


class Bench:
    """Repairs in this process, and installs the result where its libraries' folder is gone."""

    def __init__(self, folder, link, capsys):
        self.folder, self.link, self._capsys = folder, link, capsys
        self.site = folder / "site"

    def wheel(self, members, platform="win_amd64", **options):
        return make_wheel(self.folder, members, f"cp310-abi3-{platform}", **options)

    def repair(self, wheel, *flags, status=0, out="out"):
        """Return the result, or the error."""
        arguments = ["repair", wheel, "-w", self.folder / out, "--json", *flags]
        code = cli.run([*map(str, arguments), "--libs", str(self.link.folder)])
        printed = self._capsys.readouterr()
        assert code == status, printed.err
        if status:
            assert not list(self.folder.glob(f"{out}/*.whl"))
            return " ".join(printed.err.split())
        (report,) = json.loads(printed.out)["wheels"]
        self.changes, self.log = report["changes"], printed.err
        return self.folder / report["output"]

    def install(self, members, *flags, **options):
        """Repair and install. The audit must object to nothing, and a second repair do nothing."""
        wheel = self.repair(self.wheel(members, **options), *flags)
        if not flags:
            assert found(wheel) == set()
            assert all(rule != "late-library" for rule, _ in found(wheel, severity="warning"))
        assert self.repair(wheel, *flags, out="again").read_bytes() == wheel.read_bytes()
        archive.unpack(wheel, self.site)
        return wheel


def dlls(wheel):
    return sorted(HASH.sub("-HASH", name) for name in names(wheel) if name.lower().endswith(".dll"))


def module(link, function="deep", *flags):
    return link("m.pyd", ANSWERS.format(function), f"{function}.lib", *flags)
