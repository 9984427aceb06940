# The hooks run in wheelyard's private environment, as CI's checks do. So ruff and mypy have the
# versions that the `lint` extra of pyproject.toml pins, and mypy sees the real dependencies.
exclude: ^tests/data/released/
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: python3 scripts/bootstrap.py ruff check --fix
        language: system
        types: [python]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: python3 scripts/bootstrap.py ruff format
        language: system
        types: [python]
        require_serial: true
      - id: mypy
        name: mypy
        entry: python3 scripts/bootstrap.py mypy
        language: system
        files: ^(src/|pyproject\.toml$)
        pass_filenames: false
