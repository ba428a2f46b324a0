"""An agent and a person share one shell. The person's keys are scripted here."""

from tempfile import TemporaryDirectory

import okami


def share(person: okami.Workspace) -> None:
    with person.terminal("main", shell="sh") as own, own.attach(80, 24) as viewer:
        terminal = person.agent("builder").terminal("main")
        print("agent:", terminal.run("echo built").output)

        # A real host draws these bytes, and sends each key as it comes.
        viewer.send_keys(b"colour=bl")
        screen = okami.Screen(80, 24)
        for output in viewer:
            screen.feed(output)
            if "colour=bl" in screen.text():
                break

        try:
            terminal.run("echo $colour")
        except okami.HumanTyping as refusal:
            print("agent: refused,", refusal.code)

        viewer.send_keys(b"ue\r")
        answer = terminal.run("echo $colour", wait_for_prompt=30)
        print("agent: the person set colour to", answer.output)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        share(okami.Workspace(folder))
