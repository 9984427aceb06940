"""Each rule for ELF files, on files that a real compiler broke in that way."""

import json
import struct
import sys

import pytest
from support.audit import findings, found
from support.native import NativeBuilder
from support.project import run
from support.wheels import make_wheel

from wheelyard._config.model import Settings
from wheelyard._config.tables.cuda import Cuda
from wheelyard._config.tables.repair import Repair

pytestmark = pytest.mark.usefixtures("without_twine")

M = "demo/m.so"
INIT = "int PyInit_m(void) { return 0; }\n"
CALLS = "int helper(void); int use(void) { return helper(); }\n"
HELPER = "int helper(void) { return 0; }"
CXX_INIT = f'extern "C" {INIT}'
ORIGIN = "-Wl,-rpath,$ORIGIN"
ABI3 = "cp310-abi3-manylinux_2_28_x86_64"


def calling(name, declaration=None):
    declaration = declaration or f'extern "C" int {name}();'
    return f"{declaration} int f() {{ throw {name}(); }}"


@pytest.fixture
def wheel(builder):
    def make(members, code="from . import m", tag=ABI3, **options):
        return make_wheel(builder.folder, {"demo/__init__.py": code, **members}, tag, **options)

    return make


@pytest.fixture
def needing(builder):
    """Return a binary that needs a library of the given name, which is left on disk."""

    def make(library, *flags, name="m.so", source=INIT + CALLS):
        builder.library(library, HELPER)
        return builder.library(name, source, "-s", f"-l:{library}", *flags)

    return make


def test_a_library_is_missing_or_out_of_reach(builder, wheel, needing):
    module = needing("libhelper.so", f"-Wl,-rpath,{builder.folder}")
    assert found(wheel({M: module})) == {("unresolved-library", M)}
    assert ("search-path", M) in found(wheel({M: module}), severity="warning")
    members = {M: module, "demo/lib/libhelper.so": builder.library("libhelper.so", HELPER)}
    assert "out of reach" in findings(wheel(members))[0]["message"]
    preloads = "import ctypes\nctypes.CDLL(__path__[0] + '/lib/libhelper.so')\nfrom . import m"
    assert found(wheel(members, preloads)) == set()


@pytest.mark.parametrize(("tags", "errors"), [("disable", 0), ("enable", 1)])
def test_rpath_is_inherited_and_runpath_is_not(builder, wheel, tags, errors):
    members = {
        "demo/lib/libend.so": builder.library("libend.so", "int end;"),
        "demo/lib/libmid.so": builder.library("libmid.so", HELPER, "-lend"),
        M: builder.library(
            "m.so", INIT + CALLS, "-lmid", f"-Wl,--{tags}-new-dtags,-rpath,$ORIGIN/lib"
        ),
    }
    assert list(found(wheel(members))) == [("unresolved-library", "demo/lib/libmid.so")] * errors


def test_a_plugin_is_an_error_only_once_code_names_it(builder, wheel, needing):
    plugin = needing("libtinfo.so.5", name="libplug.so", source=CALLS)
    members = {M: builder.library("m.so", INIT), "demo/libplug.so": plugin}
    assert found(wheel(members)) == set()
    assert found(wheel(members, "CDLL('libplug.so')")) == {
        ("unresolved-library", "demo/libplug.so")
    }


@pytest.mark.parametrize("library", ["libcuda.so.1", "libcudart.so.12", "libnvrtc.so.13"])
@pytest.mark.parametrize(
    ("code", "fails"),
    [
        ("from . import m", False),
        ("from . import gpu", True),
        ("def load():\n  CDLL('libside.so')\nload()", True),
        ("def load():\n  CDLL('libside.so')", False),
        ("try:\n  from . import gpu\nexcept OSError:\n  pass", False),
        ("try:\n  from . import gpu\nexcept OSError:\n  raise ImportError", True),
    ],
)
def test_only_what_import_loads_must_do_without_cuda(builder, wheel, needing, library, code, fails):
    members = {
        M: builder.library("m.so", INIT),
        "demo/libside.so": needing(library, name="libside.so", source=CALLS),
        "demo/gpu.py": "lib = CDLL('libside.so')",
    }
    assert list(found(wheel(members, code))) == [("gpu-at-import", "demo/libside.so")] * fails


