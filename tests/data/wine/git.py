"""Stands in for git.exe: has the tests' server run Linux's git, and passes its answer on."""

import marshal
import os
import socket
import sys
from pathlib import Path

port, token, *arguments = sys.argv[1:]
with socket.create_connection(("127.0.0.1", int(port))) as connection:
    request = (arguments, str(Path.cwd()), dict(os.environ), sys.stdin.buffer.read())
    connection.sendall(token.encode() + b"\n" + marshal.dumps(request))
    status, output, errors = marshal.load(connection.makefile("rb"))
sys.stdout.buffer.write(output)
sys.stderr.buffer.write(errors)
sys.exit(status)
