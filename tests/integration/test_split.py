"""`wheelyard split`: real binaries, installed with pip and with uv."""

import os
import random
import sys

import pytest
import uv
from support.native import NativeBuilder
from support.project import run
from support.wheels import make_wheel, names, read

from wheelyard._config.model import Settings
from wheelyard._split.split import Splitting
from wheelyard._systems import platforms
from wheelyard._toolchain.python import Python
from wheelyard._wheel import archive

PLATFORM = "manylinux_2_28_x86_64"
PYTHON = f"cp3{sys.version_info.minor}"
OTHER_PYTHON = "cp39"
COMPANION = f"demo_libs-1.0-py3-none-{PLATFORM}.whl"
REQUIREMENT = "demo-libs===1.0"
LOADS_CORE = 'import ctypes\ncore = ctypes.CDLL(__path__[0] + "/libcore.so")\n'


def ballast(builder, size, seed=0):
    """Return the linker's input for bytes that do not compress."""
    name = f"ballast{seed}"
    (builder.folder / name).write_bytes(random.Random(seed).randbytes(size))
    source = f'.section .rodata\n.incbin "{name}"\n.section .note.GNU-stack,"",%progbits\n'
    (builder.folder / f"{name}.s").write_text(source)
    return f"{name}.s"


def core(builder, answer=42, seed=0, size=1_100_000, name="libcore.so"):
    source = f"int answer(void) {{ return {answer}; }}"
    return builder.library(name, source, ballast(builder, size, seed))


def whole_wheels(folder, members, version="1.0", pythons=(PYTHON, OTHER_PYTHON), **options):
    folder.mkdir(exist_ok=True)
    tags = [f"{python}-{python}-{PLATFORM}" for python in pythons]
    return [make_wheel(folder, members, tag, version=version, **options) for tag in tags]


def split(builder, wheels, *flags, out="split", status=0):
    log = builder.project.call("split", *wheels, "-w", out, *flags, status=status)
    return log, builder.folder / out


def unpacked(folder, pattern="*.whl"):
    """Lay this Python's wheel and its companions out, as an installer would."""
    site = folder / "site"
    for wheel in folder.glob(pattern):
        if OTHER_PYTHON not in wheel.name:
            archive.unpack(wheel, site)
    return site


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_installs_upgrades_downgrades_and_uninstalls_with_no_file_missing(builder, installer):
    links = builder.folder / "links"
    whole_wheels(links, {"demo/__init__.py": LOADS_CORE, "demo/libcore.so": core(builder, 1)})
    for version, answer in (("2.0", 2), ("3.0", 2), ("4.0", 4)):
        members = {"demo/__init__.py": LOADS_CORE, "demo/libcore.so": core(builder, answer)}
        split(builder, whole_wheels(builder.folder / version, members, version), out="links")
    venv = builder.folder / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    python = venv / "bin/python"
    tools = {
        "pip": [sys.executable, "-m", "pip", "--isolated", "--python", python],
        "uv": [uv.find_uv_bin(), "pip", "-n", "--no-config"],
    }
    env = {"VIRTUAL_ENV": str(venv), "PIP_CONFIG_FILE": os.devnull}

    for version, answer in (("1.0", 1), ("2.0", 2), ("3.0", 2), ("4.0", 4), ("1.0", 1), ("4.0", 4)):
        run(*tools[installer], "install", "--no-index", "-f", links, f"demo=={version}", env=env)
        assert run(python, "-B", "-c", "import demo; print(demo.core.answer())") == f"{answer}\n"

    confirmed = ["-y"] if installer == "pip" else []
    run(*tools[installer], "uninstall", *confirmed, "demo", "demo-libs", env=env)
    assert not list(venv.glob("lib/*/site-packages/demo*"))


