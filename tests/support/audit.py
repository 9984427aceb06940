"""Audits in this process, which is much faster than the command."""

from pathlib import Path

from support.project import run
from wheelyard._audit import rules
from wheelyard._config.model import Settings
from wheelyard._core.context import open_context


def findings(*wheels, settings=None):
    with open_context(Path.cwd()) as context:
        listed = rules.audit(context, wheels, settings or Settings())
    return [finding.as_json() for finding in listed]


def found(*wheels, severity="error", settings=None):
    """Return the rule and the member of each finding of one severity."""
    return {
        (finding["rule"], finding["member"])
        for finding in findings(*wheels, settings=settings)
        if finding["severity"] == severity
    }


def broken_rules(*wheels, **options):
    return {rule for rule, _ in found(*wheels, **options)}


class HostCompiler:
    """This machine's own clang and lld, for ELF files that need no download."""

    def __init__(self, folder, needs):
        self.folder = folder
        self._clang = needs("clang")
        needs("lld")

    def program(self, name, source, *flags):
        (self.folder / "unit.c").write_text(source)
        command = (self._clang, "-fuse-ld=lld", "-fPIC", "unit.c", "-L.", *flags, "-o", name)
        run(*command, cwd=self.folder)
        return (self.folder / name).read_bytes()

    def library(self, name, source, *flags):
        return self.program(name, source, "-shared", f"-Wl,-soname,{name}", *flags)
