import re

import pytest

from support import REPOSITORY, python

PAGES = ["python.md", "exec.md", "toolbox.md"]
MANUAL = "".join((REPOSITORY / "docs" / page).read_text() for page in PAGES)
BLOCKS = re.findall(r"^```python\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)
EXAMPLES = REPOSITORY / "examples/python"


@pytest.mark.parametrize("code", BLOCKS, ids=range(len(BLOCKS)))
def test_each_example_in_the_manual_runs(code):
    python("-c", code)


def test_the_shared_terminal_example_waits_for_the_person():
    assert python(EXAMPLES / "shared_terminal.py").splitlines() == [
        "agent: built",
        "agent: refused, human_typing",
        "agent: the person set colour to blue",
    ]


def test_the_tool_loop_example_hands_results_and_refusals_to_the_model():
    printed = python(EXAMPLES / "tool_loop.py")
    assert re.findall(r"^(\w+) -> (\w+)", printed, re.MULTILINE) == [
        ("process_start", "ok"),
        ("process_wait", "ok"),
        ("run_shell", "error"),
        ("process_kill", "ok"),
    ]
    assert "policy_denied" in printed