def test_a_module_whose_import_may_fail_is_optional(builder, wheel, needing):
    members = {M: builder.library("m.so", INIT), "demo/pool.so": needing("libtbb.so.12")}
    guarded = "def start():\n  try:\n    from . import pool\n  except ImportError:\n    pass\n"
    assert found(wheel(members, guarded)) == set()
    plain = guarded + "def stop():\n  import demo.pool"
    assert found(wheel(members, plain)) == {("unresolved-library", "demo/pool.so")}


def test_a_weak_use_of_a_newer_function_is_fine(builder, wheel):
    tag, name = "cp310-abi3-manylinux2014_x86_64", "__cxa_thread_atexit_impl"
    source = f"int {name}() __attribute__((weak)); void *p = {name};"
    builder.library("m.so", INIT + source, "-nostdlib")
    builder.tool("patchelf", "--add-needed", "libc.so.6", "m.so")
    assert found(wheel({M: (builder.folder / "m.so").read_bytes()}, tag=tag)) == set()


def test_the_driver_is_found_through_a_bundled_library(builder, wheel, needing):
    middle = needing("libcuda.so.1", name="libmid.so", source=CALLS)
    members = {"demo/libmid.so": middle, M: builder.library("m.so", INIT, "-lmid", ORIGIN)}
    assert found(wheel(members)) == {("gpu-at-import", "demo/libmid.so")}


def test_a_dependency_may_provide_a_library_and_needs_a_bound(builder, wheel, needing):
    members = {M: needing("libz3.so.4")}
    assert found(wheel(members, metadata="Requires-Dist: numpy\n")) == {("unresolved-library", M)}
    declared = Settings(repair=Repair(provided_by={"z3-solver": ("libz3*",)}))
    elsewhere = wheel(members, metadata="Requires-Dist: z3-solver; sys_platform == 'win32'\n")
    assert found(elsewhere, settings=declared) == {("unresolved-library", M)}
    bounded = wheel(members, metadata="Requires-Dist: z3-solver>=4,<5\n")
    assert findings(bounded, settings=declared) == []
    unbounded = wheel(members, metadata="Requires-Dist: z3-solver>=4\n")
    (finding,) = findings(unbounded, settings=declared)
    assert finding["rule"] == "unbounded-provider"
    odd = wheel(members, metadata="Requires-Dist: prover==1.0\n")
    assert (
        found(odd, settings=Settings(repair=Repair(provided_by={"prover": ("libz3*",)}))) == set()
    )
    sibling = {"prover/libz3.so.4": builder.library("libz3.so.4", HELPER)}
    assert found(odd, make_wheel(builder.folder, sibling, name="prover")) == set()


@pytest.mark.parametrize(
    ("name", "rule", "severity"),
    [
        ("libcuda-0123abcd.so.550.1", "bundled-driver", "error"),
        ("libnvidia-ml.so.1", "bundled-driver", "error"),
        ("libnvrtc-0123abcd.so.13", "bundled-driver", "error"),
        ("libcudart-0123abcd.so.13", "bundled-driver", "warning"),
        ("libcudart_stub.so", "cuda-stub-name", "warning"),
        ("libMLIRPythonSupport-mlir.so", "nanobind-domain", "warning"),
        ("libLLVM.so.21", "bundled-licence", "error"),
    ],
)
def test_a_harmful_name(builder, wheel, name, rule, severity):
    members = {f"demo/{name}": builder.library(name, HELPER)}
    assert (rule, f"demo/{name}") in found(wheel(members), severity=severity)


