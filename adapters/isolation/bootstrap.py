"""A worker's first lines: show it our packages, and nothing else of the parent's environment."""

import importlib.util
import json
import sys
from pathlib import Path

if __name__ == "__main__":
    places = {name: Path(place) for name, place in json.loads(sys.argv[1]).items()}
    modules = []
    for name, place in places.items():
        spec = importlib.util.spec_from_file_location(name, place)
        assert spec is not None and spec.loader is not None
        sys.modules[name] = importlib.util.module_from_spec(spec)
        modules.append((spec.loader, sys.modules[name]))
    for loader, module in modules:
        loader.exec_module(module)
    importlib.import_module("topicbench.adapters.isolation.serve").serve()
