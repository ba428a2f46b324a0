"""Counts the calls and tokens of a scripted working day, with $OKAMI as the MCP server."""

import argparse
import json
import os
import subprocess
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory

from callers import Agent, Call, Client, EarlierAgent
from workday import Day

COUNT = """
const { countTokens } = require('gpt-tokenizer/encoding/o200k_base')
console.log(JSON.stringify(JSON.parse(require('fs').readFileSync(0, 'utf8')).map(it => countTokens(it))))
"""
GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_EDITOR": "vim -u NONE -i NONE -N -n",
    **dict.fromkeys(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"], "Agent"),
    **dict.fromkeys(["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"], "agent@example.com"),
}


def tokens(texts: list[str]) -> list[int]:
    counted = subprocess.check_output(
        ["node", "-e", COUNT], input=json.dumps(texts), text=True
    )
    return list(json.loads(counted))


def ask(okami: str, *arguments: str) -> str:
    return subprocess.check_output([okami, *arguments], text=True).strip()


def work(okami: str, kind: type[Agent], show: bool) -> tuple[list[Call], str]:
    """The day's calls, and the definitions and instructions that come before them."""
    with TemporaryDirectory() as folder:
        command, env = [okami, "mcp", "-w", folder], os.environ | GIT
        with Popen(command, stdin=PIPE, stdout=PIPE, env=env, text=True) as server:
            agent = kind(Client(server))
            day = Day(agent, Path(folder))
            try:
                for part in [day.scaffolder, day.vite, day.pdb, day.rebase]:
                    agent.part = part.__name__
                    part()
            finally:
                for job in json.loads(ask(okami, "-w", folder, "--json", "ps"))[
                    "processes"
                ]:
                    ask(okami, "-w", folder, "process", "kill", job["id"])
                for call in agent.calls if show else []:
                    print(f"> {call.request}\n{call.result}\n")
            return agent.calls, f"{ask(okami, 'tools')}\n{agent.client.instructions}"


def measure(okami: str, kind: type[Agent], show: bool) -> dict[str, tuple[int, int]]:
    """The calls and tokens of each row of the table."""
    calls, preamble = work(okami, kind, show)
    *counts, fixed = tokens(
        [*(f"{call.request}\n{call.result}" for call in calls), preamble]
    )
    rows: dict[str, tuple[int, int]] = {}
    for call, count in zip(calls, counts, strict=True):
        before = rows.get(call.part, (0, 0))
        rows[call.part] = (before[0] + 1, before[1] + count)
    rows["the day"] = (len(calls), sum(counts))
    rows["with definitions and guide"] = (len(calls), sum(counts) + fixed)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--before", help="a binary from before writes could wait, to compare with"
    )
    parser.add_argument(
        "--show", action="store_true", help="print each call and its result"
    )
    options, okami = parser.parse_args(), os.environ["OKAMI"]
    before = (
        measure(options.before, EarlierAgent, options.show) if options.before else {}
    )
    print("| part | calls before | tokens before | calls | tokens | share |")
    for part, (calls, count) in measure(okami, Agent, options.show).items():
        old = before.get(part)
        earlier, share = (
            (f"{old[0]} | {old[1]:,}", f"{count / old[1]:.0%}") if old else (" | ", "")
        )
        print(f"| {part} | {earlier} | {calls} | {count:,} | {share} |")

    sets = ["all", "terminals", "processes", "shell"]
    print(f"\n| format | {' | '.join(sets)} |")
    for form in [
        "mcp",
        "anthropic",
        "openai",
        "openai-responses",
        "openai-strict",
        "gemini",
    ]:
        counts = tokens(
            [ask(okami, "tools", "--format", form, "--tools", one) for one in sets]
        )
        print(f"| {form} | {' | '.join(f'{count:,}' for count in counts)} |")


if __name__ == "__main__":
    main()
