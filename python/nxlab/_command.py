"""Runs the `nxlab` command, and reads its JSON."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

StrPath = str | os.PathLike[str]


class Error(Exception):
    """nxlab refused its input, or could not find out. Code that fails is a result, and never this."""


def run(command: str, files: Sequence[StrPath], options: Mapping[str, object], flags: Sequence[str]) -> Any:
    """Returns what the command prints with `--json`. Its progress and warnings go on to standard error."""
    if isinstance(flags, str):
        raise TypeError("`flags` is a list of words, such as ['--seed', '2']")
    # A file whose name starts with a dash would be taken for a flag.
    paths = [os.fspath(file) for file in files]
    names = [f"./{path}" if path.startswith("-") else path for path in paths]
    words = [_program(), command, *names, "--json", *_as_flags(options), *flags]
    error = ""
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            words, stdout=output, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
        ) as process:
            for line in process.stderr or ():
                # An error comes last, and is raised instead.
                if error or line.startswith("error: "):
                    error += line
                else:
                    sys.stderr.write(line)
        output.seek(0)
        printed = output.read()
    if error:
        raise Error(error.removeprefix("error: ").strip())
    if not printed:
        raise Error(f"nxlab ended with the status {process.returncode}, and printed nothing")
    return json.loads(printed)


def _as_flags(options: Mapping[str, object]) -> list[str]:
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            flags.append(flag)
        elif value is not None and value is not False:
            flags.append(f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}")
    return flags


def _program() -> str:
    """The command from this package's own wheel, whose folder need not be on the PATH."""
    try:
        files = metadata.files("nxlab") or []
    except metadata.PackageNotFoundError:
        files = []
    for file in files:
        if file.name == "nxlab":
            return str(file.locate())
    raise Error("this package was not installed from its wheel, so it lacks the nxlab command: pip install the wheel")
