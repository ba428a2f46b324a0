"""Each framework's real agent loop, with a model that follows a script.

A module has `model(script)`, `run(workspace, script)`, and a function for each kind of step that
gives the framework's own call for it: `shell`, and perhaps `read`, `write` and `edit`.
"""

from importlib import import_module


class Script:
    """The calls that a model makes, one a turn, and the results that it is shown.

    A step is a tool's name and arguments, or a function from the results so far to those.
    """

    def __init__(self, steps):
        self.steps = list(steps)
        self.seen = []
        self._has_begun = False

    def next(self, last_result):
        """Takes a function that gets the last call's result, and gives the next call, if any."""
        if self._has_begun:
            self.seen.append(last_result())
        self._has_begun = True
        if len(self.seen) == len(self.steps):
            return None
        step = self.steps[len(self.seen)]
        return step(self.seen) if callable(step) else step


def load(name):
    return import_module(f"loops.{name}")


def drive(loop, workspace, *steps):
    """Runs an agent to its end, and gives what its model was shown for each step."""
    script = Script(steps)
    loop.run(workspace, script)
    assert len(script.seen) == len(steps), script.seen
    return script.seen
