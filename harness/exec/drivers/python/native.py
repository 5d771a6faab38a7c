"""Runs a version on the inputs in the shared channel, which drivers/rust/channel.rs lays out.

The first input is the job, and its result says whether the version loaded. The arguments are the folders of any
packages, and then `--fork` with what forking.py needs if this process is to serve many runs.
"""

import mmap
import os
import sys
from itertools import pairwise
from struct import Struct

from runner import ANSWER_TOO_LONG, OUT_OF_MEMORY, RELOADED, VALUE, Runner

DESCRIPTOR = 3
HEADER, FRAME_HEAD = Struct("<7Q"), Struct("<BI")
RESERVE_BYTES = 4 << 20
DRIVER_MODULES = """
    built_arguments calls coroutines described digests equal_values forking marshalled objects pinned project runner
    tracing wire
"""


def hide_the_driver() -> None:
    """Leaves only the standard library to import."""
    del sys.path[0]
    for module in DRIVER_MODULES.split():
        sys.modules.pop(module, None)


def follow_the_arguments() -> None:
    """With `--fork`, this returns once for each run, in a fresh copy of the process."""
    arguments = sys.argv[1:]
    del sys.argv[1:]
    if "--fork" not in arguments:
        sys.path.extend(arguments)
        return
    from forking import return_in_each_copy

    *package_folders, _, clone_number, instructions = arguments
    sys.path.extend(package_folders)
    return_in_each_copy(int(clone_number), bytes.fromhex(instructions))


def main() -> None:
    end_at_once = os._exit
    runner, tag = Runner(is_unsupported=lambda _: False), VALUE
    follow_the_arguments()
    channel = mmap.mmap(DESCRIPTOR, 0)
    progress = memoryview(channel)[:8].cast("Q")
    _, inputs, position, size, most_answer_bytes, _, _ = HEADER.unpack_from(channel)
    last_position, frames_start = size - FRAME_HEAD.size - most_answer_bytes, position
    offsets = memoryview(channel)[HEADER.size : HEADER.size + 4 * (inputs + 1)].cast("I")
    answer, pack_head = runner.answer, FRAME_HEAD.pack
    # A version may keep all the memory that it can get, and the driver needs some in order to say so.
    reserve = bytes(RESERVE_BYTES)

    def write_bare_frame(tag: int) -> int:
        """Returns the position after it."""
        FRAME_HEAD.pack_into(channel, frames_start + progress[0], tag, 0)
        progress[0] += FRAME_HEAD.size
        return int(frames_start + progress[0])

    try:
        for index, (start, end) in enumerate(pairwise(offsets)):
            if tag != VALUE and position <= last_position:
                if runner.load()[0] != VALUE:
                    break
                position = write_bare_frame(RELOADED)
            if position > last_position:
                break
            if index == 0:
                runner.take_job(channel[start:end])
                hide_the_driver()
                tag, data = runner.load()
            else:
                tag, data = answer(channel[start:end])
            if tag == OUT_OF_MEMORY:
                raise MemoryError
            if len(data) > most_answer_bytes:
                tag, data = ANSWER_TOO_LONG, b""
            frame = pack_head(tag, len(data)) + data
            channel[position : (position := position + len(frame))] = frame
            progress[0] = position - frames_start
    except MemoryError:
        del reserve
        write_bare_frame(OUT_OF_MEMORY)
    # Skips the version's exit handlers and threads, which could hang.
    end_at_once(0)


main()
