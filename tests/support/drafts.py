"""The table that `init` drafts for a project, and the files that tests make one from."""

import tomllib

from wheelyard._adopt.init import survey
from wheelyard._config import load, matrix
from wheelyard._core.context import open_context
from wheelyard._systems import platforms

METADATA = '[project]\nname = "my-cc"\nversion = "1.0"\ndependencies = ["big-ffi", "z3-solver"]\n'
HEAD = f'[build-system]\nbuild-backend = "scikit_build_core.build"\n{METADATA}'
COMMIT = "a" * 40
MLIR = "find_package(MLIR REQUIRED CONFIG)\n"
WORKFLOW = ".github/workflows/release.yml"
PATCH = "--- a/mlir/lib/a.cpp\n+++ b/mlir/lib/a.cpp\n"


class Drafted:
    """The draft as wheelyard reads it back from its text."""

    def __init__(self, project, files, package=None):
        for name, text in {"pyproject.toml": HEAD, **files}.items():
            project.write(name, text)
        with open_context(project.root) as context:
            self.text = survey.survey(context, package).text()
        self.table = tomllib.loads(self.text)["tool"]["wheelyard"]
        file = project.root / "pyproject.toml"
        file.write_text(f"{file.read_text()}\n{self.text}")
        self.config = load.load(project.root)
        self.targets = matrix.whole(self.config, [platforms.host()])
        self.comments = " ".join(
            line[1:].strip() for line in self.text.splitlines() if line[:1] == "#"
        )

    def settings(self, platform="linux-x86_64", variant="", python=""):
        return self.config.settings(platform, variant, python)


def stock(release, **more):
    return {"release": release, "prebuilt": {"conda": release}, **more}