@pytest.mark.parametrize(
    ("settings", "requirement"),
    [
        ({}, REQUIREMENT),
        ({"platforms": ("linux-x86_64",)}, 'demo-libs==1.0; sys_platform == "linux"'),
        ({"platforms": ("linux-x86_64",), "variants": ("cpu", "cuda")}, REQUIREMENT),
    ],
)
def test_the_pip_of_debian_12_installs_a_split_wheel(builder, context, settings, requirement):
    members = {"demo/__init__.py": LOADS_CORE, "demo/libcore.so": core(builder)}
    wheels = whole_wheels(builder.folder / "whole", members)
    links = builder.folder / "links"
    result = Splitting(context, wheels, Settings(**settings), builder.folder / "work").write(links)
    assert archive.metadata_of(result.wheels[wheels[0]])["Requires-Dist"] == requirement

    venv = builder.folder / "venv"
    old_python = Python(context, "3.9", platforms.host())  # That pip does not start on 3.12.
    run(old_python.host.prefix / "bin/python", "-m", "venv", "--without-pip", venv)
    python = venv / "bin/python"
    run(uv.find_uv_bin(), "pip", "install", "--python", python, "pip==23.0.1")
    install = [python, "-m", "pip", "--isolated", "install", "--no-index", "-f", links, "demo"]
    run(*install, env={"PIP_CONFIG_FILE": os.devnull})
    assert run(python, "-c", "import demo; print(demo.core.answer())") == "42\n"


def test_one_companion_holds_what_all_pythons_share(builder):
    shared = core(builder)
    wheels = []
    for seed, python in enumerate((PYTHON, OTHER_PYTHON), 1):
        members = {
            "demo/__init__.py": LOADS_CORE,
            "demo/libcore.so": shared,
            "demo/libcore.so.1": shared,
            "demo/libown.so": core(builder, seed=seed, name="libown.so"),
            "demo/table.bin": bytes(2_000_000),
            "demo-1.0.dist-info/LICENSE": "Terms.",
        }
        wheels += whole_wheels(builder.folder / "in", members, pythons=[python])
    mac = make_wheel(builder.folder / "in", {"demo/__init__.py": ""}, "py3-none-macosx_11_0_arm64")

    log, out = split(builder, [*wheels, mac])

    companions = {COMPANION, COMPANION.replace(PLATFORM, "macosx_11_0_arm64")}
    assert {path.name for path in out.iterdir()} == {*companions, *(w.name for w in (*wheels, mac))}
    assert "demo/libown.so stays: it differs between Pythons" in log
    assert "demo/table.bin stays: only a shared library or a program" in log
    assert f"{mac.name} stays whole: it has no large file" in log
    (moved,) = (name for name in names(out / COMPANION) if name.startswith("demo/"))
    assert read(out / COMPANION, moved) == shared
    assert read(out / COMPANION, "demo_libs-1.0.dist-info/LICENSE") == b"Terms."
    for wheel in (*wheels, mac):
        metadata = archive.metadata_of(out / wheel.name)
        assert metadata.get_all("Requires-Dist") == [REQUIREMENT]
    builder.project.call("audit", out / COMPANION, *(out / wheel.name for wheel in wheels))
    _, again = split(builder, [*wheels, mac], out="again")
    assert all(path.read_bytes() == (again / path.name).read_bytes() for path in out.iterdir())

    (out / COMPANION).unlink()
    for command in ("audit", "smoke"):
        log = builder.project.call(command, out / wheels[0].name, status=1)
        assert f"its companion {COMPANION} is not beside it" in log


def test_symbols_bind_as_before(builder):
    """Behind its stand-in, libfirst would lose to libsecond. Its version has to be found too."""
    (builder.folder / "first.map").write_text("V1 { global: which; local: *; };")
    source = "int which(void) { return 1; }"
    flags = ["-Wl,--version-script=first.map", ballast(builder, 1_100_000)]
    members = {
        "demo/__init__.py": "",
        "demo/lib/libfirst.so": builder.library("libfirst.so", source, *flags),
        "demo/lib/libsecond.so": builder.library("libsecond.so", "int which(void) { return 2; }"),
        "demo/libuser.so": builder.library(
            "libuser.so",
            "int which(void); int ask(void) { return which(); }",
            *("-Wl,--no-as-needed", "-lfirst", "-lsecond", "-Wl,-rpath,$ORIGIN/lib"),
        ),
    }
    _, out = split(builder, whole_wheels(builder.folder / "in", members))

    builder.project.call("audit", *out.glob("*.whl"))
    site = unpacked(out)
    assert builder.python(f"print(ctypes.CDLL('{site}/demo/libuser.so').ask())") == "1\n"


