"""`wheelyard repair` and `repack` on wheels without LLVM."""

import json
import os
import random
import re
import sys
import zipfile

import pytest
from elftools.elf.elffile import ELFFile
from support import wheels
from support.native import NativeBuilder, opens
from support.project import PACKAGE_DATA, plain_venv, run

from wheelyard._core import tarballs
from wheelyard._systems.linux.binary import elf

SIBLING = "wheelyard_test_sibling"
TOP = "int helper(void); int top(void) { return helper(); }"


def helper(builder, value, name="libhelper.so"):
    return builder.library(name, f"int helper(void) {{ return {value}; }}")


def package(builder, *flags, name="demo"):
    return {
        f"{name}/__init__.py": opens("top.so"),
        f"{name}/top.so": builder.library("top.so", TOP, *flags),
    }


def test_an_outside_library_is_bundled_and_no_absolute_path_stays(builder):
    helper(builder, 7)
    site = builder.repair(package(builder, "-lhelper", f"-Wl,-rpath,{builder.folder}"))
    (builder.folder / "libhelper.so").unlink()
    assert "plain repair" in builder.log
    assert "found no licence text for the bundled libhelper" in builder.log
    assert builder.python("import demo; print(demo.lib.top())", site) == "7\n"
    assert str(builder.folder).encode() not in (site / "demo/top.so").read_bytes()
    shown = " ".join(run(sys.executable, "-m", "auditwheel", "show", builder.wheel).split())
    assert f'"{builder.wheel.stem.split(".")[-1]}"' in shown


def test_a_missing_library_is_named_and_can_be_excluded(builder):
    helper(builder, 7)
    members = package(builder, "-lhelper")
    builder.repair(members, status=1)
    assert "top.so needs libhelper.so" in builder.log
    site = builder.repair(members, "--exclude", "libhelp*")
    assert "libhelper.so" in elf.require(site / "demo/top.so").needed


def test_two_wheels_with_one_soname_each_get_their_own_library(builder):
    sites = []
    for name, value in (("one", 1), ("two", 2)):
        helper(builder, value)
        members = package(builder, "-lhelper", f"-Wl,-rpath,{builder.folder}", name=name)
        sites.append(builder.repair(members, name=name))
    assert builder.python("import one, two; print(one.lib.top(), two.lib.top())", *sites) == "1 2\n"


def test_programs_get_their_executable_bit_and_their_libraries(builder, tmp_path):
    members = {"demo/libhelper.so": helper(builder, 7)}
    tool = builder.program(
        "tool", "int helper(void); int main(void) { return helper(); }", "-lhelper"
    )
    builder.repair(members | {"demo/bin/tool": tool, "demo-1.0.data/scripts/tool": tool})
    venv = plain_venv(tmp_path / "venv", builder.wheel).parents[1]
    run(venv / "bin/tool", status=7)
    run(next(venv.glob("lib/*/site-packages/demo/bin/tool")), status=7)


def test_a_crash_address_is_symbolised_from_the_debug_archive(builder, tmp_path):
    source = "static int inner(int *p) {\n  return *p;\n}\nvoid *where(void) { return inner; }"
    site = builder.repair(
        {
            "demo/__init__.py": opens("top.so"),
            "demo/top.so": builder.library("top.so", source, "-g"),
        }
    )
    code = """
import demo
demo.lib.where.restype = ctypes.c_size_t
base = next(line for line in open("/proc/self/maps") if "top.so" in line).split("-")[0]
print(hex(demo.lib.where() - int(base, 16)))"""
    stripped = elf.require(site / "demo/top.so")
    assert not any(part.name.startswith((".debug", ".symtab")) for part in stripped.sections)
    tarballs.unpack(next(builder.wheel.parent.glob(".debug/*.tar.zst")), tmp_path / "debug")
    debug = tmp_path / f"debug/.build-id/{stripped.build_id[:2]}/{stripped.build_id[2:]}.debug"
    addr2line = builder.compiler.locked.prefix / "bin/x86_64-conda-linux-gnu-addr2line"
    assert re.match(
        r"inner\n.*top.so.c:1", run(addr2line, "-fe", debug, builder.python(code, site).strip())
    )


@pytest.mark.parametrize(("arch", "page"), [("x86_64", 4096), ("aarch64", 65536)])
def test_segments_stay_aligned_to_the_largest_page(context, project, arch, page):
    builder = NativeBuilder(context, project, arch)
    site = builder.repair(
        {"demo/lib/libhelper.so": helper(builder, 7)} | package(builder, "-lhelper")
    )
    files = list(site.rglob("*.so"))
    assert len(files) == 2
    for file in files:
        with file.open("rb") as stream:
            for load in ELFFile(stream).iter_segments("PT_LOAD"):
                assert load["p_align"] >= page
                assert (load["p_vaddr"] - load["p_offset"]) % page == 0


