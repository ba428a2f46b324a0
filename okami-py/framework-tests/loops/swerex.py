"""SWE-ReX has no loop. This one uses a runtime as SWE-agent does, and shows its model the errors."""

import asyncio

from swerex.exceptions import CommandTimeoutError
from swerex.runtime.abstract import (
    BashAction,
    BashInterruptAction,
    CreateBashSessionRequest,
    ReadFileRequest,
    WriteFileRequest,
)

from okami.integrations.swerex import OkamiRuntime


def run(workspace, script):
    asyncio.run(_run(OkamiRuntime(workspace), script))


async def _run(runtime, script):
    await runtime.create_session(CreateBashSessionRequest())
    results = []
    while step := script.next(results.pop):
        try:
            results.append(await _take(runtime, *step))
        except CommandTimeoutError as error:
            await runtime.run_in_session(BashInterruptAction())
            results.append(str(error))
        except OSError as error:
            results.append(str(error))
    await runtime.close()


async def _take(runtime, kind, arguments):
    if kind == "shell":
        return (await runtime.run_in_session(BashAction(check="silent", **arguments))).output
    if kind == "write":
        await runtime.write_file(WriteFileRequest(**arguments))
        return "written"
    text = (await runtime.read_file(ReadFileRequest(path=arguments["path"]))).content
    if kind == "read":
        return text
    edited = text.replace(arguments["old"], arguments["new"])
    return await _take(runtime, *write(arguments["path"], edited))


def shell(command, timeout=100):
    return "shell", {"command": command, "timeout": timeout}


def read(path):
    return "read", {"path": str(path)}


def write(path, text):
    return "write", {"path": str(path), "content": text}


def edit(path, old, new):
    return "edit", {"path": str(path), "old": old, "new": new}
