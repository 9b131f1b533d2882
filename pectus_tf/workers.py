"""Processes that keep their models loaded, and whose death costs only the scan in hand."""

import atexit
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from pectus_tf.assessor import Assessor
from pectus_tf.job import Job
from pectus_tf.result import Refusal
from pectus_tf.scans import cores

T = TypeVar("T")
Item = TypeVar("Item")
_thread = threading.local()


class WorkerDiedError(Exception):
    """Two processes in turn died on the same call."""


class Workers:
    """A pool for each process: one pool of many fails every call in it when one process dies."""

    def __init__(self, count: int, threads: int | None = None) -> None:
        """`threads` limits how many each of them decodes with."""
        self._count, self._threads = count, threads
        self._idle: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
        for _ in range(count):
            self._idle.put(processes(1, threads))

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Waits for a free process and for its answer. Many threads may call at once."""
        process = self._idle.get()
        try:
            for _ in range(2):
                try:
                    return process.submit(function, *arguments).result()
                except BrokenProcessPool:
                    process.shutdown()
                    process = processes(1, self._threads)
            raise WorkerDiedError
        finally:
            self._idle.put(process)

    def map(
        self, function: Callable[[Item], T], items: Iterable[Item], if_died: Callable[[Item], T]
    ) -> Iterator[T]:
        """The answers in the items' order, with every process kept busy."""

        def answer(item: Item) -> T:
            try:
                return self.call(function, item)
            except WorkerDiedError:
                return if_died(item)

        with ThreadPoolExecutor(self._count) as threads:
            yield from threads.map(answer, items)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for _index in range(self._count):
            self._idle.get().shutdown()


def loaded(job: Job, models: str = "") -> Assessor:
    """This thread's assessor. A cluster's worker outlives a run, so `models` tells runs apart."""
    key = job.model, job.runtime, job.server, models
    if getattr(_thread, "key", None) != key:
        _thread.assessor, _thread.key = job.load(), key
    return _thread.assessor


def died(name: str) -> Refusal:
    message = (
        f"The process that measured {name} died, and so did the next. If memory ran out, use "
        "fewer workers; otherwise a decoder crashed on these files."
    )
    return Refusal(name, "worker_died", message, "failed")


def processes(count: int, threads: int | None = None, method: str = "spawn") -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, multiprocessing.get_context(method), _start, (threads,))


def _start(threads: int | None) -> None:
    _follow_parent()
    cores.decoding_threads = threads or cores.decoding_threads
    atexit.register(gc.freeze)  # The last collection would keep the parent waiting.


def _follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends with it even if it is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
