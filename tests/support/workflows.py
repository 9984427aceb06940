"""Generates a project's workflow."""

import yaml

from wheelyard._adopt.workflow import workflow
from wheelyard._config import load
from wheelyard._core.context import open_context
from wheelyard._pipeline.table import STAGES

SCHEDULE_FILE = ".github/workflows/wheelyard.schedule.yml"
NOXFILE = """\
# /// script
# dependencies = ["wheelyard @ git+https://example.org/wheelyard@0123abc"]
# ///
"""
# Every key, for the linters.
EVERYTHING = """
[tool.wheelyard]
platforms = ["linux-x86_64", "macos-arm64", "windows-x86_64"]
[tool.wheelyard.llvm]
release = "21.1.8"
launcher = "sccache"
shared-cache = "https://example.org/cache"
[tool.wheelyard.smoke.device]
run = "pytest"
runs-on = ["self-hosted", "gpu"]
[tool.wheelyard.publish]
to = ["pypi", "https://example.org/upload/"]
nightly-to = ["s3://bucket/nightly", "github-pages"]
[tool.wheelyard.workflow]
release-on = ["tag", "manual"]
nightly-on = ["schedule", "push", "manual"]
paths-ignore = ["docs/**"]
pull-request = { platforms = "linux-x86_64", pythons = "3.12" }
runners.linux-x86_64 = ["self-hosted", "linux"]
llvm-runners.macos-arm64 = "macos-15-xlarge"
runner = ["self-hosted", "linux"]
git-token = "FORK_TOKEN"
github-token = "RELEASES_TOKEN"
env = { SCCACHE_BUCKET = "our-cache" }
secrets = ["PIP_INDEX_URL"]
before = [{ run = "echo before", platforms = ["macos-arm64"], jobs = ["llvm", "verify"] }]
after = [{ name = "Tell", run = "echo after", secrets = "WEBHOOK", jobs = "publish" }]
[[tool.wheelyard.override]]
when.run = "tag"
llvm.rtti = false
[[tool.wheelyard.override]]
when.platform = "macos-*"
smoke.device = false
[[tool.wheelyard.override]]
when.platform = "windows-*"
smoke.device.runs-on = ["self-hosted", "windows", "gpu"]
"""


def generate(project, stages=STAGES, file=workflow.FILE):
    """Write the workflow in this process, and return it parsed."""
    project.write("noxfile.py", NOXFILE)
    with open_context(project.root) as context:
        workflow.run(context, load.load(project.root), stages, check=False)
    return yaml.safe_load((project.root / file).read_text())
