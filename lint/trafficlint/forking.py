"""Give work to a second core."""

import marshal
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO


def can_fork() -> bool:
    """Only on Linux, and with one thread, is a fork safe without an exec."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(cores) > 1 and threading.active_count() == 1


def forked(work: Callable[[], Iterable[Any]]) -> Iterator[Any]:
    """Start `work` in another process, and give its answers, which must be of built-in types.

    If that process fails, the answers end early. If they are not read, it ends at its next write.
    """
    reading, writing = os.pipe()
    try:
        child = os.fork()
    except OSError:
        child = None
    if child == 0:
        try:
            os.close(reading)
            _answer(work, writing)
        finally:
            os._exit(0)
    os.close(writing)
    return _answers(os.fdopen(reading, "rb"), child)


def _answer(work: Callable[[], Iterable[Any]], descriptor: int) -> None:
    # Whoever reads our output would otherwise wait for this process too.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    with open(descriptor, "wb") as pipe:
        for answer in work():
            # As one string of bytes, since `load` reads each value with a call of its own.
            marshal.dump(marshal.dumps(answer), pipe)
            pipe.flush()


def _answers(pipe: BinaryIO, child: int | None) -> Iterator[Any]:
    with pipe, suppress(EOFError):
        while True:
            yield marshal.loads(marshal.load(pipe))
    # With SIGCHLD ignored, the system has reaped it.
    with suppress(ChildProcessError):
        if child:
            os.waitpid(child, 0)
