"""Loads a user's file as a module of its own project."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import SourceFileLoader
from types import ModuleType

import described

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


def distrust_old_bytecode() -> None:
    """Python checks bytecode to the second, and so may run a file as it was before a quick edit."""
    path_stats = SourceFileLoader.path_stats

    def stats_unless_edited(loader: SourceFileLoader, path: str) -> Mapping[str, Any]:
        folder, name = os.path.split(path)
        bytecode = f"{folder}/__pycache__/{name.removesuffix('.py')}.{sys.implementation.cache_tag}.pyc"
        # On any OSError the loader compiles the source.
        if os.stat(path).st_mtime_ns > os.stat(bytecode).st_mtime_ns:
            raise OSError
        return path_stats(loader, path)

    SourceFileLoader.path_stats = stats_unless_edited  # type: ignore[method-assign, assignment]


def blame_the_project(error: BaseException) -> BaseException:
    """A module that is missing from the project's own package is a fault of the code, and not of the sandbox."""
    if isinstance(error, ModuleNotFoundError) and error.name and "." in error.name:
        package = error.name.partition(".")[0]
        if any(os.path.isdir(f"{folder}/{package}") for folder in described.PROJECT_FOLDERS):
            return ImportError(str(error))
    return error


class Project:
    def __init__(self, settings: dict[str, Any]) -> None:
        # A file that is in no package has no name.
        self.name: str | None = settings["name"]
        self.path: str = settings["path"]
        self.search_path: list[str] = settings["search_path"]

    def load(self, source: str) -> ModuleType:
        sys.path[:0] = self.search_path
        described.PROJECT_FOLDERS[:] = self.search_path
        distrust_old_bytecode()
        try:
            return self.import_it(self.name) if self.name else self.run_it(source)
        except ModuleNotFoundError as error:
            raise blame_the_project(error) from None

    def import_it(self, name: str) -> ModuleType:
        module = import_module(name)
        if os.path.realpath(module.__file__ or "") != self.path:
            raise ModuleNotFoundError(f"{name} is the name of another module too")
        return module

    def run_it(self, source: str) -> ModuleType:
        module = sys.modules["version"] = ModuleType("version")
        module.__file__ = self.path
        exec(compile(source, self.path, "exec", dont_inherit=True), vars(module))
        return module
