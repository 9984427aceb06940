"""A project on the stand-in for GitHub Actions, with a script for wheelyard."""

from support import workflows
from support.actions import Actions, Event
from support.project import DATA, Project

LLVM = 'llvm.release = "21.1.8"\n'
PULL_REQUEST = Event("pull_request", "refs/pull/1/merge")
MERGE_QUEUE = Event("merge_group", "refs/heads/queue")
PUSH = Event("push")
OTHER_PUSH = Event("push", "refs/heads/topic")
TAG = Event("push", "refs/tags/v1.0.0")
SCHEDULE = Event("workflow_dispatch", inputs={"nightly": True}, sender="Bot")  # What it leads to.


def by_hand(**inputs):
    return Event("workflow_dispatch", inputs=inputs)


def release(action):
    return Event("release", TAG.ref, action=action)


class Repository:
    """A project on the stand-in. `commands` are those of its last run."""

    def __init__(self, project, folder):
        self.project = project
        self._noted = folder / "commands"
        programs = Project(folder / "bin")
        (programs.root / "wheelyard").symlink_to(DATA / "fake-wheelyard.sh")
        programs.write("python", "#!/bin/sh\n").chmod(0o755)
        env = {"COMMANDS": str(self._noted)}
        self.actions = Actions(folder, project.root, programs.root, env)

    def set_up(self, table, **options):
        if "[tool.wheelyard" not in table.lstrip().partition("\n")[0]:
            table = f"[tool.wheelyard]\n{table}"
        self.workflow = workflows.generate(self.project.configure(table), **options)
        self.project.commit()
        for event in (PULL_REQUEST, MERGE_QUEUE, OTHER_PUSH, TAG):
            self.project.git("update-ref", event.ref, "HEAD")

    def run(self, event):
        self._noted.write_text("")
        results = self.actions.run(self.workflow, event)
        noted = [line.split(" ", 1) for line in self._noted.read_text().splitlines()]
        self.commits = {commit for commit, _ in noted}
        self.commands = [command for _, command in noted]
        return results

    def outcome(self, event):
        """Say in a few words what a run that passes did."""
        results = self.run(event)
        if not results:
            return "no run"
        assert set(results.values()) == {"success"}, self.actions.log
        published = self.arguments_of("publish")
        assert {words.split()[0] for words in self.arguments_of("verify")} == set(published)
        kind = "nightly" if "--nightly" in self.arguments_of("wheels")[0] else "build"
        return " to ".join([kind, *published])

    def arguments_of(self, name):
        pairs = (command.partition(" ") for command in self.commands)
        return [arguments for command, _, arguments in pairs if command == name]


DEFAULT = 'publish.nightly-to = "github"'