@pytest.mark.parametrize(
    ("source", "flags", "rule", "severity"),
    [
        ("", ["-Wl,-z,execstack"], "executable-stack", "error"),
        ("", ["-Wl,-z,nognustack"], "executable-stack", "error"),
        ("", ["-Wl,-z,max-page-size=512,-z,common-page-size=512"], "alignment", "error"),
        ("", ["-march=x86-64-v3", "-mneeded", "-fuse-ld=bfd"], "cpu-features", "error"),
        ("", ["-march=skylake", "-frecord-gcc-switches"], "cpu-features", "error"),
        ("", ["-g"], "debug-data", "warning"),
        ("", ["-Wl,-rpath,lib"], "search-path", "error"),
        ("namespace mlir { int registry; }", [], "llvm-exports", "warning"),
        ('extern "C" void __cxa_guard_acquire() {}', [], "cxx-runtime-exports", "warning"),
        (
            calling("llvm::checks", "namespace llvm { int checks(); }"),
            [],
            "undefined-symbol",
            "error",
        ),
        (
            calling("std::too_new", "namespace std { int too_new(); }"),
            [],
            "undefined-symbol",
            "error",
        ),
        (calling("gettid"), [], "undefined-symbol", "error"),
        (calling("PyFrame_GetLasti"), [], "stable-abi", "error"),
        (calling("PyType_GetName"), [], "stable-abi", "error"),
    ],
)
def test_a_module_that_was_built_wrongly(builder, wheel, source, flags, rule, severity):
    module = builder.library("m.so", CXX_INIT + source, *flags, language="cpp")
    assert found(wheel({M: module}), severity=severity) == {(rule, M)}


def test_what_python_and_glibc_define_needs_no_link(builder, wheel):
    source = """
        int PyLong_AsLong(), pthread_yield(), optional() __attribute__((weak));
        double j0(double);
        int f(double x) { return PyLong_AsLong() + pthread_yield() + j0(x) + optional(); }"""
    assert findings(wheel({M: builder.library("m.so", INIT + source, "-nostdlib", "-s")})) == []


def test_a_symbol_or_its_version_is_absent_from_the_bundled_library(builder, wheel):
    def helper(source, version):
        (builder.folder / "map").write_text(f"{version} {{ *; }};")
        return builder.library("libhelper.so", source, "-Wl,--version-script=map")

    right = helper(HELPER, "V2")
    members = {M: builder.library("m.so", INIT + CALLS, "-lhelper", ORIGIN)}
    assert found(wheel(members | {"demo/libhelper.so": right})) == set()
    for wrong in (helper("int other;", "V2"), helper(HELPER, "V1")):
        assert found(wheel(members | {"demo/libhelper.so": wrong})) == {("undefined-symbol", M)}


def test_a_module_with_versions_and_no_soname_owns_no_unversioned_symbol(builder, wheel):
    helper = builder.library("libhelper.so", HELPER)
    (builder.folder / "map").write_text("V1 { use; };")
    flags = ("-shared", "-lhelper", ORIGIN, "-Wl,--version-script=map")
    module = builder.program("m.so", INIT + CALLS, *flags)
    assert found(wheel({M: module, "demo/libhelper.so": helper})) == set()


def test_stable_abi_agrees_with_abi3audit(builder, wheel):
    for name in ("PyLong_AsLong", "PyType_GetName", "PyFrame_GetLasti"):
        source = INIT + f"int {name}(); int f() {{ return {name}(); }}"
        file = wheel({"demo/m.abi3.so": builder.library("m.so", source)})
        report = builder.folder / "report.json"
        run(
            sys.executable,
            "-m",
            "abi3audit",
            "-R",
            "-o",
            report,
            file,
            status=int(bool(found(file))),
        )
        assert json.loads(report.read_text())["specs"]


