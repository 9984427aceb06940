"""What the smoke test loads on macOS and Windows. The binaries are real, and none is run."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from wheelyard._config.model import Settings
from wheelyard._core.errors import CommandError
from wheelyard._smoke import load_binary
from wheelyard._smoke.installed import InstalledWheel
from wheelyard._smoke.loading import Loads
from wheelyard._smoke.surroundings import Surroundings
from wheelyard._systems import platforms
from wheelyard._systems.macos.smoke import MacTestEnv
from wheelyard._systems.windows.smoke import WindowsTestEnv

HELPER = "int helper(void) { return 0; }"
USER = "int helper(void); int use(void) { return helper(); }"


@pytest.fixture
def load_all(context, tmp_path_factory, monkeypatch, capsys):
    """Return the log, on a system whose loader refuses the files named in `refused`."""

    def run(env_class, platform, members, refused=()):
        def start(_, step, env):
            if any(Path(word).name in refused for word in step.command):
                raise CommandError(f"{step.title} failed", "", "", load_binary.REFUSED)

        folder = tmp_path_factory.mktemp("smoke")
        for name, data in members.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(data)
        monkeypatch.setattr(env_class, "start", start)
        installed = InstalledWheel([folder / name for name in members], folder / "none")
        test_env = env_class(
            context, platforms.named(platform), Settings(), folder, installed, None
        )
        python = SimpleNamespace(version="3.12")
        venv = SimpleNamespace(site=folder, interpreter=folder / "python", python=python)
        Loads(test_env, Surroundings(test_env, folder), venv, None, folder).load_the_rest()
        return capsys.readouterr().err

    return run


def test_macos(load_all, mac):
    members = {
        "libhelper.dylib": mac.library("libhelper.dylib", HELPER),
        "libuser.dylib": mac.library("libuser.dylib", USER, "-lhelper", "-Wl,-rpath,@loader_path"),
        "libintel.dylib": mac.library("libintel.dylib", HELPER, arch="x86_64"),
        "libplugin.dylib": mac.library("libplugin.dylib", USER, "-Wl,-undefined,dynamic_lookup"),
    }
    log = load_all(MacTestEnv, "macos-arm64", members, refused=["libplugin.dylib"])
    assert "passed: loading libuser.dylib" in log
    assert "loading libhelper.dylib" not in log
    assert "passed over: libintel.dylib is for another target" in log
    assert "passed over: libplugin.dylib takes symbols from its host, libhelper.dylib" in log
    with pytest.raises(CommandError, match=r"loading libuser\.dylib"):
        load_all(MacTestEnv, "macos-arm64", members, refused=["libuser.dylib"])


def test_windows(load_all, windows):
    windows.library("nvcuda.dll", HELPER)
    exported = f"__declspec(dllexport) {HELPER} int main() {{}}"
    members = {
        "host.exe": windows.program("host.exe", exported, "-Wl,--out-implib,libhost.a"),
        "plugin.dll": windows.library("plugin.dll", USER, "libhost.a"),
        "gpu.dll": windows.library("gpu.dll", USER, "nvcuda.dll"),
        "plain.dll": windows.library("plain.dll", HELPER),
    }
    log = load_all(WindowsTestEnv, "windows-x86_64", members)
    assert "passed: loading plain.dll" in log
    assert "passed over: gpu.dll needs nvcuda.dll" in log
    assert "passed over: plugin.dll takes symbols from its host, host.exe" in log
    with pytest.raises(CommandError, match=r"loading plain\.dll"):
        load_all(WindowsTestEnv, "windows-x86_64", members, refused=["plain.dll"])
