"""A split wheel gets its own companion, and works wherever the whole one did."""

import os
import sys

import pytest
import uv
from support.project import run
from support.wheels import make_wheel, names

from wheelyard._publish.relabel import relabel
from wheelyard._wheel import archive
from wheelyard._wheel.unpacked import UnpackedWheel

TAG = "py3-none-manylinux_2_28_x86_64"
LARGE = "const char pad[1100000] = {1};"
ANSWER = LARGE + "int answer(void) { return %d; }"
PRINTS = 'int answer(void), printf(const char *, ...); int main(void) { printf("%d", answer()); }'
LOADS = 'import ctypes\nprint(ctypes.CDLL(__path__[0] + "/libcore.so").answer())\n'


def split(builder, members, version="1.0"):
    modes = dict.fromkeys(members, 0o100755)
    wheel = make_wheel(builder.folder, members, TAG, version=version, modes=modes)
    return builder.project.call("split", wheel, "-w", "out"), builder.folder / "out"


def with_a_program(builder):
    return {
        "demo/__init__.py": LOADS,
        "demo/libcore.so": builder.library("libcore.so", ANSWER % 42),
        "demo/bin/tool": builder.program("tool", PRINTS, "-lcore", "-Wl,-rpath,$ORIGIN/.."),
    }


def new_venv(builder):
    run(sys.executable, "-m", "venv", "--without-pip", builder.folder / "venv")
    return builder.folder / "venv/bin/python"


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize(("ours", "other"), [("1.0", "1.0+cu130"), ("1.1rc1", "1.0")])
def test_a_wheel_gets_the_companion_of_its_own_version(builder, installer, ours, other):
    """Installers prefer a local version to the plain one, and a final one to a pre-release."""
    for answer, version in enumerate((ours, other)):
        library = builder.library("libcore.so", ANSWER % answer)
        _, out = split(builder, {"demo/__init__.py": LOADS, "demo/libcore.so": library}, version)
    python = new_venv(builder)
    tools = {
        "pip": [sys.executable, "-m", "pip", "--isolated", "--python", python, "install"],
        "uv": [uv.find_uv_bin(), "pip", "install", "-n", "--no-config", "-p", python],
    }
    options = ["--no-index", "--find-links", out]
    run(*tools[installer], *options, f"demo==={ours}", env={"PIP_CONFIG_FILE": os.devnull})
    assert run(python, "-c", "import demo") == "0\n"


def test_a_renamed_companion_shares_no_file_with_the_old_one(builder):
    _, out = split(builder, with_a_program(builder))
    renamed = builder.folder / "renamed"
    for old, name, companion in (
        ("demo", "final", "final-libs"),
        ("demo_libs", "final-libs", None),
    ):
        tree = UnpackedWheel.unpack(out / f"{old}-1.0-{TAG}.whl", builder.folder / old)
        relabel(tree, name, "1.0", (), companion)
        archive.unpack(tree.pack(renamed, None), builder.folder / "site")

    before = names(out / f"demo_libs-1.0-{TAG}.whl")
    assert set(before).isdisjoint(names(renamed / f"final_libs-1.0-{TAG}.whl"))
    assert builder.python("import demo", builder.folder / "site") == "42\n"
    assert run(builder.folder / "site/demo/bin/tool") == "42"
    builder.project.call("audit", *renamed.glob("*.whl"))


def test_a_program_finds_its_library_behind_symbolic_links_and_from_a_script(builder, tmp_path):
    _, out = split(builder, with_a_program(builder))
    python = new_venv(builder)
    options = ["--link-mode=symlink", "--cache-dir", builder.folder / "uv", "--no-index", "-f", out]
    run(uv.find_uv_bin(), "pip", "install", "--no-config", "-p", python, *options, "demo")
    (tool,) = python.parents[1].glob("lib/*/site-packages/demo/bin/tool")
    script = builder.folder / "script"
    (tmp_path / "link").symlink_to(tool)  # A #! line cannot hold a space.
    script.write_text(f"#!{tmp_path}/link\n")
    script.chmod(0o755)

    assert (run(tool), run(script)) == ("42", "42")


def test_what_no_stand_in_would_serve_stays(builder):
    knows_itself = "int dladdr(); int where(void) { return dladdr(where, 0); }"
    members = {
        "demo/__init__.py": 'import shutil\nshutil.copy(__path__[0] + "/libruntime.so", ".")',
        "demo/libbase.so": builder.library("libbase.so", ANSWER % 1),
        "demo/libruntime.so": builder.library(
            "libruntime.so", LARGE, "-Wl,--no-as-needed", "-lbase", "-Wl,-rpath,$ORIGIN"
        ),
        "demo/libhooks.so": builder.library(
            "libhooks.so", LARGE + "int getpid(void) { return 7; }"
        ),
        "demo/libtables.so": builder.library("libtables.so", LARGE + knows_itself),
        "demo/libtables.dat": "",
        "demo/libtraced.so": builder.library("libtraced.so", ANSWER % 2),
        "demo/trace.sh": 'hook="$(dirname "$0")/libtraced.so"\nLD_PRELOAD=$hook "$@"',
        "demo/libplain.so": builder.library("libplain.so", ANSWER % 3),
    }
    log, out = split(builder, members)

    assert "libruntime.so stays: demo/__init__.py copies it" in log
    (moved,) = (
        name for name in names(out / f"demo_libs-1.0-{TAG}.whl") if name.startswith("demo/")
    )
    assert moved.startswith("demo/libplain-")
