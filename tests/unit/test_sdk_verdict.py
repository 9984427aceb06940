"""The gates take repair's word on whether a wheel is an SDK."""

import pytest
from support.plain import PlainBuilder

from wheelyard._config.model import Settings
from wheelyard._facts import sdk
from wheelyard._smoke.installed import InstalledWheel
from wheelyard._wheel import sbom_file

LLVM = 'const char *message = "LLVM ERROR: "; namespace llvm { int outs() { return 42; } }'


def files_of(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("is_sdk", [True, False])
def test_the_verdict_of_the_repair_outlasts_its_settings(tmp_path, context, needs, is_sdk):
    needs("g++")
    plain = PlainBuilder(tmp_path / "shop", context)
    plain.library("w/demo/core.so", LLVM, language="c++")
    if not is_sdk:  # By its files alone, the wheel would get the other verdict.
        plain.write("w/demo/include/llvm/IR/Module.h", "")
    plain.repair(sdk=is_sdk)
    files = files_of(plain.site)
    assert sdk.is_sdk(None, files) == is_sdk
    assert InstalledWheel(files, tmp_path / "none").needs_second_llvm(Settings()) != is_sdk

    (plain.site / "demo-1.0.dist-info" / sbom_file.PATH).write_text("{")
    assert sdk.is_sdk(None, files) != is_sdk
