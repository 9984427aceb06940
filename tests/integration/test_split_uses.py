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
COUNTS = LARGE + "static int calls; int answer(void) { return ++calls; }"
HEADERS = "#define _GNU_SOURCE\n" + "".join(
    f"#include <{name}.h>\n" for name in ("dlfcn", "stdlib", "string", "unistd")
)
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


def installed(builder, members, *options):
    """Split a wheel and install it with uv. Return its Python and the package's folder."""
    _, out = split(builder, {"demo/__init__.py": "", **members})
    python = new_venv(builder)
    options = [*options, "--cache-dir", builder.folder / "uv", "--no-index", "-f", out]
    run(uv.find_uv_bin(), "pip", "install", "--no-config", "-p", python, *options, "demo")
    (package,) = python.parents[1].glob("lib/*/site-packages/demo")
    return python, package


def answers(python, package, *libraries):
    """Load the libraries in turn into one process, and call each."""
    paths = [str(package / library) for library in libraries]
    code = f"import ctypes; print(*(ctypes.CDLL(path).answer() for path in {paths}))"
    return list(map(int, run(python, "-c", code).split()))


def test_a_variant_that_is_loaded_first_still_serves_the_link(builder):
    source = LARGE + "int kind(void) { return %d; } int answer(void) { return 0; }"
    user = "int kind(void); int answer(void) { return kind(); }"
    members = {
        "demo/avx2/libkern.so": builder.library("libkern.so", source % 2),
        "demo/lib/libkern.so": builder.library("libkern.so", source % 1),
        "demo/libapi.so": builder.library("libapi.so", user, "-lkern", "-Wl,-rpath,$ORIGIN/lib"),
    }
    assert answers(*installed(builder, members), "avx2/libkern.so", "libapi.so") == [0, 2]


def test_equal_libraries_with_unrelated_names_keep_their_own_variables(builder):
    library = builder.library("libhost.so", COUNTS)
    members = {"demo/libhost.so": library, "demo/libdevice.so": library}
    # With hard links, uv makes one file of equal ones, in a whole wheel too.
    python, package = installed(builder, members, "--link-mode=copy")
    assert len(list(package.glob("*.split"))) == 2
    assert answers(python, package, "libhost.so", "libdevice.so") == [1, 1]


def test_a_library_that_stays_under_one_name_is_still_loaded_once(builder):
    starts = '__attribute__((constructor)) static void start(void) { write(1, "0 ", 2); }'
    source = HEADERS + COUNTS + starts + "int next(void) { return ++calls; }"
    library = builder.library("libcore.so.1", source)
    user = "int next(void); int answer(void) { return next(); }"
    flags = ["-l:libcore.so.1", "-Wl,-rpath,$ORIGIN"]
    members = {
        "demo/deploy.py": 'import shutil\nshutil.copy(__path__[0] + "/libcore.so", ".")',
        "demo/libcore.so": library,
        "demo/libcore.so.1": library,
        "demo/libuser.so": builder.library("libuser.so", user, *flags),
    }
    python, package = installed(builder, members, "--link-mode=copy")
    assert answers(python, package, "libcore.so", "libuser.so") == [0, 1, 2]


def test_a_python_is_not_held_to_the_requires_python_of_another(builder):
    members = {"demo/__init__.py": LOADS, "demo/libcore.so": builder.library("c", ANSWER % 42)}
    wheels = []
    for minor in (10, sys.version_info.minor):
        tag = f"cp3{minor}-cp3{minor}-manylinux_2_28_x86_64"
        metadata = f"Requires-Python: ==3.{minor}.*\n"
        wheels.append(make_wheel(builder.folder, members, tag, metadata=metadata))
    builder.project.call("split", *wheels, "-w", "out")
    python = new_venv(builder)
    install = [sys.executable, "-m", "pip", "--isolated", "--python", python, "install"]
    options = ["--no-index", "--find-links", builder.folder / "out"]
    run(*install, *options, "demo", env={"PIP_CONFIG_FILE": os.devnull})
    assert run(python, "-c", "import demo") == "42\n"


