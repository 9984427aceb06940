"""The audit in the pipeline, with a project's config. The rules have their own files."""


def test_required_files_and_waivers(project):
    project.package('audit.require = ["demo/__init__.py", "demo/include/*.h"]')
    assert "error [required-file]" in project.wheelyard("audit", status=1)
    waivers = [("required-file", "demo/include/*"), ("run-bit", "demo/tool")]
    listed = ", ".join(
        f'{{ rule = "{r}", member = "{m}", reason = "Not yet." }}' for r, m in waivers
    )
    project.edit("pyproject.toml", "audit.require", f"audit.waive = [{listed}]\naudit.require")
    output = project.wheelyard("audit")
    assert "waived: Not yet." in output
    assert "The waiver of run-bit matches nothing" in output
    summary = project.wheelyard("release").rpartition("Warnings:")[2]
    assert summary.count("The waiver of run-bit matches nothing") == 1
    project.edit("pyproject.toml", "run-bit", "run-bits")
    assert "the nearest is run-bit" in project.wheelyard("audit", status=2)
    project.edit("pyproject.toml", "Not yet.", "")
    assert "needs a rule and a reason" in project.wheelyard("audit", status=2)


def test_the_pipeline_compares_its_own_wheels(project):
    project.package(pythons='["3.10", "3.11"]', metadata='dynamic = ["dependencies"]')
    setup = """
        import sys, setuptools
        minor = sys.version_info[1]
        options = {"bdist_wheel": {"python_tag": f"cp3{minor}"}}
        setuptools.setup(install_requires=["six"] * (minor > 10), options=options)
        """
    project.write("setup.py", setup)
    for command in ("audit", "release"):
        assert "Requires-Dist differs" in project.wheelyard(command, status=1)
