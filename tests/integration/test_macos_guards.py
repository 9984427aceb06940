"""The smoke test's guards on macOS. Neither dyld nor the sandbox runs here.

The binaries are real. A script stands for Python, and writes a trace in dyld's format.
"""

from types import SimpleNamespace

import pytest

from wheelyard._config.model import Settings
from wheelyard._config.tables.repair import Repair
from wheelyard._core import files
from wheelyard._core.errors import CommandError, WheelyardError
from wheelyard._smoke import passing_over
from wheelyard._smoke.installed import InstalledWheel
from wheelyard._smoke.surroundings import Surroundings
from wheelyard._smoke.test_env import Guard, SmokeStep
from wheelyard._systems import platforms
from wheelyard._systems.macos import sandbox
from wheelyard._systems.macos.smoke import MacTestEnv

ZLIB = "int inflate(void) { return 0; }"
USER = "int inflate(void); int use(void) { return inflate(); }"
# It has loaded itself, the system's library and each of its arguments.
PYTHON = """#!/bin/sh
[ "$DYLD_PRINT_LIBRARIES" ] || exit 0
for file in "$0" /usr/lib/libSystem.B.dylib "$@"; do
  echo "dyld[$$]: <4C4C44A5-5555-3144-A1B2-0123456789AB> $file" >> "$DYLD_PRINT_TO_FILE"
done
"""
OPEN_SANDBOX = """#!/bin/sh
while [ "$1" = -D ] || [ "$1" = -p ]; do shift 2; done
"$@"
status=$?
echo $status > "$0.status"
exit $status
"""
FILES = {
    "module": "test/site/demo/_native.so",
    "bundled": "test/site/demo/libz.1.dylib",
    "of a dependency": "test/site/other/_native.so",
    "stdlib": "conda python/lib/lib-dynload/zlib.so",
    "conda": "conda python/lib/libz.1.3.dylib",
    "homebrew": "homebrew/libz.1.3.dylib",
}


@pytest.fixture
def guards(context, mac, tmp_path):
    zlib = mac.library("libz.dylib", ZLIB, install_name="@rpath/libz.1.dylib")
    user = mac.library("user.so", USER, "-lz")
    for name in FILES.values():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(user if name.endswith(".so") else zlib)
    prefix = tmp_path / "conda python"
    files.write_script(prefix / "python", PYTHON)
    python = SimpleNamespace(version="3.12", target=SimpleNamespace(prefix=prefix))
    venv = SimpleNamespace(bin=prefix, site=prefix, interpreter=prefix / "python", python=python)
    installed = InstalledWheel([tmp_path / FILES[name] for name in ("module", "bundled")], None)
    platform = platforms.named("macos-arm64")
    test_env = MacTestEnv(context, platform, Settings(), tmp_path / "test", installed, venv)

    def load(*names):
        paths = [str(tmp_path / FILES[name]) for name in names]
        test_env.check(SmokeStep("the test", ["python", *paths], tmp_path, "correct it."))

    test_env.load = load
    return test_env


@pytest.mark.parametrize(
    "loaded",
    [
        ["module", "bundled"],
        ["stdlib", "conda", "module", "bundled"],
        ["of a dependency", "homebrew"],
    ],
)
def test_libraries_that_are_no_fault_of_the_wheel(guards, loaded, capsys):
    guards.load(*loaded)
    assert "passed: the test" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("loaded", "problem"),
    [
        (["stdlib", "conda", "module"], "_native.so needs libz.1.3.dylib, and got .*conda python"),
        (["module", "homebrew"], "_native.so needs libz.1.3.dylib, and got .*homebrew"),
        (["homebrew"], "homebrew/libz.1.3.dylib was opened at run time"),
        (["conda"], "conda python/lib/libz.1.3.dylib was opened at run time"),
    ],
)
def test_a_wheel_that_works_by_luck_fails(guards, loaded, problem):
    with pytest.raises(WheelyardError, match=problem):
        guards.load(*loaded)
    guards.settings = Settings(repair=Repair(exclude=("libz.1.dylib",)))
    guards.load(*loaded)


def test_the_trace_counts_only_if_python_writes_one(guards):
    assert Guard.LOADER_TRACE not in guards.lacking_guards()
    files.write_script(guards.venv.interpreter, "#!/bin/sh\n")
    del guards._has_trace
    assert Guard.LOADER_TRACE in guards.lacking_guards()


def test_a_sandbox_that_hides_nothing_does_not_count(guards, tmp_path, monkeypatch):
    files.write_script(tmp_path / "sandbox-exec", OPEN_SANDBOX)
    monkeypatch.setattr(sandbox, "PROGRAM", str(tmp_path / "sandbox-exec"))
    assert Guard.HIDING in guards.lacking_guards()
    assert (tmp_path / "sandbox-exec.status").read_text() == "1\n"


def test_a_failure_shows_the_command_alone(guards, tmp_path):
    with pytest.raises(CommandError, match=r"\$ \S*/false$|\$ \S*/false\n"):
        guards.check(SmokeStep("the test", ["false"], tmp_path, "correct it."))


def test_which_binaries_have_to_load(context, mac, tmp_path):
    mac.library("libz.dylib", ZLIB)
    mac.library("libuser.dylib", USER, "-lz", "-Wl,-rpath,@loader_path")
    mac.library("libintel.dylib", ZLIB, arch="x86_64")
    mac.library("libplugin.dylib", USER, "-Wl,-undefined,dynamic_lookup")
    installed = InstalledWheel(sorted(mac.folder.glob("*.dylib")), None)
    platform = platforms.named("macos-arm64")
    test_env = MacTestEnv(context, platform, Settings(), tmp_path, installed, None)
    around = Surroundings(test_env, mac.folder)

    closures = {binary.path.name: around.load(binary) for binary in around.own}
    assert sorted(closures) == ["libplugin.dylib", "libuser.dylib", "libz.dylib"]
    assert [library.path.name for library in around.linked] == ["libz.dylib"]
    assert not any(
        passing_over.before_loading(each, test_env, around) for each in closures.values()
    )
    excuses = {
        name: passing_over.after_refusal(closure, test_env, around)
        for name, closure in closures.items()
    }
    assert excuses == {
        "libplugin.dylib": "takes symbols from its host, libz.dylib",
        "libuser.dylib": None,
        "libz.dylib": None,
    }
