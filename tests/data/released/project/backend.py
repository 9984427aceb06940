"""A build backend that needs nothing installed."""

import base64
import hashlib
import os
import zipfile
from pathlib import Path


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    tag = "py3-none-" + os.environ["RELIC_PLATFORM"]
    info = "relic-1.0.dist-info"
    members = {path.as_posix(): path.read_bytes() for path in Path("relic").glob("*.py")}
    members[f"{info}/METADATA"] = b"Metadata-Version: 2.1\nName: relic\nVersion: 1.0\n"
    members[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = ""
    for member, data in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record += f"{member},sha256={digest},{len(data)}\n"
    members[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n"
    name = f"relic-1.0-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for member, data in members.items():
            wheel.writestr(member, data)
    return name
