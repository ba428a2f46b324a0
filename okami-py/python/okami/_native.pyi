from typing import final

from typing_extensions import Self

__all__ = ["VERSION", "Flag", "Handle"]

VERSION: str

@final
class Flag:
    def __new__(cls) -> Self: ...
    def set(self) -> None: ...

@final
class Handle:
    def __new__(cls) -> Self: ...
    def call(
        self, operation: str, arguments: str, cancel: Flag | None, main_thread: bool
    ) -> str | bytes | Handle: ...
    def feed(self, data: bytes | bytearray) -> None: ...
