"""The smoke test loads the modules and libraries that the import does not."""

import os

import pytest
from support.native import NativeBuilder, opens
from support.wheels import make_wheel

from wheelyard._config import load
from wheelyard._core.errors import WheelyardError
from wheelyard._smoke import standalone

ABORTS = "void abort(void); __attribute__((constructor)) static void twice(void) { abort(); }"
HELPER = "int helper(void) { return 0; }"
USER = "int helper(void); int use(void) { return helper(); }"
# A module of the stable ABI, written without Python's headers. `check` is defined after it.
MODULE = """
    void *PyModuleDef_Init(void *);
    int check(void);
    static struct {{ long count; void *head[4]; const char *name; void *rest[7]; }} definition =
        {{1, {{0}}, "{0}"}};
    void *PyInit_{0}(void) {{ return check() ? 0 : PyModuleDef_Init(&definition); }}
    """


def module(builder, name, check="0", *flags):
    source = MODULE.format(name) + f"int helper(void); int check(void) {{ return {check}; }}"
    return builder.program(f"{name}.so", source, "-shared", *flags)


@pytest.fixture
def smoke(context, project, capsys):
    """Test a wheel of the package `demo`, and return the log."""

    def check(members, table="", arch="x86_64"):
        members = {f"demo/{name}": data for name, data in {"__init__.py": "", **members}.items()}
        wheel = make_wheel(project.root, members, f"py3-none-manylinux_2_28_{arch}")
        config = load.load(project.configure(f"[tool.wheelyard]\n{table}").root)
        standalone.run(context, config, [wheel], ["3.10"], "")
        return capsys.readouterr().err

    return check


def test_a_library_that_aborts(smoke, builder):
    with pytest.raises(WheelyardError, match=r"(?s)loading demo/lib/libbad.so .*SIGABRT"):
        smoke({"lib/libbad.so": builder.library("libbad.so", ABORTS)})


def test_a_module_whose_failure_the_package_swallows(smoke, builder):
    code = "try:\n  from . import native\nexcept Exception: pass"
    with pytest.raises(WheelyardError, match=r"loading demo/native\.abi3\.so"):
        smoke({"__init__.py": code, "native.abi3.so": module(builder, "native", "1")})


def test_each_has_its_own_process_after_the_import(smoke, builder):
    """Two copies of LLVM's options abort in one process. Each also needs the package's set-up."""
    once = """
        #include <stdlib.h>
        __attribute__((constructor)) static void once(void) {
            if (getenv("REGISTERED") || !getenv("PREPARED")) abort();
            setenv("REGISTERED", "1", 1);
        }"""
    members = {name: builder.library(name, once) for name in ("liba.so", "libb.so")}
    members["__init__.py"] = "import os; os.environ['PREPARED'] = '1'\nfrom . import eager"
    members["eager.abi3.so"] = module(builder, "eager")
    members["extra/__init__.py"] = ""
    members["extra/lazy.abi3.so"] = module(builder, "lazy")
    log = smoke(members)
    for name in ("liba.so", "libb.so", "extra/lazy.abi3.so"):
        assert f"passed: loading demo/{name} on Python 3.10\n" in log
        assert f"passed: loading demo/{name} on Python 3.10 with glibc 2.28" in log
    assert "eager" not in log


def test_what_cannot_be_loaded_here_is_named(smoke, builder, windows):
    for name in ("libcuda.so.1", "libvendor.so.1"):
        builder.library(name, HELPER)
    members = {
        "libgpu.so": builder.library("libgpu.so", USER + ABORTS, "-l:libcuda.so.1"),
        "libabove.so": builder.library("libabove.so", ABORTS, "-lgpu", "-Wl,-rpath,$ORIGIN"),
        "libopt.so": builder.library("libopt.so", USER, "-l:libvendor.so.1"),
        "runtime.dll": windows.library("runtime.dll", HELPER),
        "host": builder.program("host", HELPER + "int main() {}", "-rdynamic"),
        "libplugin.so": builder.library("libplugin.so", USER),
        "libpass.so": builder.library(
            "libpass.so", "int in_opt(void); int llvmGetPassPluginInfo(void) { return in_opt(); }"
        ),
        "both.cpython-310-x86_64-linux-gnu.so": module(builder, "both"),
        "both.cpython-311-x86_64-linux-gnu.so": module(builder, "both", "1"),
        "paths.py": "PLUGINS = ['libplugin.so', 'libpass.so']",
    }
    log = smoke(members, 'repair.exclude = ["libvendor*"]')
    for line in (
        "libgpu.so needs libcuda.so.1",
        "libabove.so needs libcuda.so.1",
        "libopt.so needs libvendor.so.1",
        "runtime.dll is for another target",
        "libplugin.so takes symbols from its host, host",
        "libpass.so takes symbols from a host outside the wheel",
        "both.cpython-311-x86_64-linux-gnu.so is for another Python",
    ):
        assert f"passed over: demo/{line}" in log
    assert "passed: loading demo/both.cpython-310" in log


