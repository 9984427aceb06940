"""The records that wheelyard keeps in a wheel's `.dist-info`, when they are damaged or hostile."""

import json

import pytest
from support.wheels import make_wheel

from wheelyard._wheel import sbom_file, source_record, split_record
from wheelyard._wheel.archive import BadWheelError


def with_record(folder, name, document):
    return make_wheel(folder, {f"demo-1.0.dist-info/{name}": json.dumps(document)})


@pytest.mark.parametrize("path", ["../x", "/x", "..\\x", "a\\..\\..\\x", "C:x", "\\x"])
def test_a_split_record_names_no_file_outside_the_wheel(tmp_path, path):
    document = {"format": 2, "companions": [], "moved": {path: "demo/libx-1.split"}}
    with pytest.raises(BadWheelError, match="is damaged"):
        split_record.of_wheel(with_record(tmp_path, split_record.FILE, document))


def test_a_newer_split_record_asks_for_an_upgrade(tmp_path):
    with pytest.raises(BadWheelError, match="has format 3") as raised:
        split_record.of_wheel(with_record(tmp_path, split_record.FILE, {"format": 3}))
    assert raised.value.fix == "upgrade wheelyard."


@pytest.mark.parametrize("document", [[], {"format": 2, "clean": True}, {"format": 1}])
def test_an_unreadable_source_record_does_not_pass_for_clean(tmp_path, document):
    with pytest.raises(BadWheelError, match="is damaged, or is from a newer"):
        source_record.is_clean(with_record(tmp_path, source_record.FILE, document))


def test_an_sboms_sound_properties_are_read_beside_a_damaged_one():
    values = {"bytes:LLVMCore": "12", "bytes:LLVMBad": "many", "sdk": "false"}
    listed = [{"name": f"wheelyard:{name}", "value": value} for name, value in values.items()]
    sbom = json.dumps({"components": [{"name": "z3"}, {"properties": listed}]}).encode()
    assert sbom_file.component_sizes(sbom) == {"LLVMCore": 12}
    assert sbom_file.sdk_verdict(sbom) is False
    assert sbom_file.sdk_verdict(b'{"components": 1}') is None
