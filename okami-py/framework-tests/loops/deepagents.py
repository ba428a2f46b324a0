"""deepagents, with its own shell and file tools."""

from deepagents import create_deep_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from okami.integrations.deepagents import OkamiSandbox, okami_tools


def model(script):
    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            return self

        def _generate(self, messages, *_, **__):
            call = script.next(lambda: str(messages[-1].text))
            calls = [{"name": call[0], "args": call[1], "id": f"c{len(messages)}"}] if call else []
            message = AIMessage("" if call else "done", tool_calls=calls)
            return ChatResult(generations=[ChatGeneration(message=message)])

    return Scripted(messages=iter(()))


def run(workspace, script):
    backend = OkamiSandbox(workspace)
    agent = create_deep_agent(model(script), okami_tools(workspace), backend=backend)
    agent.invoke({"messages": "Go."})


def shell(command, timeout=100):
    return "execute", {"command": command, "timeout": timeout}


def read(path):
    return "read_file", {"file_path": str(path)}


def write(path, text):
    return "write_file", {"file_path": str(path), "content": text}


def edit(path, old, new):
    return "edit_file", {"file_path": str(path), "old_string": old, "new_string": new}