def test_what_is_lacking_is_no_excuse(smoke, builder):
    helper = builder.library("libhelper.so", HELPER)
    linked = builder.library("libuser.so", USER, "-lhelper")
    unlinked = builder.library("libcuda_like.so", USER)
    for members, clue in (
        ({"libuser.so": linked}, "libhelper.so: cannot open"),
        ({"libuser.so": linked, "far/libhelper.so": helper}, "libhelper.so: cannot open"),
        ({"libcuda_like.so": unlinked, "late.py": opens("libcuda_like.so")}, "symbol: helper"),
        ({"m.abi3.so": module(builder, "m", "helper()"), "libhelper.so": helper}, "symbol: helper"),
    ):
        with pytest.raises(WheelyardError, match=clue):
            smoke(members)


def test_a_waiver_of_the_audit_holds_here_too(smoke, builder):
    builder.library("libhelper.so", HELPER)
    table = '[[tool.wheelyard.audit.waive]]\nrule = "unresolved-library"\nmember = "demo/*"\n'
    members = {"libuser.so": builder.library("libuser.so", USER, "-lhelper")}
    assert "has a waiver of unresolved-library: Ours." in smoke(members, table + 'reason = "Ours."')


def test_a_library_may_rely_on_what_is_loaded_before_it(smoke, builder):
    """One is found by its user's RPATH, and the other is loaded by Python code that runs later."""
    members = {"libs/libhelper.so": builder.library("libhelper.so", HELPER)}
    members["libs/libinner.so"] = builder.library("libinner.so", USER, "-lhelper")
    rpath = "-Wl,--disable-new-dtags,-rpath,$ORIGIN/libs"
    members["libouter.so"] = builder.library("libouter.so", "int outer;", "-linner", rpath)
    members["late.abi3.so"] = module(builder, "late", "helper()", "-lhelper")
    members["api.py"] = opens("libs/libhelper.so") + "from . import late"
    log = smoke(members)
    assert "passed: loading demo/libouter.so" in log
    assert "passed: loading demo/late.abi3.so" in log


def test_a_split_wheel(context, project, builder, capsys):
    """The stand-in at a moved library's path leads on to it, so its constructor runs."""

    def smoke_split(source):
        table = f'char table[] = "{os.urandom(1_500_000).hex()}"; {source}'  # Worth moving.
        members = {"demo/__init__.py": "", "demo/libbig.so": builder.library("libbig.so", table)}
        whole = make_wheel(project.root, members)
        project.wheelyard("split", whole, "-w", "parts")
        wheels = sorted(project.root.glob("parts/*.whl"))
        assert len(wheels) == 2
        standalone.run(context, load.check(project.root, {}), wheels, ["3.10"], "")

    smoke_split("")
    log = capsys.readouterr().err
    assert "passed: loading demo/libbig.so" in log
    assert ".split" not in log
    with pytest.raises(WheelyardError, match="SIGABRT"):
        smoke_split(ABORTS)


def test_under_qemu(smoke, context, project, builder):
    arm = NativeBuilder(context, project, "aarch64")
    members = {"libx86.so": builder.library("libx86.so", ABORTS), "m.abi3.so": module(arm, "m")}
    log = smoke(members, arch="aarch64")
    assert "passed: loading demo/m.abi3.so on Python 3.10 under QEMU" in log
    assert "passed over: demo/libx86.so is for another target" in log
    with pytest.raises(WheelyardError, match=r"loading demo/libbad\.so .* under QEMU failed"):
        smoke({"libbad.so": arm.library("libbad.so", ABORTS)}, arch="aarch64")
