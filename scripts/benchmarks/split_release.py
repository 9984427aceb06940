"""Splits every wheel of the published llvmlite, and runs its tests before and after."""

import os
import re
import shutil
import subprocess
import sys

import uv

from benchmarks import inputs, timing
from benchmarks.releases import size_by_platform
from benchmarks.timing import row

WHOLE = "llvmlite==0.45.1"  # What users upgrade from.
SPLIT = "llvmlite==0.50.0"
_TESTS = ("-m", "llvmlite.tests")
_VERDICT = re.compile(r"^(Ran \d+ tests|OK.*|FAILED.*?)(?: in .*)?\r?$", re.MULTILINE)


def split(context, folder):
    published = inputs.release(context, SPLIT, folder / "published")
    earlier = inputs.release(context, WHOLE, folder / "earlier", "cp311-*")
    out = folder / "split"
    wheels = sorted(published.glob("*.whl"))
    cost = timing.once([sys.executable, "-m", "wheelyard", "split", *wheels, "-w", out])
    before, after = size_by_platform(published), size_by_platform(out)
    row(f"split {len(wheels)} wheels", *cost, after.total(), f"from {before.total():,}")
    for platform in sorted(before):
        print(f"  {platform}: {before[platform]:,} -> {after[platform]:,} bytes", flush=True)
    links = {"earlier": earlier, "published": published, "split": out}
    _on_linux(context, folder, links)
    if shutil.which("wine"):
        _under_wine(context, folder, links)
    else:
        print("  Wine is not installed, so no wheel for Windows was run.")


def _scenarios(links):
    """Yield a label, an installer, and where to take each version from in turn."""
    yield "published, uv", "uv", [(links["published"], SPLIT)]
    for tool in ("pip", "uv"):
        yield f"split, {tool}", tool, [(links["split"], SPLIT)]
        yield f"upgraded, {tool}", tool, [(links["earlier"], WHOLE), (links["split"], SPLIT)]


def _on_linux(context, folder, links):
    venv = folder / "venv"
    python = venv / "bin/python"
    tools = {
        "pip": [sys.executable, "-m", "pip", "--isolated", "--python", python, "install"],
        "uv": [uv.find_uv_bin(), "pip", "install", "--no-config", "-n", "--python", python],
    }
    for label, tool, steps in _scenarios(links):
        create = [inputs.python(context, "3.11"), "-m", "venv", "--clear", "--without-pip", venv]
        subprocess.run(create, check=True)
        for source, requirement in steps:
            install = [*tools[tool], "-q", "--no-index", "-f", source, requirement]
            subprocess.run(install, check=True, stdout=sys.stderr)
        _report(f"Linux, {label}", venv, [python, *_TESTS], {})


def _under_wine(context, folder, links):
    sys.path.append(str(inputs.REPOSITORY / "tests"))
    from support.wine import Wine, dos

    (folder / "windows").mkdir()
    wine = Wine(context, folder / "windows", "uv", shutil.which)
    venv = folder / "windows/venv"
    python = venv / "Scripts/python.exe"
    uv_exe = next(folder.glob("windows/site/**/uv.exe"))
    tools = {
        "pip": [python, "-m", "pip", "--isolated", "install"],
        "uv": [uv_exe, "pip", "install", "--no-config", "-n", "--python", dos(python)],
    }
    try:
        for label, tool, steps in _scenarios(links):
            wine.python("-m", "venv", "--clear", *["--without-pip"] * (tool == "uv"), dos(venv))
            for source, requirement in steps:
                wine.run(*tools[tool], "--no-index", "-f", dos(source), requirement)
            _report(f"Wine, {label}", venv, ["wine", python, *_TESTS], wine.env)
    finally:
        wine.stop()


def _report(label, venv, tests, env):
    """Print the tests' verdict. It may be a failure under Wine, for the published wheel too."""
    done = subprocess.run(tests, env=os.environ | env, cwd=venv, input=b"", capture_output=True)
    output = (done.stdout + done.stderr).decode(errors="replace")
    moved = sum(1 for _ in venv.rglob("*.split"))
    verdict = [f"{moved} moved", *_VERDICT.findall(output), f"exit {done.returncode}"]
    verdict += re.findall(r"(?m)^(?:ERROR|FAIL): (\w+)", output)
    print(f"  {label}:", ", ".join(verdict), flush=True)
