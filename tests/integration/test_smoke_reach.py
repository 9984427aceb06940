"""The smoke test reaches modules as users do, and starts the programs inside a package."""

import pytest
from support.wheels import make_wheel

from wheelyard._config import load
from wheelyard._core.errors import WheelyardError
from wheelyard._smoke import standalone

LIBC = "#include <stdlib.h>\n#include <unistd.h>\n"
AT_START = LIBC + "__attribute__((constructor)) static void first(void) {{ {0}; }}"
HELPER = "int helper(void) { return 0; }"
# A module of the stable ABI, written without Python's headers. It fails if its condition holds.
MODULE = """
    void *PyModuleDef_Init(void *), *PyImport_ImportModule(const char *);
    extern void *PyExc_ImportError;
    int helper(void);
    void PyErr_Print(void), PyErr_SetString(void *, const char *);
    static struct {{ long count; void *head[4]; const char *name; void *rest[7]; }} definition =
        {{1, {{0}}, "{0}"}};
    void *PyInit_{0}(void) {{ return ({1}) ? 0 : PyModuleDef_Init(&definition); }}
    """
REGISTERS = 'getenv("REGISTERED") ? abort(), 1 : setenv("REGISTERED", "1", 1)'
# What NumPy's header does.
IMPORT_ARRAY = """!PyImport_ImportModule("numpy._core")
    && (PyErr_Print(), PyErr_SetString(PyExc_ImportError, "failed to import"), 1)"""


@pytest.fixture
def module(builder):
    def build(name, fails="0", *flags):
        source = LIBC + MODULE.format(name, fails)
        return builder.program(f"{name}.so", source, "-shared", *flags)

    return build


@pytest.fixture
def smoke(context, project, capsys):
    """Test a wheel of the package `demo`, and return the log. Files in bin/ are executable."""

    def check(members, table="", metadata=""):
        members = {f"demo/{name}": data for name, data in {"__init__.py": "", **members}.items()}
        modes = {name: 0o100755 for name in members if "/bin/" in name}
        wheel = make_wheel(project.root, members, modes=modes, metadata=metadata)
        config = load.load(project.configure(f"[tool.wheelyard]\n{table}").root)
        standalone.run(context, config, [wheel], ["3.10"], "")
        return capsys.readouterr().err

    return check


def extra(name, requirement):
    return f'Provides-Extra: {name}\nRequires-Dist: {requirement} ; extra == "{name}"\n'


@pytest.mark.parametrize(
    ("code", "clue"),
    [
        ("from .ext import nothing", "cannot import name"),
        ("from . import ext\nimport undeclared", "put undeclared into the wheel"),
        ("import ctypes; ctypes.CDLL('libgone.so')", "libgone.so"),
        ("try: import numpy\nexcept ImportError: pass\nraise ImportError('broken')", "broken"),
    ],
)
def test_a_package_around_a_module_fails(smoke, module, code, clue):
    members = {"sub/__init__.py": code, "sub/ext.abi3.so": module("ext")}
    with pytest.raises(WheelyardError) as caught:
        smoke(members, metadata=extra("arrays", "numpy"))
    assert "loading demo/sub/ext.abi3.so" in caught.value.cause
    assert clue in caught.value.cause + caught.value.fix


def test_what_needs_an_extra_or_a_driver_is_named(smoke, module, builder, project):
    other = make_wheel(project.root, {"unlike/__init__.py": ""}, "py3-none-any", name="other")
    builder.library("libcuda.so.1", HELPER)
    members = {
        "arrays.abi3.so": module("arrays", IMPORT_ARRAY),
        "a/__init__.py": "import unlike",
        "a/ext.abi3.so": module("ext"),
        "b/__init__.py": "import ctypes; ctypes.CDLL('libcuda.so.1')",
        "b/ext.abi3.so": module("ext"),
        "c/__init__.py": "from . import gpu",
        "c/ext.abi3.so": module("ext"),
        "c/gpu.abi3.so": module("gpu", "helper()", "-l:libcuda.so.1"),
    }
    metadata = extra("more", f"other @ {other.as_uri()}") + extra("arrays", "numpy")
    log = smoke(members, metadata=metadata)
    for line in (
        "arrays.abi3.so needs numpy, which comes with the extra arrays",
        "a/ext.abi3.so needs unlike, which comes with the extra more",
        "b/ext.abi3.so needs libcuda.so.1",
        "c/ext.abi3.so is imported with demo/c/gpu.abi3.so, which needs libcuda.so.1",
    ):
        assert f"passed over: demo/{line}" in log


def test_an_extra_of_its_package_does_not_excuse_a_crash(smoke, module):
    members = {"sub/__init__.py": "import numpy", "sub/ext.abi3.so": module("ext", "abort(), 1")}
    with pytest.raises(WheelyardError, match="SIGABRT"):
        smoke(members, metadata=extra("arrays", "numpy"))


def test_a_module_with_no_entry_point_for_its_name(smoke, module, builder):
    lazy = "def compile():\n    from . import core"
    for members in (
        {"core.so": module("old")},
        {"core.so": builder.library("core.so", HELPER), "api.py": lazy},
    ):
        with pytest.raises(WheelyardError, match="PyInit_core"):
            smoke(members)