def test_equal_inputs_give_equal_bytes(builder, tmp_path):
    builder.repair({"demo/lib/libhelper.so": helper(builder, 7)} | package(builder, "-lhelper"))
    script = 'umask 077; exec taskset -c 0 "$0" -m wheelyard repair "$1" -w again'
    run("sh", "-c", script, sys.executable, builder.raw, cwd=tmp_path, env={"TZ": "Asia/Tokyo"})
    assert (tmp_path / "again" / builder.wheel.name).read_bytes() == builder.wheel.read_bytes()


def test_a_library_from_another_wheel_is_left_out_and_found_there(builder, project, tmp_path):
    shared = "inline int &count() { static int n; return n; }\n"
    library = builder.library(
        "libsib.so", shared + 'extern "C" void bump() { ++count(); }', language="cpp"
    )
    wheels.make_wheel(tmp_path, {"sib/lib/libsib.so": library}, name=SIBLING)
    source = shared + 'extern "C" void bump(); extern "C" int top() { return bump(), count(); }'
    table = f'repair.provided-by.{SIBLING} = ["libsib*"]\n{PACKAGE_DATA}'
    project.package(table, opens("top.so") + "assert lib.top() == 1")
    (project.root / "demo/top.so").write_bytes(
        builder.library("top.so", source, "-lsib", language="cpp")
    )
    env = {"UV_FIND_LINKS": str(tmp_path)}
    assert "which the wheel does not depend on" in project.wheelyard("wheels", env=env, status=1)
    project.edit(
        "pyproject.toml", 'version = "1.0"', f'version = "1.0"\ndependencies = ["{SIBLING}"]'
    )
    project.wheelyard("release", env=env)
    assert not any("libsib" in name for name in wheels.names(project.wheel))


def test_a_binary_that_needs_a_newer_glibc_fails_by_name(builder, project):
    (builder.folder / "new.map").write_text("GLIBC_2.34 { shiny; };")
    builder.library("libm.so.6", "void shiny(void) {}", "-Wl,--version-script=new.map")
    library = builder.library(
        "top.so", "void shiny(void); void top(void) { shiny(); }", "./libm.so.6"
    )
    project.package(PACKAGE_DATA)
    (project.root / "demo/top.so").write_bytes(library)
    assert "top.so: shiny@GLIBC_2.34" in project.wheelyard("wheels", status=1)


def test_auditwheels_command_line_works(builder, project):
    helper(builder, 7)
    members = package(builder, "-lhelper")
    raw = [wheels.make_wheel(project.root, members, "py3-none-linux_x86_64", name) for name in "ab"]
    env = {"AUDITWHEEL_PLAT": "manylinux_2_28_x86_64", "AUDITWHEEL_LD_LIBRARY_PATH": "."}
    flags = ("--only-plat", "--no-strip", "-L", "/lib", "-z", "0", "--json")
    output = project.wheelyard("repair", *raw, *flags, env=env)
    report = json.JSONDecoder().raw_decode(output, output.index('{\n "format"'))[0]
    assert [entry["output"] for entry in report["wheels"]] == [
        f"wheelhouse/{name}-1.0-py3-none-manylinux_2_28_x86_64.whl" for name in "ab"
    ]
    changes = {change["action"]: change["member"] for change in report["wheels"][0]["changes"]}
    assert changes["bundled"].startswith("a/lib/libhelper-")
    assert "stripped" not in changes
    with zipfile.ZipFile(project.root / report["wheels"][0]["output"]) as result:
        assert result.getinfo(changes["bundled"]).compress_type == zipfile.ZIP_STORED


def compressible(size):
    words = [os.urandom(4).hex() for _ in range(3000)]
    return " ".join(random.Random(1).choices(words, k=size // 9)).encode()


def test_repack_keeps_the_members_and_works_only_as_hard_as_the_budget_needs(project):
    members = {"demo/": "", "demo/text": compressible(900_000), "demo/ünï": "x"}
    wheel = wheels.make_wheel(project.root, members, "py3-none-win_amd64")
    project.wheelyard("repack", wheel, "-w", "easy")
    easy = (project.root / "easy" / wheel.name).stat().st_size
    assert easy <= wheel.stat().st_size
    assert "which is over" in project.wheelyard(
        "repack", wheel, "-w", "hard", "--max-size", easy - 1
    )
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(project.root / "hard" / wheel.name) as new:
        assert [(n, new.read(n)) for n in new.namelist()] == [
            (n, old.read(n)) for n in old.namelist()
        ]
        assert not any(member.flag_bits & 8 or member.extra for member in new.infolist())
    assert "still over" in project.wheelyard("repack", wheel, "-w", "no", "--max-size", 9, status=1)
    assert list(project.root.glob("no/*")) == []
    assert "would replace" in project.wheelyard("repack", wheel, "-w", ".", status=2)
