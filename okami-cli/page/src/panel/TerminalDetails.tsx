// A terminal's shell, and what the person can do with it.

import { call } from "../server/calls";
import { hasEnded, type Terminal } from "../server/results";
import { Action } from "../ui/Action";
import { Facts } from "../ui/Facts";
import { question, showJob } from "../view";
import { sentence, visible, who } from "../words";

export function TerminalDetails({ name, terminal }: { name: string; terminal: Terminal }) {
  const on = { terminal: name };
  const variables = Object.entries(terminal.variables ?? {}).map((pair) => visible(pair.join("=")));
  const end = (verb: "Restart" | "Close") => () =>
    question.set({
      ask: "confirm",
      title: `${verb} ${visible(name)}?`,
      text: "Its shell ends, with all that runs in it. The log stays.",
      verb,
      act: () => call(verb.toLowerCase(), {}, on),
    });
  const { running } = terminal;
  return (
    <>
      <Facts
        of={{
          Shell: <code>{visible(terminal.cmd)}</code>,
          Folder: <code>{visible(terminal.cwd)}</code>,
          "Opened by": who(terminal.owner),
          Backend: terminal.backend,
          Variables: variables.length > 0 && <pre>{variables.join("\n")}</pre>,
        }}
      />
      {terminal.warnings?.map((warning) => (
        <p key={warning} className="callout warn">
          {sentence(warning)}
        </p>
      ))}
      <div className="buttons">
        <button type="button" onClick={() => showJob(terminal.id)}>
          Log
        </button>
        {running && running.owner !== "human" && (
          <Action act={() => call("cancel", {}, on)}>Cancel the command</Action>
        )}
        {running?.owner === "human" && !terminal.shared && (
          <Action act={() => call("share", {}, on)}>Share the inner shell</Action>
        )}
        {!hasEnded(terminal) && (
          <>
            <button type="button" onClick={end("Restart")}>
              Restart
            </button>
            <button type="button" className="danger" onClick={end("Close")}>
              Close
            </button>
          </>
        )}
      </div>
    </>
  );
}
