"""The guard of conftest.py really stops each kind of download."""

import pytest
import requests


def test_a_request_beyond_loopback_is_refused(refusing_proxy):
    with pytest.raises(requests.exceptions.ProxyError):
        requests.get("https://example.invalid/", timeout=10)
    assert refusing_proxy.refused.pop() == "example.invalid:443"


def test_a_toolchain_cannot_be_installed(project, refusing_proxy):
    mirror = {"CONDA_CHANNEL_ALIAS": "http://conda.invalid"}
    project.package("[tool.wheelyard.llvm]\nrelease = '21.1.8'\nprebuilt.conda = '21.1.8'")
    project.wheelyard("build-llvm", status=1, env=mirror)
    assert refusing_proxy.refused[0].startswith("http://conda.invalid/conda-forge/")
    refusing_proxy.refused.clear()


def test_loopback_is_in_reach(file_server):
    (file_server.folder / "file").write_text("served")
    assert requests.get(f"{file_server.url}file", timeout=10).text == "served"