@pytest.mark.parametrize("linker", ["lld", "bfd"])
def test_others_can_still_link_against_the_old_path(builder, linker):
    (builder.folder / "sdk.map").write_text("V1 { global: *; };")
    source = "int counter = 5; __thread int local = 7; int bump(void) { return ++counter; }"
    flags = ["-Wl,--version-script=sdk.map", ballast(builder, 1_100_000)]
    members = {"demo/libsdk.so": builder.library("libsdk.so", source, *flags)}
    _, out = split(builder, whole_wheels(builder.folder / "in", members))
    folder = unpacked(out) / "demo"

    (builder.folder / "user.c").write_text(
        "#include <stdio.h>\nextern int counter; extern __thread int local; int bump(void);\n"
        'int main(void) { bump(); printf("%d %d", counter, local); }'
    )
    links = [f"-L{folder}", "-Wl,--as-needed", "-lsdk", f"-Wl,-rpath,{folder}"]
    builder.tool("gcc", f"-fuse-ld={linker}", "user.c", *links, "-o", "user")
    assert run(builder.folder / "user") == "6 7"


def test_a_library_that_exports_its_init_and_fini_runs_each_once(builder):
    source = (
        '#include <unistd.h>\nvoid _init(void) { write(1, "init ", 5); }\n'
        'void _fini(void) { write(1, "fini", 4); }'
    )
    library = builder.library("libold.so", source, "-nostartfiles", ballast(builder, 1_100_000))
    _, out = split(builder, whole_wheels(builder.folder / "in", {"demo/libold.so": library}))

    stand_in = unpacked(out) / "demo/libold.so"
    assert stand_in.stat().st_size < 100_000
    assert builder.python(f"ctypes.CDLL('{stand_in}')") == "init fini"


def test_a_program_keeps_its_name_arguments_and_exit_code(builder):
    source = (
        '#include <stdio.h>\nint main(int n, char **a) { printf("%s %s", a[0], a[1]); return 3; }'
    )
    tool = builder.program("tool", source, ballast(builder, 1_100_000))
    members = {"demo/bin/tool": tool, "demo/bin/other-name": tool}
    modes = dict.fromkeys(members, 0o100755)
    _, out = split(builder, whole_wheels(builder.folder / "in", members, modes=modes))
    site = unpacked(out)

    link = builder.folder / "link"
    link.symlink_to(site / "demo/bin/tool")
    for program in (site / "demo/bin/other-name", link):
        assert program.stat().st_size < 100_000
        assert run(program, "a b", status=3) == f"{program} a b"


def test_a_program_starts_where_uv_links_each_file_into_its_cache(builder):
    tool = builder.program("tool", "int main(void) { return 3; }", ballast(builder, 1_100_000))
    members = {"demo-1.0.data/data/bin/tool": tool}
    modes = dict.fromkeys(members, 0o100755)
    _, out = split(builder, whole_wheels(builder.folder / "in", members, modes=modes))
    venv = builder.folder / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    options = ["--link-mode=symlink", "--cache-dir", builder.folder / "uv", "--no-index", "-f", out]
    run(uv.find_uv_bin(), "pip", "install", "--no-config", "-p", venv, *options, "demo")

    assert (venv / "bin/tool").is_symlink()
    assert run(venv / "bin/tool", status=3) == ""


def test_a_wheel_for_musl_too_stays_whole(builder):
    tool = builder.program("tool", "int main(void) {}", "-static", ballast(builder, 1_100_000))
    tag = f"py3-none-{PLATFORM}.musllinux_1_1_x86_64"
    wheel = make_wheel(builder.folder, {"demo/tool": tool}, tag)

    log, out = split(builder, [wheel])

    assert "demo/tool stays: only binaries for glibc" in log
    assert [path.read_bytes() for path in out.iterdir()] == [wheel.read_bytes()]


