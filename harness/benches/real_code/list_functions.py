"""Prints the file and the name of each public function of an installed distribution, as JSON."""

import importlib
import importlib.metadata
import inspect
import json
import sys
from pathlib import Path


def public_functions(distribution: str) -> set[tuple[str, str]]:
    files = [Path(file) for file in importlib.metadata.files(distribution) or [] if file.suffix == ".py"]
    found = set()
    for file in files:
        parts = [part for part in file.with_suffix("").parts if part != "__init__"]
        if any(part.startswith(("_", ".", "test")) for part in parts):
            continue
        try:
            module = importlib.import_module(".".join(parts))
        except Exception:
            # It needs an optional dependency, which its users would have to install too.
            continue
        for name in getattr(module, "__all__", dir(module)):
            function = inspect.unwrap(getattr(module, name, None) or object)
            if inspect.isfunction(function) and name == function.__name__ and not name.startswith("_"):
                found |= {(str(own), name) for own in files if function.__code__.co_filename.endswith(f"/{own}")}
    return found


print(json.dumps(sorted(public_functions(sys.argv[1]))))
