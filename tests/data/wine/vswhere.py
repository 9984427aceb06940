"""Stands in for vswhere: lists the instances, from a file, that have the required component."""

import itertools
import json
import sys
from pathlib import Path

listed, *words = sys.argv[1:]
options = dict(itertools.pairwise(words))
assert options["-format"] == "json"
assert options["-products"] == "*", "without this, vswhere leaves the Build Tools out"
instances = json.loads(Path(listed).read_bytes())
print(json.dumps([item for item in instances if options["-requires"] in item["components"]]))