def test_a_library_is_not_taken_for_a_module(smoke, module, builder):
    members = {
        "libmany.so": module("inner"),
        "core.so": builder.library("core.so", HELPER),
        "__init__.py": "import ctypes; core = ctypes.CDLL(__path__[0] + '/core.so')",
        "api.py": "from . import core",
    }
    assert "passed: loading demo/libmany.so" in smoke(members)


def test_an_exit_during_a_load(smoke, builder):
    library = builder.library("libquits.so", AT_START.format("exit(0)"))
    for members in ({"libquits.so": library}, {"__init__.py": "raise SystemExit"}):
        with pytest.raises(WheelyardError, match="ended the process before it was done"):
            smoke(members)


def test_two_builds_of_one_module(smoke, module):
    picked = {"__init__.py": "from .fast import ext", "fast/ext.abi3.so": module("ext", REGISTERS)}
    log = smoke({**picked, "plain/ext.abi3.so": module("ext", REGISTERS)})
    assert "passed over: demo/plain/ext.abi3.so is another build of demo/fast/ext.abi3.so" in log
    for name, fails in (("other", REGISTERS), ("ext", "abort(), 1")):
        with pytest.raises(WheelyardError, match=rf"(?s)demo/plain/{name}\.abi3\.so .*SIGABRT"):
            smoke({**picked, f"plain/{name}.abi3.so": module(name, fails)})


def test_a_program_that_aborts(smoke, builder):
    members = {"bin/opt": builder.program("opt", AT_START.format("abort()") + "int main() {}")}
    with pytest.raises(WheelyardError, match=r"(?s)demo/bin/opt --help .*SIGABRT"):
        smoke(members)
    for pattern in ("opt", "demo/bin/*"):
        assert "bin/opt" not in smoke(members, f'smoke.skip-scripts = ["{pattern}"]')


def test_sound_programs(smoke, builder, windows):
    def program(body, *flags):
        source = f"{LIBC} int helper(void); int main(int count, char **words) {{ {body}; }}"
        return builder.program("tool", source, *flags)

    builder.library("libcuda.so.1", HELPER)
    members = {
        "bin/refuses": program("return -2"),
        "bin/takes-a-file": program("if (count > 1) abort(); return 1"),
        "bin/reads": program("char byte; return read(0, &byte, 1)"),
        "bin/serves": program("pause()"),
        "bin/gpu": program("return helper()", "-l:libcuda.so.1"),
        "bin/android": program("", "-Wl,--dynamic-linker=/system/bin/linker64"),
        "bin/tool.exe": windows.program("tool.exe", "int main() {}"),
    }
    log = smoke(members, "smoke.timeout = 3")
    for line in (
        "passed: demo/bin/refuses starts",
        "passed: demo/bin/takes-a-file starts",
        "passed: demo/bin/reads --help",
        "passed over: demo/bin/serves has started, and still runs",
        "passed over: demo/bin/gpu needs libcuda.so.1",
        "passed over: demo/bin/android is for another target",
        "passed over: demo/bin/tool.exe is for another target",
    ):
        assert line in log


def test_only_a_pattern_of_its_path_keeps_a_module_from_being_loaded(smoke, module):
    members = {"gpu/__init__.py": "raise RuntimeError('no GPU')", "gpu/core.so": module("core")}
    with pytest.raises(WheelyardError, match="no GPU"):
        smoke(members, 'smoke.skip-scripts = ["*"]')
    log = smoke(members, 'smoke.skip-scripts = ["demo/gpu/*"]')
    assert "passed over: demo/gpu/core.so is listed in smoke.skip-scripts" in log


@pytest.mark.parametrize("code", ["NEEDS = 'other'", ""])
def test_a_module_gets_another_packages_library_only_if_the_code_names_that_package(
    smoke, module, builder, project, code
):
    """`other` stands for PyTorch, whose import loads libraries that no search path reaches."""
    library = builder.library("libother.so", HELPER)
    members = {"other/__init__.py": "", "other/libother.so": library}
    other = make_wheel(project.root, members, name="other")
    members = {"__init__.py": code, "ext.abi3.so": module("ext", "helper()", "-L.", "-lother")}
    metadata = f"Requires-Dist: other @ {other.as_uri()}\n"
    if code:
        assert "passed: loading demo/ext.abi3.so" in smoke(members, metadata=metadata)
    else:
        with pytest.raises(WheelyardError, match=r"libother\.so"):
            smoke(members, metadata=metadata)


def test_what_only_a_host_can_load_is_named(smoke, builder):
    builder.library("libpython3.10.so.1.0", HELPER)
    python = ("-L.", "-Wl,--no-as-needed", "-l:libpython3.10.so.1.0")
    embedding = builder.library("libembed.so", "int embed(void) { return 0; }", *python)
    main = "int embed(void); int main(void) { return embed(); }"
    tool = builder.program("tool", main, *python, "-lembed", "-Wl,-rpath,$ORIGIN/..")
    runtime = builder.library("librt_asan.so", "void __sanitizer_set_report_path(void) {}")
    log = smoke({"libembed.so": embedding, "bin/tool": tool, "librt_asan.so": runtime})
    assert "libembed.so takes libpython3.10.so.1.0 from the program that links it" in log
    assert "bin/tool needs libpython3.10.so.1.0, which comes with some Pythons" in log
    assert "librt_asan.so is a sanitizer's runtime" in log