@pytest.mark.parametrize(
    "code",
    [
        "from .paths import runtime\ndef export(out): stage(runtime(), out)",
        "from .paths import listed\ndef export(out): stage(listed(), out)",
    ],
)
def test_a_copy_that_the_package_makes_works(builder, code):
    paths = """
import json, pathlib
HERE = pathlib.Path(__file__).parent
def runtime(): return HERE / "lib" / "librt.so"
def listed(): return HERE / json.loads((HERE / "files.json").read_text())["runtime"]
"""
    members = {
        "demo/paths.py": paths,
        "demo/files.json": '{"runtime": "lib/librt.so"}',
        "demo/util.py": "import shutil\ndef stage(file, out): shutil.copy(file, out)",
        "demo/export.py": f"from .util import stage\n{code}",
        "demo/lib/librt.so": builder.library("librt.so", ANSWER % 42),
        "demo/lib/libother.so": builder.library("libother.so", ANSWER % 1),
    }
    python, package = installed(builder, members)
    copies = builder.folder / "copies"
    copies.mkdir()
    run(python, "-c", f"from demo.export import export; export({str(copies)!r})")

    assert answers(python, copies, "librt.so") == [42]
    assert len(list(package.glob("lib/libother-*.split"))) == 1


@pytest.mark.parametrize(
    "finds_data",
    [
        """realpath(info.dli_fname, path); strcpy(strrchr(path, '/'), "/builtins.bc");""",
        """strcpy(path, info.dli_fname); strcpy(strstr(path, "libcore.so"), "builtins.bc");""",
    ],
)
def test_a_library_finds_the_data_beside_it(builder, finds_data):
    source = f"""{HEADERS} {LARGE}
        int answer(void) {{
          Dl_info info; char path[5000];
          dladdr(answer, &info); {finds_data}
          return access(path, R_OK);
        }}"""
    library = builder.library("libcore.so.1", source)
    members = {"demo/libcore.so": library, "demo/libcore.so.1": library, "demo/builtins.bc": ""}
    python, package = installed(builder, members, "--link-mode=symlink")
    assert answers(python, package, "libcore.so.1") == [0]


@pytest.mark.parametrize("more", ["", 'char *message = "LLVM ERROR: ";'])
def test_a_driver_finds_the_program_beside_it(builder, more):
    source = f"""{HEADERS} {LARGE} {more}
        int main(int count, char **words) {{
          char path[5000] = {{0}};
          readlink("/proc/self/exe", path, 4096);
          strcpy(strrchr(path, '/'), "/backend");
          return execv(path, words);
        }}"""
    members = {
        "demo/bin/driver": builder.program("driver", source),
        "demo/bin/backend": builder.program("backend", "int main(void) { return 3; }"),
    }
    _, package = installed(builder, members, "--link-mode=symlink")
    run(package / "bin/driver", status=3)


@pytest.mark.parametrize(("pattern", "stays"), [("lib*", True), ("lib*.so*", False)])
def test_a_search_of_the_packages_folder_finds_a_library_once(builder, pattern, stays):
    code = f"import pathlib\nprint(len(list(pathlib.Path(__file__).parent.glob('{pattern}'))))"
    members = {"demo/__init__.py": code, "demo/libcore.so": builder.library("libcore.so", LARGE)}
    members["demo/other.so"] = builder.library("other.so", ANSWER % 1)
    log, out = split(builder, members)
    for wheel in out.glob("*.whl"):
        archive.unpack(wheel, builder.folder / "site")
    assert run(sys.executable, "-c", "import demo", cwd=builder.folder / "site") == "1\n"
    assert ("would find it twice" in log) == stays


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_a_program_that_is_linked_against_a_stand_in_exports_its_callback(builder, linker):
    source = LARGE + "int callback(void); int answer(void) { return callback(); }"
    _, out = split(builder, {"demo/libcore.so": builder.library("libcore.so", source)})
    for wheel in out.glob("*.whl"):
        archive.unpack(wheel, builder.folder / "site")
    (builder.folder / "libcore.so").unlink()
    folder = builder.folder / "site/demo"
    flags = (f"-fuse-ld={linker}", f"-L{folder}", "-lcore", f"-Wl,-rpath,{folder}")
    builder.program("user", PRINTS + "int callback(void) { return 42; }", *flags)
    assert (folder / "libcore.so").stat().st_size < 100_000
    assert run(builder.folder / "user") == "42"
