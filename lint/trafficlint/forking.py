"""Give work to a second core."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


def can_fork() -> bool:
    """Only on Linux, and with one thread, is a fork safe without an exec."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(cores) > 1 and threading.active_count() == 1


@contextmanager
def forked(work: Callable[[], bytes]) -> Iterator[Callable[[], bytes]]:
    """Gives the function that waits for the answer. That is empty or cut short if `work` fails."""
    reading, writing = os.pipe()
    try:
        child = os.fork()
    except OSError:
        child = None
    if child == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                pipe.write(work())
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with open(reading, "rb") as pipe_end:
            yield pipe_end.read
    finally:
        # With SIGCHLD ignored, the system has reaped it.
        with suppress(ChildProcessError):
            if child:
                os.waitpid(child, 0)
