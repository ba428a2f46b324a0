"""The OpenAI Agents SDK, with its shell tool."""

from agents import Agent, RunConfig, Runner
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from openai.types.responses import ResponseFunctionShellToolCall

from okami.integrations.openai_agents import okami_tools, shell_tool


def model(script):
    def shown(output):
        if isinstance(output, str):
            return output
        return "".join(f"{one['stdout']}{one['stderr']}{one['outcome']}" for one in output)

    def respond(request):
        call, id = script.next(lambda: shown(request.input[-1]["output"])), f"c{len(script.seen)}"
        if call is None:
            return [assistant_message("done")]
        if call[0] != "shell":
            return [function_call(*call, call_id=id)]
        fields = {"id": id, "call_id": id, "type": "shell_call", "status": "completed"}
        return [ResponseFunctionShellToolCall(action=call[1], **fields)]

    return ScriptedModel([ModelStep.respond(respond)] * (len(script.steps) + 1))


def run(workspace, script):
    tools = [shell_tool(workspace), *okami_tools(workspace)]
    agent = Agent("builder", model=model(script), tools=tools)
    Runner.run_sync(agent, "Go.", max_turns=100, run_config=RunConfig(tracing_disabled=True))


def shell(command, timeout=100):
    return "shell", {"commands": [command], "timeout_ms": timeout * 1000}
