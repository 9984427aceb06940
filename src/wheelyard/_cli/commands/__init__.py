"""Every command, and which front ends offer it. ``wheelyard`` itself offers them all."""

from wheelyard._cli.commands import maintenance, promote, repair, setup, stages

SESSIONS = stages.COMMANDS
TASKS = (*SESSIONS, *maintenance.COMMANDS)
ALL = (*SESSIONS, *setup.COMMANDS, *repair.COMMANDS, *promote.COMMANDS, *maintenance.COMMANDS)
