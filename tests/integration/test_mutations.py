"""Seeded damage to archives and binaries gives findings, and never an exception."""

import random

import pytest
from support.audit import HostCompiler, findings, found
from support.wheels import make_wheel, read

pytestmark = pytest.mark.usefixtures("without_twine")

SOURCE = "int helper(void); int PyInit_m(void) { return helper(); }"
HELPER = "int helper(void) { return 0; }"
EXTREMES = [bytes(4), b"\xff" * 4, b"\xff\xff\xff\x7f", b"\x01\0\0\0", b"\xff" * 8]


@pytest.fixture
def linux(tmp_path, needs):
    return HostCompiler(tmp_path, needs)


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 8])):
        # Headers and tables lie at the two ends.
        at = int(chance.expovariate(1 / 700)) * chance.choice([1, 1, -1]) % len(data)
        value = chance.choice([*EXTREMES, chance.randbytes(1), chance.randbytes(2)])
        data[at : at + len(value)] = value
    return bytes(data[: chance.randrange(len(data))] if chance.random() < 0.1 else data)


def test_a_damaged_archive_is_sound_or_an_error(tmp_path):
    members = {"demo/__init__.py": "x = 1\n" * 50, "demo/data": "y"}
    wheel = make_wheel(tmp_path, members, "py3-none-any")
    original = wheel.read_bytes()
    chance = random.Random(1)
    passed = 0
    for _ in range(600):
        wheel.write_bytes(damaged(original, chance))
        if not found(wheel):
            passed += 1
            assert all(read(wheel, name) == text.encode() for name, text in members.items())
    assert 0 < passed < 300


def test_damaged_metadata_is_a_finding(tmp_path):
    text = "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\nRequires-Dist: a>=1; extra == 'b'\n"
    files = {
        "METADATA": text + "License-File: A\n",
        "WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any\n",
    }
    files["entry_points.txt"] = "[console_scripts]\na = b:c\n"
    chance = random.Random(2)
    rules = set()
    for _ in range(300):
        members = {f"demo-1.0.dist-info/{k}": damaged(v.encode(), chance) for k, v in files.items()}
        wheel = make_wheel(tmp_path, members, "py3-none-any")
        rules |= {finding["rule"] for finding in findings(wheel, wheel)}
    assert {"agreement", "entry-points", "licence-file"} <= rules


@pytest.mark.parametrize(
    ("maker", "helper", "module", "tag"),
    [
        ("linux", "libhelper.so", "m.so", "manylinux_2_28_x86_64"),
        ("mac", "libhelper.dylib", "m.so", "macosx_11_0_arm64"),
        ("windows", "helper.dll", "m.pyd", "win_amd64"),
    ],
)
def test_a_damaged_binary_is_a_finding(request, tmp_path, maker, helper, module, tag):
    tools = request.getfixturevalue(maker)
    members = {f"demo/{helper}": tools.library(helper, HELPER)}
    members[f"demo/{module}"] = tools.library(module, SOURCE, helper)
    chance = random.Random(3)
    rules = set()
    for _ in range(300):
        changed = {name: damaged(data, chance) for name, data in members.items()}
        wheel = make_wheel(tmp_path, changed, f"cp310-abi3-{tag}")
        rules |= {finding["rule"] for finding in findings(wheel)}
    assert "malformed" in rules
    assert len(rules) > 2
