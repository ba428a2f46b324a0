// The list of jobs.

import { useState } from "react";
import type { Listing, Process } from "../server/results";
import { Age } from "../ui/Age";
import { StateBadge } from "../ui/Badge";
import { showJob } from "../view";
import { count, sentence, visible, who } from "../words";

export interface JobsProps {
  jobs: Process[];
  listing?: Listing;
  /** Asks for older ones too. */
  more(): void;
}

export function Jobs({ jobs, listing, more }: JobsProps) {
  const [filter, setFilter] = useState("");
  if (!listing) return null;
  if (!jobs.length && !listing.omitted && !listing.unreadable) {
    return (
      <div className="nothing">
        <h2>No jobs yet</h2>
        <p>What you or an agent starts shows here, with its log.</p>
        <code>okami process start -- make test</code>
      </div>
    );
  }
  const matches = ({ id, name, owner, cmd, state }: Process) =>
    [id, name, owner, cmd, state].join("\n").toLowerCase().includes(filter.toLowerCase());
  const shown = jobs
    .filter(matches)
    .sort((a, b) => Number(b.needs_person ?? false) - Number(a.needs_person ?? false));
  return (
    <>
      <div className="toolbar">
        <input
          type="search"
          aria-label="Filter jobs"
          placeholder="Filter by name, owner or command"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      </div>
      <ul className="rows" aria-label="Jobs">
        {listing.unreadable?.map(({ id, message }) => (
          <li key={id} className="row">
            <p className="callout bad">{sentence(message)}</p>
          </li>
        ))}
        {shown.map((job) => (
          <li key={job.id}>
            <button type="button" className="row" onClick={() => showJob(job.id)}>
              <span className="line">
                <strong>{visible(job.name ?? job.id)}</strong>
                <span className="dim">
                  {who(job.owner)} · <Age of={job.started_at} />
                </span>
                <StateBadge process={job} />
              </span>
              <code>{visible(job.cmd)}</code>
            </button>
          </li>
        ))}
        {!shown.length && <li className="nothing">No job matches.</li>}
        {listing.omitted > 0 && (
          <li className="more">
            <button type="button" onClick={more}>
              Show more of {count(listing.omitted, "older job")}
            </button>
          </li>
        )}
      </ul>
    </>
  );
}
