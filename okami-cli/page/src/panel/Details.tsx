// The selected node: what it is, what it is connected to, and what can be done with it.

import { confirmRemoval } from "../dialogs/removal";
import { hasEnded } from "../server/results";
import { useWatch } from "../server/useWatch";
import { useStore } from "../store";
import { Badge, OutcomeBadge } from "../ui/Badge";
import { Facts } from "../ui/Facts";
import { Icon } from "../ui/Icon";
import { question, selected, showNode } from "../view";
import { moment, NOUNS, visible } from "../words";
import { useWorkspace } from "../workspace";
import { AgentDetails } from "./AgentDetails";
import { ScheduleBody } from "./Schedules";
import { TerminalDetails } from "./TerminalDetails";

export function Details() {
  const { graph, terminals, schedules, permissions } = useWorkspace();
  const name = useStore(selected);
  const node = graph?.nodes.find((one) => one.name === name);
  if (!graph || !node || !name) {
    return (
      <div className="nothing">
        <h2>Nothing is selected</h2>
        <p>Select an agent to see what it can reach, and where it can write.</p>
      </div>
    );
  }
  const terminal = node.kind === "terminal" ? terminals.get(name) : undefined;
  const schedule = schedules.find((one) => one.name === name);
  const connections = graph.connections.filter(({ a, b }) => a === name || b === name);
  return (
    <div className="details" key={name}>
      <div className={`line kind-${node.kind}`}>
        <Icon name={node.kind} />
        <h2>{visible(name)}</h2>
        <span className="dim">{NOUNS[node.kind]}</span>
        <button type="button" className="quiet" onClick={() => showNode(name)}>
          Show
        </button>
      </div>
      {node.path && <Facts of={{ Path: <code>{visible(node.path)}</code> }} />}
      {node.missing && <p className="callout bad">Nothing is at that path now.</p>}
      {permissions && <AgentDetails permissions={permissions} />}
      {terminal && <TerminalDetails name={name} terminal={terminal} />}
      {schedule && <ScheduleBody schedule={schedule} />}
      {schedule && <Runs name={name} />}
      <h3>Connections</h3>
      <ul>
        {connections.map(({ a, b, env, guardrail }) => (
          <li key={a === name ? b : a} className="line">
            <span className="grow">{visible(a === name ? b : a)}</span>
            {env && <code>${visible(env)}</code>}
            {guardrail && <Badge tone="warn">read-only</Badge>}
            <button
              type="button"
              className="quiet"
              aria-label={visible(`Edit the connection to ${a === name ? b : a}`)}
              onClick={() => question.set({ ask: "connect", a, b })}
            >
              Edit
            </button>
          </li>
        ))}
        {!connections.length && <li className="dim">None.</li>}
      </ul>
      <div className="buttons">
        <button type="button" onClick={() => question.set({ ask: "connect", a: name })}>
          Connect…
        </button>
        {(!terminal || hasEnded(terminal)) && (
          <button type="button" className="danger" onClick={() => confirmRemoval(name, graph)}>
            Remove
          </button>
        )}
      </div>
    </div>
  );
}

function Runs({ name }: { name: string }) {
  const runs = useWatch("schedule_history", { name }).result ?? [];
  return (
    <>
      <h3>Last runs</h3>
      <ul>
        {runs
          .slice(-10)
          .reverse()
          .map((run) => (
            <li key={run.run} className="line">
              <span>{moment(run.due)}</span>
              <span className="dim">{visible(run.reason ?? "")}</span>
              <OutcomeBadge of={run} />
            </li>
          ))}
        {!runs.length && <li className="dim">None.</li>}
      </ul>
    </>
  );
}
