"""Measures the time and memory of commands."""

import subprocess
import sys

ROUNDS = 3
# Linux starts a child's peak memory at its parent's, so a small process has to be the parent.
PARENT = """
import os, resource, subprocess, sys, time
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program has its bytecode.
started = time.monotonic()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status)
"""


def in_turn(commands, env=None):
    """Return each named command's fastest run. They alternate, so that a slow spell hits all."""
    costs = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            costs[name].append(once(command, env))
    return {name: min(runs) for name, runs in costs.items()}


def alone(command):
    """Return the fastest run of a command that has no peer."""
    return min(once(command) for _ in range(ROUNDS))


def once(command, env=None, cwd=None):
    """Return the wall seconds, the CPU seconds, and the peak megabytes of the largest process."""
    done = subprocess.run(
        [sys.executable, "-c", PARENT, *command], env=env, cwd=cwd, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    seconds, cpu_seconds, kibibytes = map(float, done.stdout.split())
    return seconds, cpu_seconds, kibibytes * 1024 / 10**6


def row(label, seconds, cpu_seconds, memory, size, more=""):
    cost = f"{seconds:7.1f} s{cpu_seconds:7.1f} s of CPU{memory:7.0f} MB RAM"
    print(f"{label:28}{cost}{size:>14,} bytes  {more}", flush=True)


def size_row(label, size, more=""):
    """Print a row that has no cost, with its size in the same column as `row` has."""
    print(f"{label:67}{size:>14,} bytes  {more}", flush=True)
