"""An iterator whose items stay safe while nobody waits for them."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")


class Stream(Iterator[T]):
    """Items as they come. After Ctrl-C or a cancelled task it goes on where it was."""

    def __init__(self, fetch: Callable[[float | None], list[T] | None]) -> None:
        """`fetch` waits up to a timeout for more items, and gives `None` at the end."""
        self._fetch = fetch
        self._lock = threading.Lock()
        self._ready: deque[T] = deque()
        self._ended = False

    def __next__(self) -> T:
        while self._is_waiting():
            self._fill(None)
        if not self._ready:
            raise StopIteration
        return self._ready.popleft()

    def _is_waiting(self) -> bool:
        return not self._ready and not self._ended

    def _fill(self, timeout: float | None) -> None:
        # The thread of a task that was just cancelled may still be here.
        with self._lock:
            if self._is_waiting():
                items = self._fetch(timeout)
                self._ready.extend(items or ())
                self._ended = items is None
