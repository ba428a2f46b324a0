"""Awaiting a call that blocks."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from ._bridge import this_thread
from ._errors import Io
from ._native import Flag

T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    """Runs `work` on a new thread. Cancelling ends Okami's waits there, and so the thread.

    A pool would not do: waits can last for hours, and the call that ends them would queue behind.
    """
    cancel = Flag()
    future: Future[T] = Future()

    def run() -> None:
        this_thread.cancel = cancel
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:  # noqa: BLE001
                future.set_exception(error)

    try:
        threading.Thread(target=run, name="okami.aio", daemon=True).start()
    except RuntimeError as error:
        raise Io(f"cannot start a thread: {error}; wait for fewer things at once") from None
    try:
        return await asyncio.wrap_future(future)
    finally:
        cancel.set()
