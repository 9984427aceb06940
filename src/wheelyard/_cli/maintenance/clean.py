"""Removes what wheelyard made for this project."""

from wheelyard._build import work_folder
from wheelyard._core import console, files
from wheelyard._core.context import Context
from wheelyard._pipeline.run import wheelhouse_of
from wheelyard._publish import local


def run(context: Context) -> None:
    """Remove the built wheels, which the cache can bring back at once, and the build folders."""
    wheelhouse = wheelhouse_of(context)
    with wheelhouse.locked():
        for build in wheelhouse.target_builds():
            wheelhouse.discard(build)
        files.remove_tree(local.folder_of(context))
    for folder in work_folder.of_project(context):
        if folder.remove_if_unused():
            console.detail(f"removed {folder.path}")
