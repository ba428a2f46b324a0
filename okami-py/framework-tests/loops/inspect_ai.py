"""An Inspect evaluation, with its own shell and text editor."""

import tempfile

from inspect_ai import Task, eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import ToolDef, bash, bash_session, text_editor


def model(script):
    def shown(message):
        return message.text + (message.error.message if message.error else "")

    def respond(messages, *_):
        call = script.next(lambda: shown(messages[-1]))
        if call:
            output = ModelOutput.for_tool_call("mockllm", *call)
        else:
            output = ModelOutput.from_content("mockllm", "done")
        # Else Inspect would fetch a tokenizer to count them.
        output.usage = ModelUsage()
        return output

    return get_model("mockllm/model", custom_outputs=respond, memoize=False)


def run(workspace, script):
    from okami.integrations.inspect_ai import okami_tools

    evaluate(script, ("okami", str(workspace.root)), okami_tools(workspace))


def evaluate(script, sandbox, more_tools=(), **task):
    hasty = ToolDef(bash(timeout=1), name="hasty_bash")
    tools = [bash(), hasty, bash_session(), text_editor(), *more_tools]
    task = Task(solver=[use_tools(tools), generate()], sandbox=sandbox, **task)
    with tempfile.TemporaryDirectory() as logs:
        (log,) = eval(task, model(script), display="none", log_dir=logs)
    assert log.status == "success", log.error.traceback
    return log


def shell(command, timeout=None):
    return "hasty_bash" if timeout else "bash", {"command": command}


def read(path):
    return "text_editor", {"command": "view", "path": str(path)}


def write(path, text):
    return "text_editor", {"command": "create", "path": str(path), "file_text": text}


def edit(path, old, new):
    arguments = {"command": "str_replace", "path": str(path), "old_str": old, "new_str": new}
    return "text_editor", arguments
