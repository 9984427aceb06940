"""The tables below ``[tool.wheelyard]``. ``model.py`` joins them."""
