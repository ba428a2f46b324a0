// What a terminal's node has: its state, its screen, and whose turn it is.

import { call } from "../server/calls";
import { hasEnded, type Terminal } from "../server/results";
import { Screen } from "../terminal/Screen";
import { Action } from "../ui/Action";
import { Badge, type Tone } from "../ui/Badge";
import { showJob } from "../view";
import { shortPath, visible, who } from "../words";
import { useWorkspace } from "../workspace";

const INPUTS: Record<Terminal["input"], [Tone, string]> = {
  free: ["good", "free"],
  human_typing: ["warn", "you are typing"],
  busy: ["busy", "busy"],
  secret: ["warn", "password"],
  unknown: ["plain", "no prompt"],
};

export function TerminalBadge({ name }: { name: string }) {
  const terminal = useWorkspace().terminals.get(name);
  if (!terminal || hasEnded(terminal)) return <Badge>closed</Badge>;
  if (terminal.needs_person) return <Badge tone="needs">needs you</Badge>;
  const [tone, word] = INPUTS[terminal.input];
  return (
    <>
      <Badge tone={tone}>{word}</Badge>
      {terminal.restart_pending && <Badge tone="warn">restart for new variables</Badge>}
    </>
  );
}

export function TerminalBody({ name }: { name: string }) {
  const { terminals, root } = useWorkspace();
  const terminal = terminals.get(name);
  if (!terminal || hasEnded(terminal)) {
    return (
      <div className="closed">
        <p>No shell runs here.</p>
        <div className="buttons nodrag">
          <Action className="primary" act={() => call("open_terminal", { name })}>
            Open
          </Action>
          {terminal && (
            <button type="button" onClick={() => showJob(terminal.id)}>
              Read its log
            </button>
          )}
        </div>
      </div>
    );
  }
  const { running, queued, cwd, foreground } = terminal;
  return (
    <>
      <Screen process={terminal.id} />
      <footer>
        <span className="turn">
          {running ? (
            <>
              <strong>{who(running.owner)}</strong>{" "}
              <code>{visible(running.cmd ?? foreground ?? "")}</code>
            </>
          ) : (
            <code>{shortPath(cwd, root.slice(0, root.lastIndexOf("/")))}</code>
          )}
        </span>
        {queued?.length ? <Badge tone="warn">queued: {queued.map(who).join(", ")}</Badge> : null}
        <span className="hint enter">Enter to type</span>
        <span className="hint leave">Ctrl-\ leaves</span>
      </footer>
    </>
  );
}
