"""Keeps this process warm, and forks a copy for each run. harness/exec/src/sandbox/fork_server.rs is the lab's half.

No version ever runs in the process that waits here, so every copy starts from the same state.
"""

import ctypes
import gc
import os
from posix import _exit as end_at_once
from resource import RLIMIT_DATA, setrlimit
from signal import SIGCHLD, SIGKILL
from struct import Struct

# Versions and the driver often import these, and each would take longer than the rest of a start.
WARM_MODULES = "bisect calls collections copy functools heapq itertools math operator re string typing"
LAB = 0
CLONE_PARENT = 0x8000
PR_SET_PDEATHSIG, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 1, 22, 2
INSTRUCTION_BYTES = 8
# A request is the memory that the copy may use, and the answer is its process id.
REQUEST, ANSWER = Struct("<Q"), Struct("<i")
NO_PROCESS = 0


class Filter(ctypes.Structure):
    """The kernel's `sock_fprog`."""

    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def words(*numbers: int) -> list[ctypes.c_long]:
    return [ctypes.c_long(number) for number in numbers]


def return_in_each_copy(clone_number: int, instructions: bytes) -> None:
    """Returns only in a copy, once the seccomp filter of these `instructions` keeps it from forking."""
    for module in WARM_MODULES.split():
        __import__(module)
    # The first call makes a class for each kind of syntax, which would be a third of every copy's time.
    compile("", "", "exec")
    libc = ctypes.PyDLL(None)
    system_call, prctl = libc.syscall, libc.prctl
    seccomp_filter = Filter(len(instructions) // INSTRUCTION_BYTES, instructions)
    # The copy is the lab's own child, so the lab can time it, wait for it and end it like any other.
    clone = words(clone_number, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0)
    end_with_the_lab = words(PR_SET_PDEATHSIG, SIGKILL)
    apply_the_filter = [*words(PR_SET_SECCOMP, SECCOMP_MODE_FILTER), ctypes.byref(seccomp_filter)]
    lab_id = os.getppid()
    # A collection in a copy would otherwise write to every page that it shares.
    gc.freeze()

    while True:
        if not (request := os.read(LAB, REQUEST.size)):
            end_at_once(0)
        process_id = system_call(*clone)
        if process_id == 0:
            break
        if process_id < 0:
            os.write(LAB, ANSWER.pack(NO_PROCESS))
        # Otherwise the next copy's objects would have other addresses.
        del request, process_id

    (memory_bytes,) = REQUEST.unpack(request)
    setrlimit(RLIMIT_DATA, (memory_bytes, memory_bytes))
    is_confined = prctl(*end_with_the_lab) == 0 and os.getppid() == lab_id and prctl(*apply_the_filter) == 0
    os.write(LAB, ANSWER.pack(os.getpid() if is_confined else NO_PROCESS))
    if not is_confined:
        end_at_once(1)
    # The standard input becomes /dev/null, as the standard output is.
    os.close(LAB)
    os.dup(1)
