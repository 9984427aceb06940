"""Small wheels, made without wheelyard's own packing."""

import base64
import hashlib
import zipfile

METADATA = "Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"


def make_wheel(
    folder,
    members,
    tag="py3-none-manylinux_2_28_x86_64",
    name="demo",
    after=None,
    modes=None,
    version="1.0",
    metadata="",
):
    """Write a wheel. `after` replaces members once RECORD is written; None removes one."""
    info = f"{name}-{version}.dist-info"
    members = {
        f"{info}/METADATA": METADATA.format(name=name, version=version) + metadata,
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
        **members,
    }
    members = {k: v.encode() if isinstance(v, str) else v for k, v in members.items()}
    record = ""
    for member, data in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record += f"{member},sha256={digest},{len(data)}\n"
    members |= {f"{info}/RECORD": f"{record}{info}/RECORD,,\n", **(after or {})}
    path = folder / f"{name}-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in members.items():
            if data is not None:
                entry = zipfile.ZipInfo(member)
                entry.external_attr = (modes or {}).get(member, 0o100644) << 16
                archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path


def read(wheel, member):
    with zipfile.ZipFile(wheel) as archive:
        return archive.read(member)


def names(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return archive.namelist()
