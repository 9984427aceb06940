"""Draws wheels' sizes as one HTML page, which needs no script and no other file."""

import html
import os
import string
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from wheelyard._core import console, files
from wheelyard._core.errors import UsageError
from wheelyard._wheel.sizes import Part, Sizes

_TEMPLATE = Path(__file__).with_suffix(".html")
_WIDTH = 1100
_HEIGHT = 480
_LABEL_HEIGHT = 20
_MARGIN = 2
_FIRST_HUE = 210
_HUE_STEP = 47  # Coprime with 360, so that no colour comes back soon.


class _Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def divide(self, share: float) -> tuple["_Box", "_Box"]:
        """Cut the longer side, and give ``share`` of it to the first box."""
        if self.width >= self.height:
            cut = self.width * share
            return self._replace(width=cut), self._replace(x=self.x + cut, width=self.width - cut)
        cut = self.height * share
        return self._replace(height=cut), self._replace(y=self.y + cut, height=self.height - cut)

    def below_label(self) -> "_Box":
        width = self.width - 2 * _MARGIN
        height = self.height - _LABEL_HEIGHT - _MARGIN
        return _Box(self.x + _MARGIN, self.y + _LABEL_HEIGHT, width, height)


def check_destination(file: Path) -> None:
    """Refuse to write over anything but an earlier page, such as a wheel named by mistake."""
    if os.path.lexists(file) and not _is_our_page(file):
        raise UsageError(
            f"--html would replace {file}, which is not a size report of wheelyard's.",
            "name a new file, as in `--html sizes.html`.",
        )


def _is_our_page(file: Path) -> bool:
    """Every page starts with the template's head. So that must not change, down to the title."""
    if file.is_symlink() or not file.is_file():
        return False
    head = _TEMPLATE.read_text("utf-8").partition("<style>")[0]
    with file.open(encoding="utf-8", errors="replace") as stream:
        return stream.read(len(head)) == head


def write(file: Path, wheels: Sequence[Sizes]) -> None:
    """Write the page, all or nothing."""
    check_destination(file)
    with files.replacing(file) as partial:
        partial.write_text(page(wheels), "utf-8")


def page(wheels: Sequence[Sizes]) -> str:
    """Return the page."""
    body = []
    for sizes in wheels:
        body.append(f"<h1>{html.escape(sizes.whole.name)}</h1>")
        body.append(f"<p>{sizes.whole.size:,} bytes. Compressed size by member and section:</p>")
        body.append(_picture(sizes.whole.parts))
        if sizes.components:
            body.append("<p>Unpacked size of LLVM, by component:</p>")
            body.append(_picture([Part(name, size) for name, size in sizes.components.items()]))
        tips = "".join(f"<li>{html.escape(tip)}</li>" for tip in sizes.advice())
        body.append(f"<h2>What would help</h2><ul>{tips}</ul>")
    return string.Template(_TEMPLATE.read_text("utf-8")).substitute(body="\n".join(body))


def _picture(parts: Sequence[Part]) -> str:
    shapes = []
    for number, (part, box) in enumerate(_layout(parts, _Box(0, 0, _WIDTH, _HEIGHT))):
        hue = (_FIRST_HUE + number * _HUE_STEP) % 360
        shapes.append(_shape(part, box, f"hsl({hue} 45% 72%)"))
        if min(box.width, box.height) > 3 * _LABEL_HEIGHT:
            for section, inner_box in _layout(part.parts, box.below_label()):
                shapes.append(_shape(section, inner_box, f"hsl({hue} 50% 86%)"))
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img">{"".join(shapes)}</svg>'


def _shape(part: Part, box: _Box, colour: str) -> str:
    """Each box is an ``svg`` of its own, since that clips its label."""
    text = ""
    if box.width > 2 * _LABEL_HEIGHT and box.height > _LABEL_HEIGHT:
        label = f"{part.name.rpartition('/')[2]} {console.megabytes(part.size)}"
        text = f'<text x="4" y="14">{html.escape(label)}</text>'
    return (
        f'<svg x="{box.x:.1f}" y="{box.y:.1f}" width="{box.width:.1f}" height="{box.height:.1f}">'
        f"<title>{html.escape(part.name)}: {part.size:,} bytes</title>"
        f'<rect width="100%" height="100%" fill="{colour}"/>{text}</svg>'
    )


def _layout(parts: Sequence[Part], box: _Box) -> Iterator[tuple[Part, _Box]]:
    """Divide the box again and again, with about half of the bytes on each side of a cut."""
    total = sum(part.size for part in parts)
    if not total or box.width * box.height < 1:
        return
    if len(parts) == 1:
        yield parts[0], box
        return
    count = 1
    taken = parts[0].size
    while count < len(parts) - 1 and taken + parts[count].size <= total / 2:
        taken += parts[count].size
        count += 1
    first, second = box.divide(taken / total)
    yield from _layout(parts[:count], first)
    yield from _layout(parts[count:], second)
