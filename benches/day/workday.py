"""A working day. Each step is checked against what it has really done."""

import json
import socket
import subprocess
from pathlib import Path

from callers import TERMINAL, Agent

PACKAGES = "vite@8.4.6 vitest@4.1.12"
PRICE = "export const total = (items) => items.reduce((sum, it) => sum + it.price * it.count, 0)\n"
PRICE_TEST = """\
import { expect, test } from 'vitest'
import { total } from './price.js'

test('an empty cart is free', () => expect(total([])).toBe(0))
test('counts multiply', () => expect(total([{ price: 3, count: 4 }])).toBe(12))
"""
REPORT = """\
def average(prices):
    total = 0
    for price in prices:
        total = price
    return total / len(prices)


print("average", average([4, 8, 12]))
"""
BREAKS = [("price \\* it", "price + it"), (", 0)", ", 1)"), ("sum + it", "sum - it")]
"""Edits that make a test fail: a pattern of `sed`, and what replaces it."""


def shows(text: str, *expected: str) -> None:
    assert all(part in text for part in expected), f"{expected} is not in:\n{text}"


class Day:
    def __init__(self, agent: Agent, folder: Path) -> None:
        self.agent = agent
        self.folder = folder
        self.app = folder / "shop"

    def shell(self, cmd: str) -> str:
        text = self.agent.call("run_shell", cmd=cmd)
        assert self.agent.exit_code(text) == 0, text
        return text

    def run(self, cmd: str) -> str:
        text = self.agent.run(cmd)
        while self.agent.exit_code(text) is None and cmd.startswith("npm install"):
            text = self.agent.wait(TERMINAL)
        assert self.agent.exit_code(text) == 0, text
        return text

    def start(self, name: str, cmd: str, cwd: str | None = None) -> None:
        self.agent.call("process_start", cmd=cmd, name=name, cwd=cwd, interactive=True)

    def git(self, *arguments: str) -> list[str]:
        return subprocess.check_output(
            ["git", *arguments], cwd=self.app, text=True
        ).splitlines()

    def scaffolder(self) -> None:
        self.start("new", "create-vite --interactive")
        shows(self.agent.wait("new", "Project name"), "Project name")
        shows(
            self.agent.type("new", "shop", None, "Vanilla", True), "Select a framework"
        )
        for key, shown in [
            ("Down", "● Vue"),
            ("Down", "● React"),
            ("Up", "● Vue"),
            ("Up", "● Vanilla"),
            ("Enter", "● TypeScript"),
            ("Down", "● JavaScript"),
            ("Enter", "DevTools"),
            ("Enter", "Install with"),
            ("Right", "● No"),
        ]:
            shows(
                self.agent.type("new", keys=[key], pattern=shown, redraws=True), shown
            )
        done = self.agent.type("new", keys=["Enter"], redraws=True)
        assert self.agent.exit_code(done) == 0, done
        assert json.loads((self.app / "package.json").read_text())["name"] == "shop"
        assert (self.app / "src/main.js").exists()

    def vite(self) -> None:
        self.agent.call("terminal_open", name=TERMINAL, shell="bash", rc=False)
        self.run("cd shop")
        self.run(f"npm install --save-dev --save-exact --no-audit --no-fund {PACKAGES}")
        (self.app / "src/price.js").write_text(PRICE)
        (self.app / "src/price.test.js").write_text(PRICE_TEST)
        self.run("git init -q && git add -A && git commit -qm 'Start the shop'")

        with socket.create_server(("127.0.0.1", 0)) as unused:
            port = unused.getsockname()[1]
        self.start("web", f"npm run dev -- --host 127.0.0.1 --port {port}", "shop")
        shows(self.agent.wait("web", "Local:"), str(port))
        fetch = f"curl -sf --noproxy '*' 127.0.0.1:{port}/src/price.js | head -1"
        shows(self.shell(fetch), "it.price * it.count")

        self.start("tests", "npx vitest --watch", "shop")
        shows(self.agent.wait("tests", "PASS +Waiting"), "2 passed")
        for good, bad in BREAKS:
            self.shell(f"sed -i 's/{good}/{bad}/' shop/src/price.js")
            shows(self.agent.wait("tests", "FAIL +Tests failed"), "AssertionError")
            self.shell("git -C shop checkout -q src/price.js")
            shows(self.agent.wait("tests", "PASS +Waiting"), "2 passed")
        shows(self.agent.call("process_poll", id="web"), "running")
        shows(self.run("npm run build"), "built in")
        assert (self.app / "dist/index.html").exists()
        for name in ["tests", "web"]:
            self.agent.call("process_kill", id=name)
        with socket.socket() as probe:
            assert probe.connect_ex(("127.0.0.1", port)) != 0

    def pdb(self) -> None:
        (self.app / "report.py").write_text(REPORT)
        shows(self.run("python3 report.py"), "average 4.0")
        self.start("pdb", "python3 -m pdb report.py", "shop")
        shows(self.agent.wait("pdb"), "def average")
        for line, shown in [
            ("break average", "Breakpoint 1"),
            ("continue", "-> total = 0"),
            ("args", "[4, 8, 12]"),
            ("next", "-> for price"),
            ("next", "-> total = price"),
            ("next", "-> for price"),
            ("p total * 100", "400"),
            ("next", "-> total = price"),
            ("next", "-> for price"),
            ("p total * 100", "800"),
            ("list", "return total"),
            ("where", "<module>"),
            ("return", "->4.0"),
        ]:
            shows(self.agent.type("pdb", line), shown)
        assert self.agent.exit_code(self.agent.type("pdb", "quit")) == 0
        self.run("git add report.py && git commit -qm 'Add a report'")
        self.shell("sed -i 's/total = price/total += price/' shop/report.py")
        shows(self.run("python3 report.py"), "average 8.0")
        self.run("git commit -qam 'Fix the report'")

    def rebase(self) -> None:
        self.run(
            "echo '# Shop' > README.md && git add -A && git commit -qm 'Add a redme'"
        )
        shows(self.run("git log --oneline"), "Add a redme")
        self.agent.run("git rebase -i HEAD~3", timeout=0)
        shows(self.agent.wait(TERMINAL, "^pick .*redme"), "Fix the report")
        for line, shown in [
            (":2s/pick/fixup/", "^fixup"),
            (":3s/pick/reword/", "^reword"),
            (":wq", "^Add a redme"),
            (":1s/redme/README/", "^Add a README"),
        ]:
            shows(
                self.agent.type(TERMINAL, line, pattern=shown, redraws=True), shown[1:]
            )
        done = self.agent.type(TERMINAL, ":wq", pattern="Successfully rebased")
        if self.agent.exit_code(done) is None:
            done = self.agent.wait(TERMINAL)
        assert self.agent.exit_code(done) == 0, done
        assert self.git("log", "--format=%s") == [
            "Add a README",
            "Add a report",
            "Start the shop",
        ]
        assert "        total += price" in self.git("show", "HEAD~:report.py")
        self.run("git status --short")
        self.agent.call("terminal_close", terminal=TERMINAL)
