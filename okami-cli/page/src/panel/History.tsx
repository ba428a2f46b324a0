// The timeline of all that ran or was refused, newest first.

import { useState } from "react";
import type { HistoryEntry } from "../server/results";
import { useWatch } from "../server/useWatch";
import { OutcomeBadge } from "../ui/Badge";
import { showJob } from "../view";
import { duration, moment, sentence, visible, who } from "../words";

const ENTRIES_AT_ONCE = 100;

export function History() {
  const [{ owner, failed }, setFilter] = useState({ owner: "", failed: false });
  /** The cursor of each page that the person has gone back by. */
  const [cursors, setCursors] = useState<(string | null)[]>([]);
  const named = owner.trim() === "you" ? "human" : owner.trim() || undefined;
  const asked = {
    owner: named,
    failed,
    limit: ENTRIES_AT_ONCE,
    max_chars: 100_000,
    before: cursors.at(-1),
  };
  const { result, error } = useWatch("history", asked);
  function filter(change: object) {
    setFilter({ owner, failed, ...change });
    setCursors([]);
  }
  return (
    <>
      <div className="toolbar">
        <input
          type="search"
          aria-label="Owner"
          placeholder="Only an agent's, or “you”"
          value={owner}
          onChange={(event) => filter({ owner: event.target.value })}
        />
        <label className="check">
          <input type="checkbox" checked={failed} onChange={() => filter({ failed: !failed })} />
          Failed
        </label>
      </div>
      <ul className="rows" aria-label="History" key={cursors.length}>
        {error && <li className="nothing failure">{sentence(error.message)}</li>}
        {result?.entries.length === 0 && (
          <li className="nothing">
            {named || failed ? "Nothing matches." : "Nothing has run yet."}
          </li>
        )}
        {result?.entries.toReversed().map((entry) => (
          <li key={[entry.at, entry.id, entry.where, entry.outcome].join()}>
            <Entry entry={entry} />
          </li>
        ))}
        <li className="more buttons">
          {cursors.length > 0 && (
            <button type="button" onClick={() => setCursors(cursors.slice(0, -1))}>
              Newer
            </button>
          )}
          {result?.before && (
            <button type="button" onClick={() => setCursors([...cursors, result.before])}>
              Older
            </button>
          )}
        </li>
      </ul>
    </>
  );
}

function Entry({ entry }: { entry: HistoryEntry }) {
  const { id, where, reason } = entry;
  const content = (
    <>
      <span className="line">
        <strong>{who(entry.owner)}</strong>
        <span className="dim">
          {where && `${visible(where)} · `}
          {moment(entry.at)}
          {entry.duration !== null && ` · ${duration(entry.duration)}`}
        </span>
        <OutcomeBadge of={entry} />
      </span>
      {entry.cmd && <code title={visible(entry.cmd)}>{visible(entry.cmd)}</code>}
      {reason && <span className="dim">{visible(reason)}</span>}
    </>
  );
  if (!id || entry.kind === "approval") return <div className="row">{content}</div>;
  return (
    <button type="button" className="row" onClick={() => showJob(id)}>
      {content}
    </button>
  );
}
