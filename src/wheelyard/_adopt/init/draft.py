"""The table that `init` writes: each value with its source, and each doubt as a comment.

    Finding("llvm.release", "21.1.8", "ci.yml")
    Finding("llvm.rtti", False, "llvm.sh", doubt="the prebuilt differs.")

give:

    [tool.wheelyard.llvm]
    release = "21.1.8"  # ci.yml
    # Check: the prebuilt differs.
    # rtti = false  # llvm.sh
"""

import copy
import dataclasses
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from wheelyard._config import load, open_checks
from wheelyard._core import console, secrets
from wheelyard._core.errors import UsageError

_TABLE = "tool.wheelyard"
_ORDER: tuple[str, ...] = ("", "llvm", "cuda", "build", "repair", "shrink", "audit", "smoke")
_ORDER += ("compare", "publish", "workflow")
_COMMENT_WIDTH = 100
# The value of a name that suggests a credential. Compilers have tokenizers, which are none.
_SECRET_NAME = (
    r"(?:TOKEN(?!I[SZ]|S)|PASSW(?:OR)?D|SECRET|CREDENTIAL|AUTH(?![A-Z])"
    r"|(?:API|ACCESS|PRIVATE|LICEN[CS]E|SIGNING)[_-]?KEY)"
)
_BEFORE_A_LOGIN = r"\bBearer |Authorization: (?!Bearer )\w+ |(?:-u|--user)[ =][^\s:]+:"
_SECRET = re.compile(
    rf"(?i)({_SECRET_NAME}[\w.-]*(?:=|': )|--[\w-]*{_SECRET_NAME} (?!-)|{_BEFORE_A_LOGIN})"
    r"""(?:"[^"]*"|'[^']*'|\S+)"""
)

When = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass(frozen=True)
class Finding:
    """A value for a key such as `build.env.NAME`. With a ``doubt``, it is only a comment.

    A doubt with no value is a remark on the key. ``when`` makes it part of an override.
    """

    key: str
    value: Any
    source: str
    doubt: str = ""
    when: When = ()

    @property
    def path(self) -> list[str]:
        return self.key.split(".", 2)  # The last part may be a name with dots of its own.

    def under(self, **conditions: Iterable[str]) -> "Finding":
        when = tuple((name, tuple(patterns)) for name, patterns in conditions.items())
        return dataclasses.replace(self, when=when)


class TableDraft:
    """Collects findings. One that wheelyard would refuse becomes a doubt."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.findings: list[Finding] = []
        self.steps: dict[str, str] = {}  # The old release's steps that raise no doubt, with why.

    def add(self, findings: Iterable[Finding]) -> None:
        """Add findings. The first value for a key stays."""
        for finding in map(_kept_secret, findings):
            taken = [(other.key, other.when) for other in self.findings if not other.doubt]
            if finding in self.findings:
                continue
            if not finding.doubt and (finding.key, finding.when) in taken:
                continue
            self.findings.append(finding)
            if not finding.doubt and (refusal := self._refusal()):
                self.findings[-1] = dataclasses.replace(finding, doubt=refusal)

    def get(self, key: str, default: Any = None) -> Any:
        """Return a key's value outside the overrides."""
        for finding in self.findings:
            if finding.key == key and not (finding.doubt or finding.when):
                return finding.value
        return default

    def _refusal(self) -> str:
        try:
            load.check(self._root, self.table())
        except UsageError as error:
            return f"wheelyard would refuse this: {error.cause.splitlines()[-1].lstrip(' -')}"
        return ""

    def table(self) -> dict[str, Any]:
        """Return the table as a TOML parser would read it from ``text``."""
        tables: dict[When, dict[str, Any]] = {(): {}}
        for finding in self.findings:
            if finding.doubt:
                continue
            table = tables.setdefault(finding.when, {"when": _conditions(finding.when)})
            for name in finding.path[:-1]:
                table = table.setdefault(name, {})
            table[finding.path[-1]] = copy.deepcopy(finding.value)
        base = tables.pop(())
        return {**base, "override": list(tables.values())} if tables else base

    def text(self) -> str:
        """Return the table as TOML."""
        sections: dict[tuple[str, ...], list[Finding]] = {(): []}
        overrides: dict[When, list[Finding]] = {}
        for finding in self.findings:
            if finding.when:
                overrides.setdefault(finding.when, []).append(finding)
            else:
                sections.setdefault(tuple(finding.path[:-1]), []).append(finding)
        blocks = []
        for path in sorted(sections, key=_rank):
            header = f"[{'.'.join([_TABLE, *path])}]"
            blocks.append(_block([header], sections[path], len(path), is_needed=not path))
        for when, findings in overrides.items():
            header_lines = [f"[[{_TABLE}.override]]", f"when = {_value(_conditions(when))}"]
            blocks.append(_block(header_lines, findings, 0, is_needed=False))
        return "\n".join(blocks)


def without_secrets(text: str) -> str:
    """Mask the passwords in URLs, and the value in the likes of `API_TOKEN=value`."""
    return _SECRET.sub(r"\1***", secrets.redact(text))


def _kept_secret(finding: Finding) -> Finding:
    """Turn a value that may hold a secret into a doubt, since `pyproject.toml` ships in sdists."""
    items = finding.value if isinstance(finding.value, list) else [finding.value]
    text = "; ".join(map(str, items))
    if without_secrets(text) == text:
        return finding
    doubt = f"{finding.key} is not copied from {finding.source}, as it may hold a secret: {text}"
    return dataclasses.replace(finding, value=None, doubt=without_secrets(doubt))


def _rank(path: tuple[str, ...]) -> tuple[int, tuple[str, ...]]:
    return _ORDER.index(path[0] if path else ""), path


def _conditions(when: When) -> dict[str, Any]:
    return {name: list(patterns) if patterns[1:] else patterns[0] for name, patterns in when}


def _block(header: list[str], findings: list[Finding], depth: int, *, is_needed: bool) -> str:
    """Return one table as TOML.

    With doubts alone, its header is a comment too, since an empty `llvm` or `cuda` means something.
    """
    is_live = is_needed or any(not finding.doubt for finding in findings)
    lines = [line if is_live else f"# {line}" for line in header]
    for finding in sorted(findings, key=lambda finding: bool(finding.doubt)):
        key = tomlkit.key(finding.path[depth:]).as_string()
        source = f"  # {console.printable(finding.source)}" if finding.source else ""
        if not finding.doubt:
            lines.append(f"{key} = {_value(finding.value)}{source}")
            continue
        lines += textwrap.wrap(
            console.printable(without_secrets(finding.doubt)),
            _COMMENT_WIDTH,
            initial_indent=open_checks.MARK,
            subsequent_indent=open_checks.CONTINUATION,
            break_on_hyphens=False,
            break_long_words=False,
        )
        if finding.value is not None:
            lines.append(f"# {key} = {_value(finding.value)}{source}")
    return "".join(f"{line}\n" for line in lines)


def _value(value: Any) -> str:
    """Spell a value on one line. tomlkit would put no spaces in an inline table's braces."""
    if isinstance(value, dict):
        pairs = [f"{tomlkit.key(key).as_string()} = {_value(item)}" for key, item in value.items()]
        return f"{{ {', '.join(pairs)} }}"
    return str(tomlkit.item(value).as_string())
