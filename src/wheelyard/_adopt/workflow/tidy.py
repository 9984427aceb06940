"""Frees the storage of the artifacts that jobs hand each other, once the last reader has passed.

A private repository has as little as 500 MB for artifacts, which one LLVM can fill. Deleting one
takes `actions: write`, with which a job could also start a release. Overwriting one takes no right,
so each is overwritten with a short note.
"""

from collections.abc import Iterable

from wheelyard._adopt.workflow.steps import IS_PRIVATE, Step, action, only_if

_WRITE_NOTE = {
    "name": "Write the note that replaces the other jobs' artifacts",
    "run": """echo 'Emptied to save storage. Re-run all jobs.' > "$RUNNER_TEMP/emptied.txt\"""",
}


def write_note() -> Step:
    """Return the step that has to come before those of ``empty``."""
    return only_if(IS_PRIVATE, _WRITE_NOTE)


def empty(artifacts: Iterable[str]) -> list[Step]:
    note = "${{ runner.temp }}/emptied.txt"
    found = []
    for name in artifacts:
        step = action("upload-artifact", name=name, path=note, overwrite=True, retention_days=1)
        # A failure costs only storage. It must not stop a release, since no re-run could pass.
        found.append(only_if(IS_PRIVATE, step | {"continue-on-error": True}))
    return found
