"""A process that does heavy jobs for the server, one at a time. `workers.py` is the other end.

Its pipes carry pickles, but only between this app's own two processes, never a user's bytes.
"""

import multiprocessing
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from importlib import import_module
from typing import Any, BinaryIO, NamedTuple

import cloudpickle

from bncore import Watch
from bncore.watch import Step

STOP = "stop"
_REPORT_SECONDS = 0.1
Work = Callable[[Watch], Any]


class Progress(NamedTuple):
    fraction: float
    activity: str
    steps: list[Step] | None
    """None if they are as last reported."""


class Ending(NamedTuple):
    result: Any = None
    error: BaseException | None = None


def send(pipe: Any, message: object) -> None:
    cloudpickle.dump(message, pipe)
    pipe.flush()


def _leave() -> None:
    for helper in multiprocessing.active_children():  # A bootstrap starts some.
        helper.terminate()
    os._exit(0)


def _listen(jobs: queue.SimpleQueue[tuple[Work, Watch]]) -> None:
    watch = Watch()
    try:
        while True:
            message = pickle.load(sys.stdin.buffer)
            if message == STOP:
                watch.stop.set()
            else:
                watch = Watch()
                jobs.put((message, watch))
            del message
    except EOFError, pickle.UnpicklingError:
        pass  # The server has gone, and nobody is left to take a result.
    except Exception:
        traceback.print_exc()
    _leave()


def _report(job: Future[Any], watch: Watch, server: BinaryIO) -> None:
    reported: list[Step] = []
    while wait([job], _REPORT_SECONDS).not_done:
        steps = list(watch.steps)
        send(server, Progress(watch.fraction, watch.activity, None if steps == reported else steps))
        reported = steps
    if error := job.exception():
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
        send(server, Ending(error=error))
    else:
        send(server, Ending(job.result()))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever a library prints must stay out of the pipe.
    server = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # joblib tidies up after a job that was cut short, and need not say so in the log.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    if hasattr(os, "nice"):
        os.nice(int(os.environ.get("BNAPP_WORKER_NICENESS") or 10))
    for module in "bnapp.features.learn.search", "scipy.sparse":
        import_module(module)  # So that a worker started early is ready at once.
    jobs: queue.SimpleQueue[tuple[Work, Watch]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    with ThreadPoolExecutor(1) as thread:
        while True:
            work, watch = jobs.get()
            try:
                _report(thread.submit(work, watch), watch, server)
            except BrokenPipeError:
                _leave()
            del work, watch
