"""Let many jobs run together, or one alone."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Gate:
    def __init__(self) -> None:
        self._turn = threading.Lock()  # held by one that runs alone, from when it starts to wait
        self._emptied = threading.Condition()
        self._inside = 0

    @contextmanager
    def together(self) -> Iterator[None]:
        with self._turn, self._emptied:
            self._inside += 1
        try:
            yield
        finally:
            with self._emptied:
                self._inside -= 1
                self._emptied.notify()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._turn:
            with self._emptied:
                self._emptied.wait_for(lambda: not self._inside)
            yield
