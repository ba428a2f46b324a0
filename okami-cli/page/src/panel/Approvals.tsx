// The calls that wait for the person's decision.

import { useEffect, useState } from "react";
import { call } from "../server/calls";
import type { Approval } from "../server/results";
import { Action } from "../ui/Action";
import { Facts } from "../ui/Facts";
import { exact } from "../words";
import { useWorkspace } from "../workspace";

/** When the list shifts, a click that was meant for one request must not approve another. */
const SETTLING = 600;

function wish({ starts, terminal, interactive }: Approval): string {
  if (terminal === null) return interactive ? "start a program, and type at it" : "run a command";
  return starts === "terminal"
    ? `open the terminal ${exact(terminal)}, and run anything in it`
    : `run a command in the terminal ${exact(terminal)}`;
}

function lines(all: string[]) {
  return all.length > 0 && <pre>{all.map(exact).join("\n")}</pre>;
}

export function Approvals() {
  const { approvals } = useWorkspace();
  const ids = approvals.map(({ id }) => id).join();
  const [settled, setSettled] = useState("");
  useEffect(() => {
    const pause = setTimeout(() => setSettled(ids), SETTLING);
    return () => clearTimeout(pause);
  }, [ids]);
  if (!approvals.length) {
    return (
      <div className="nothing">
        <h2>Nothing waits for you</h2>
        <p>When an agent asks to go past its sandbox, you decide here.</p>
      </div>
    );
  }
  return (
    <ul className="rows" aria-label="Approvals">
      {approvals.map((one) => (
        <li key={one.id} className="row approval">
          <p>
            <strong>{exact(one.agent)}</strong> asks to {wish(one)}
          </p>
          {lines(one.cmd.split("\n"))}
          <Facts
            of={{
              Cause: exact(one.cause),
              "It says": one.reason && exact(one.reason),
              Folder: <code>{exact(one.cwd)}</code>,
              Variables: lines(Object.entries(one.env ?? {}).map((pair) => pair.join("="))),
            }}
          />
          <div className="buttons">
            <Action act={() => call("deny", { id: one.id })}>Deny</Action>
            <Action
              className="primary"
              disabled={settled !== ids}
              act={() => call("approve", { id: one.id })}
            >
              Approve once
            </Action>
          </div>
        </li>
      ))}
    </ul>
  );
}
