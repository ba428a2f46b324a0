"""The examples in the docs. Each is given a `model` that runs one command."""

import re

import pytest

from loops import Script, load
from support import HERE

FRAMEWORKS = ["pydantic_ai", "deepagents", "inspect_ai", "swerex", "openai_agents"]


def examples(page):
    text = (HERE.parents[1] / page).read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return [(next(filter(code.__contains__, FRAMEWORKS)), code) for code in blocks]


EXAMPLES = [*examples("README.md"), *examples("docs/frameworks.md")]


def test_the_readme_and_each_framework_have_one():
    assert len(examples("README.md")) == 1
    assert [name for name, _ in examples("docs/frameworks.md")] == FRAMEWORKS


@pytest.mark.parametrize(("name", "code"), EXAMPLES, ids=[name for name, _ in EXAMPLES])
def test_an_example_runs_its_command_under_okami(name, code, person):
    names = {}
    if name != "swerex":
        script = Script([load(name).shell("echo $OKAMI_AGENT")])
        names["model"] = load(name).model(script)
    exec(code, names)  # noqa: S102
    assert name == "swerex" or "agent" in script.seen[0].splitlines()
    assert {job.backend for job in person.list().processes} == {"confined"}
