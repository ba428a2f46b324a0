"""Finding the `okami` command that was installed with this package."""

import os
from functools import cache
from pathlib import Path

from ._arguments import StrPath


def choose_keeper(explicit: StrPath | None) -> StrPath | None:
    """The keeper to name. With `None` the library reads `OKAMI_KEEPER`, and then searches `PATH`."""
    if explicit is not None or os.environ.get("OKAMI_KEEPER"):
        return explicit
    return _installed()


@cache
def _installed() -> Path | None:
    # It takes longer to import than all the rest.
    from importlib import metadata

    # `pip install --target` puts it here, and records another path.
    paths = [Path(__file__).parent.parent / "bin" / "okami"]
    for distribution in metadata.distributions(name="okami-py"):
        paths += [Path(file.locate()) for file in distribution.files or () if file.name == "okami"]
    return next((path.resolve() for path in paths if path.is_file()), None)