@pytest.mark.parametrize(
    ("member", "tag", "rule"),
    [
        (M, "py3-none-any", "architecture"),
        (M, "cp310-abi3-manylinux_2_28_aarch64", "architecture"),
        (M, "cp310-abi3-macosx_11_0_x86_64", "architecture"),
        (M, "cp310-abi3-manylinux2014_x86_64", "symbol-version"),
        ("demo/m.cpython-310-x86_64-linux-gnu.so", ABI3, "abi-tag"),
        ("demo/m.cpython-311-x86_64-linux-gnu.so", "cp312-cp312-manylinux_2_28_x86_64", "abi-tag"),
        ("demo/m.cpython-312-aarch64-linux-gnu.so", "cp312-cp312-manylinux_2_28_x86_64", "abi-tag"),
        ("demo/m.cpython-314-x86_64-linux-gnu.so", "cp314-cp314t-manylinux_2_28_x86_64", "abi-tag"),
        ("demo/m.abi3.so", "cp314-cp314t-manylinux_2_28_x86_64", "abi-tag"),
    ],
)
def test_a_module_contradicts_the_tag(builder, wheel, member, tag, rule):
    source = "#include <sys/random.h>\nint f(char *p) { return getrandom(p, 1, 0); }"  # glibc 2.25
    assert found(wheel({member: builder.library("m.so", INIT + source)}, tag=tag)) == {
        (rule, member)
    }


def test_aarch64_needs_64k_pages_unless_it_is_a_runtime_for_another_target(
    context, project, builder, wheel
):
    arm = NativeBuilder(context, project, "aarch64")
    tag = "cp310-abi3-manylinux_2_28_aarch64"
    assert found(wheel({M: arm.library("m.so", INIT)}, tag=tag)) == set()
    small = arm.library("librt.so", HELPER, "-Wl,-z,max-page-size=4096")
    assert found(wheel({"demo/librt.so": small}, tag=tag)) == {("alignment", "demo/librt.so")}
    assert found(wheel({M: builder.library("m.so", INIT), "demo/arm/librt.so": small})) == set()


def test_a_shifted_segment(builder, wheel):
    module = bytearray(builder.library("m.so", INIT))
    first = next(at for at in range(64, 1000, 56) if module[at] == 1)
    struct.pack_into(
        "<Q", module, first + 56 + 8, struct.unpack_from("<Q", module, first + 64)[0] + 8
    )
    assert ("alignment", M) in found(wheel({M: bytes(module)}))


def test_libpython_even_when_bundled(builder, wheel, needing):
    name = "libpython3.10.so.1.0"
    members = {M: needing(name, ORIGIN)}
    assert found(wheel(members)) == {("libpython", M)}
    assert found(wheel(members | {f"demo/{name}": builder.library(name, HELPER)})) == {
        ("libpython", M)
    }


@pytest.mark.parametrize(
    ("source", "soname", "kind"),
    [(HELPER, "liba.so", "contents"), ("int other;", "liba.so", "soname")],
)
def test_a_library_is_stored_twice(builder, wheel, source, soname, kind):
    members = {"demo/liba.so": builder.library("liba.so", HELPER, "-s")}
    members["demo/lib/liba.so.1"] = builder.library(soname, source, "-s")
    (finding,) = findings(wheel(members))
    assert f"the same {kind} as demo/liba.so" in finding["message"]


@pytest.mark.parametrize(("mode", "fails"), [(0o100755, False), (0o100644, True), (0o755, True)])
def test_a_program_needs_both_bits(builder, wheel, mode, fails):
    members = {"demo/tool": builder.program("tool", "int main() {}")}
    assert (
        list(found(wheel(members, modes={"demo/tool": mode}))) == [("run-bit", "demo/tool")] * fails
    )


def test_declared_gpu_targets_need_device_code(builder, wheel):
    file = wheel({M: builder.library("m.so", INIT)})
    assert found(file, settings=Settings(cuda=Cuda())) == {("unused-cuda", "")}
    assert found(file, settings=Settings(cuda=Cuda(targets=("sm_90",)))) == {
        ("gpu-targets", ""),
        ("unused-cuda", ""),
    }


def test_the_compiler_refuses_the_builders_own_cpu(builder):
    (builder.folder / "a.c").write_text("int a;")
    output = run("gcc", "-c", "-march=native", "a.c", cwd=builder.folder, env=builder.env, status=1)
    assert "users have other CPUs" in output
