"""pydantic-ai, with the shell and the file tools of its harness."""

from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai_harness.file_system import FileSystem
from pydantic_ai_harness.shell import SHELL_TOOL_NAMES, Shell

from okami.integrations.pydantic_ai import OkamiBackend, okami_tools


def model(script):
    def respond(messages, _):
        call = script.next(lambda: str(messages[-1].parts[0].content))
        return ModelResponse([ToolCallPart(*call) if call else TextPart("done")])

    return FunctionModel(respond)


def run(workspace, script):
    capabilities = [Shell(tools=SHELL_TOOL_NAMES), FileSystem()]
    toolsets = [okami_tools(workspace)]
    agent = Agent(model(script), capabilities=capabilities, toolsets=toolsets, retries=5)
    agent.run_sync("Go.", workspace=OkamiBackend(workspace))


def shell(command, timeout=100):
    return "run_command", {"command": command, "timeout_seconds": timeout}


def read(path):
    return "read_file", {"path": str(path)}


def write(path, text):
    return "write_file", {"path": str(path), "content": text}


def edit(path, old, new):
    return "edit_file", {"path": str(path), "old_text": old, "new_text": new}
