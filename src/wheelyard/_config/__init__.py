"""The ``[tool.wheelyard]`` table: its model, its reader and the matrix that it describes."""
