"""The files that earlier releases wrote. tests/data/released/README.md says how."""

import shutil

from support.project import DATA, Project, run

FIRST = DATA / "released"
SECOND = FIRST / "2593305"
LLVM_KEY = "86edcc2a5c2fbd11eedd3759"
TAGGED_COMMIT = "ca4eaeea1509020a257321787a83da481672a6d4"
NIGHTLIES = ["1.0.dev20260101000000", "1.0.dev20260102000000"]
TAGS = "py3-none-manylinux_2_28_x86_64"


def committed(source, folder, days=(1,)):
    """Copy a folder, and make its commits again: one on each of these days of January 2026."""
    project = Project(shutil.copytree(source, folder))
    project.git("init", "--quiet", "--initial-branch=main", "--object-format=sha1")
    project.git("add", "--all")
    for day in days:
        dates = dict.fromkeys(
            ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"2026-01-0{day}T00:00:00Z"
        )
        run("git", "commit", "--allow-empty", "--message", "Released", cwd=folder, env=dates)
    return project


def split_project(folder):
    """Return the project of 2593305, at the very commit that it released."""
    project = committed(SECOND / "project", folder, days=(1, 2))
    project.git("tag", "v1.0")
    assert project.git("rev-parse", "HEAD") == TAGGED_COMMIT
    return project


def restore_wheelhouse(project, wheelhouse):
    shutil.copytree(wheelhouse, project.root / "wheelhouse")
    project.write("wheelhouse/.gitignore", "*\n")  # It would have hidden the fixture from git.