def test_no_companion_hides_the_one_for_an_older_glibc(builder):
    wheels = []
    for seed, platform in enumerate(("manylinux_2_17_x86_64", PLATFORM)):
        members = {
            "demo/__init__.py": LOADS_CORE,
            "demo/libcore.so": core(builder, seed, seed),
            "demo/data.bin": random.Random(9).randbytes(2_000_000),
        }
        wheels.append(make_wheel(builder.folder, members, f"{PYTHON}-{PYTHON}-{platform}"))

    split(builder, wheels[:1], out="in turn")
    assert "in one run" in split(builder, wheels[1:], out="in turn", status=2)[0]
    assert "differs between Pythons or platform tags" in split(builder, wheels, out="with room")[0]

    _, out = split(builder, wheels, "--max-size", "2500000")
    (companion,) = out.glob("demo_libs-*")
    for answer, wheel in enumerate(wheels):
        site = builder.folder / f"site{answer}"
        archive.unpack(companion, site)
        archive.unpack(out / wheel.name, site)
        assert builder.python("import demo; print(demo.core.answer())", site) == f"{answer}\n"


def test_a_wheel_over_the_limit_is_cut_into_as_few_companions_as_fit(builder):
    members = {"demo/__init__.py": ""}
    for seed, tenths in enumerate((5, 4, 3, 3, 3, 2)):  # Taking the largest first needs three.
        name = f"lib{seed}.so"
        members[f"demo/{name}"] = core(builder, seed, seed, tenths * 200_000, name)
    wheels = whole_wheels(builder.folder / "in", members, pythons=[PYTHON])

    _, out = split(builder, wheels, "--max-size", "2100000")

    assert len(list(out.glob("*.whl"))) == 2
    assert all(wheel.stat().st_size <= 2_100_000 for wheel in out.glob("*.whl"))
    code = f"print([ctypes.CDLL(f'{unpacked(out)}/demo/lib{{n}}.so').answer() for n in range(6)])"
    assert builder.python(code) == "[0, 1, 2, 3, 4, 5]\n"

    log, out = split(builder, wheels, "--max-size", "900000", out="none", status=1)
    assert "still over 900,000" in log
    assert not out.exists()


def test_a_library_of_one_python_goes_to_a_companion_of_that_python(builder):
    wheels = []
    for seed, python in enumerate((PYTHON, OTHER_PYTHON)):
        members = {
            "demo/__init__.py": LOADS_CORE,
            "demo/libcore.so": core(builder, seed, seed),
            "demo/data.bin": random.Random(9).randbytes(1_000_000),
        }
        wheels += whole_wheels(builder.folder / "in", members, pythons=[python])

    _, out = split(builder, wheels, "--max-size", "1500000")

    tags = {wheel.name.split("-")[2] for wheel in out.glob("demo_libs-*")}
    assert tags == {PYTHON, OTHER_PYTHON}
    assert builder.python("import demo; print(demo.core.answer())", unpacked(out)) == "0\n"


def test_refusals_lose_nothing(builder):
    def wheel_for(python, answer):
        members = {"demo/libcore.so": core(builder, answer)}
        return whole_wheels(builder.folder / "in", members, pythons=[python])

    _, out = split(builder, wheel_for(PYTHON, 1))
    before = {path: path.read_bytes() for path in out.iterdir()}

    assert "all Pythons in one run" in split(builder, wheel_for(OTHER_PYTHON, 2), status=2)[0]
    assert (
        "cannot be named demo" in split(builder, wheel_for(PYTHON, 1), "--name=demo", status=2)[0]
    )
    assert "comes from a split" in split(builder, list(before), out="twice", status=2)[0]
    assert {path: path.read_bytes() for path in out.iterdir()} == before

    (kept,) = wheel_for(PYTHON, 1)
    log, out = split(builder, [kept], "--keep", "demo/libcore*", out="kept")
    assert "demo/libcore.so stays: it is to be kept" in log
    assert [path.read_bytes() for path in out.iterdir()] == [kept.read_bytes()]
    log, _ = split(builder, [kept], "--keep", "demo/libcroe*", out="misspelt", status=2)
    assert "No file is kept by demo/libcroe*" in log


def test_a_library_for_aarch64_is_split_here(context, project):
    builder = NativeBuilder(context, project, "aarch64")
    members = {"demo/__init__.py": LOADS_CORE, "demo/libcore.so": core(builder)}
    wheel = make_wheel(builder.folder, members, "py3-none-manylinux_2_28_aarch64")
    _, out = split(builder, [wheel])

    assert len(list(out.glob("demo_libs-*"))) == 1
    assert builder.python("import demo; print(demo.core.answer())", unpacked(out)) == "42\n"
