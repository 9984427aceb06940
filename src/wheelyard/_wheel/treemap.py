"""Draws wheels' sizes as one HTML page, which needs no script and no other file."""

import html
import string
from collections.abc import Iterator, Sequence
from pathlib import Path

from wheelyard._util import console
from wheelyard._wheel.sizes import Part, Sizes

_WIDTH, _HEIGHT, _LABEL = 1100.0, 480.0, 20.0
_Box = tuple[float, float, float, float]


def page(wheels: Sequence[Sizes]) -> str:
    """Return the page."""
    body = []
    for sizes in wheels:
        body.append(f"<h1>{html.escape(sizes.whole.name)}</h1>")
        body.append(f"<p>{sizes.whole.size:,} bytes. Compressed size by member and section:</p>")
        body.append(_picture(sizes.whole.parts))
        if sizes.components:
            body.append("<p>Unpacked size of the relinked LLVM, by component:</p>")
            body.append(_picture([Part(*pair) for pair in sizes.components.items()]))
        tips = "".join(f"<li>{html.escape(tip)}</li>" for tip in sizes.advice())
        body.append(f"<h2>What would help</h2><ul>{tips}</ul>")
    template = Path(__file__).with_suffix(".html").read_text("utf-8")
    return string.Template(template).substitute(body="\n".join(body))


def _picture(parts: Sequence[Part]) -> str:
    shapes = []
    for number, (part, box) in enumerate(_layout(parts, (0, 0, _WIDTH, _HEIGHT))):
        hue = (210 + number * 47) % 360
        shapes.append(_shape(part, box, f"hsl({hue} 45% 72%)"))
        x, y, width, height = box
        if width > 3 * _LABEL and height > 3 * _LABEL:
            inside = _layout(part.parts, (x + 2, y + _LABEL, width - 4, height - _LABEL - 2))
            shapes += [_shape(*pair, f"hsl({hue} 50% 86%)") for pair in inside]
    return f'<svg viewBox="0 0 {_WIDTH:.0f} {_HEIGHT:.0f}" role="img">{"".join(shapes)}</svg>'


def _shape(part: Part, box: _Box, colour: str) -> str:
    """An inner ``svg`` clips its label."""
    x, y, width, height = box
    label = html.escape(f"{part.name.rpartition('/')[2]} {console.megabytes(part.size)}")
    text = f'<text x="4" y="14">{label}</text>' if width > 2 * _LABEL and height > _LABEL else ""
    return (
        f'<svg x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}">'
        f"<title>{html.escape(part.name)}: {part.size:,} bytes</title>"
        f'<rect width="100%" height="100%" fill="{colour}"/>{text}</svg>'
    )


def _layout(parts: Sequence[Part], box: _Box) -> Iterator[tuple[Part, _Box]]:
    """Cut the longer side, with about half of the bytes on each side of the cut."""
    x, y, width, height = box
    total = sum(part.size for part in parts)
    if not total or width * height < 1:
        return
    if len(parts) == 1:
        yield parts[0], box
        return
    count, first = 1, parts[0].size
    while count < len(parts) - 1 and first + parts[count].size <= total / 2:
        count, first = count + 1, first + parts[count].size
    share = first / total
    if width >= height:
        halves = (x, y, width * share, height), (x + width * share, y, width * (1 - share), height)
    else:
        halves = (x, y, width, height * share), (x, y + height * share, width, height * (1 - share))
    yield from _layout(parts[:count], halves[0])
    yield from _layout(parts[count:], halves[1])
