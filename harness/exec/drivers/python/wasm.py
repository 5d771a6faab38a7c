"""Lets the lab call a version in CPython on Wasm. componentize-py runs this file once, and snapshots the result."""

import gc
import importlib
import sys
import warnings
from typing import Any

from runner import Runner

# The snapshot has no files, so these and what they import are all the modules that a version can have.
MODULES = """
    __future__ _strptime abc argparse array ast base64 binascii bisect calendar cmath codecs collections collections.abc
    contextlib copy csv dataclasses datetime decimal difflib encodings.ascii encodings.cp1252 encodings.idna
    encodings.latin_1 encodings.raw_unicode_escape encodings.unicode_escape encodings.utf_16 encodings.utf_16_be
    encodings.utf_16_le encodings.utf_32 encodings.utf_32_be encodings.utf_32_le encodings.utf_8_sig enum fnmatch
    fractions functools graphlib hashlib heapq hmac html inspect io ipaddress itertools json keyword locale logging
    math numbers operator os.path pathlib pickle pprint queue random re secrets shlex statistics string struct
    textwrap threading timeit tomllib traceback types typing unicodedata urllib.parse uuid warnings weakref zlib
"""


def is_unsupported(error: BaseException) -> bool:
    return isinstance(error, ModuleNotFoundError | OSError) or error.args == ("can't start new thread",)


class NoMoreModules:
    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)


class Driver:
    """The exports of driver.wit. Each result is a tag, then its bytes."""

    def take_job(self, job: bytes) -> None:
        sys.meta_path[:] = [NoMoreModules]
        runner.take_job(job)

    def load(self) -> bytes:
        tag, data = runner.load()
        return bytes([tag]) + data

    def answer(self, arguments: bytes) -> bytes:
        tag, data = runner.answer(arguments)
        return bytes([tag]) + data


runner = Runner(is_unsupported)
for module in [*MODULES.split(), "calls"]:
    importlib.import_module(module)
# Showing a warning would look for the source file.
warnings.simplefilter("ignore")
# Otherwise a version would pay fuel for collections of all these modules.
gc.freeze()
