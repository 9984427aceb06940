"""A build backend that needs nothing installed."""

import base64
import hashlib
import os
import zipfile
from pathlib import Path


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    tag = "py3-none-linux_x86_64"
    version = os.environ["SETUPTOOLS_SCM_PRETEND_VERSION"]
    info = f"relic-{version}.dist-info"
    members = {path.as_posix(): path.read_bytes() for path in Path("relic").glob("*.*")}
    metadata = f"Metadata-Version: 2.1\nName: relic\nVersion: {version}\n"
    members[f"{info}/METADATA"] = metadata.encode()
    members[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = ""
    for member, data in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record += f"{member},sha256={digest},{len(data)}\n"
    members[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n"
    name = f"relic-{version}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED) as wheel:
        for member, data in members.items():
            wheel.writestr(member, data)
    return name
