// The tabs beside the canvas. In a narrow window, the canvas is one of them.

import type { KeyboardEvent } from "react";
import { hasEnded } from "../server/results";
import { useStore } from "../store";
import { openJob, panelShows, showTab, type Tab, tab } from "../view";
import { useWorkspace } from "../workspace";
import { Approvals } from "./Approvals";
import { Details } from "./Details";
import { History } from "./History";
import { Job } from "./Job";
import { Jobs, type JobsProps } from "./Jobs";
import { Schedules } from "./Schedules";

const TITLES: Record<Tab, string> = {
  jobs: "Jobs",
  history: "History",
  schedules: "Schedules",
  approvals: "Approvals",
  details: "Details",
};
const TABS = Object.keys(TITLES) as Tab[];

function onArrow(event: KeyboardEvent) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const next = step && TABS.at((TABS.indexOf(tab.get()) + step) % TABS.length);
  if (!next) return;
  showTab(next);
  document.getElementById(`tab-${next}`)?.focus();
}

export function Panel(props: JobsProps) {
  const [shown, job] = [useStore(tab), useStore(openJob)];
  const counts: Partial<Record<Tab, number>> = {
    jobs: props.jobs.filter((one) => !hasEnded(one)).length,
    approvals: useWorkspace().approvals.length,
  };
  return (
    <aside className={shown === "jobs" && job ? "panel wide" : "panel"}>
      <div className="tabs">
        <button type="button" className="to-canvas" onClick={() => panelShows.set(false)}>
          Canvas
        </button>
        <div role="tablist" aria-label="Panel" onKeyDown={onArrow}>
          {TABS.map((one) => (
            <button
              type="button"
              key={one}
              id={`tab-${one}`}
              role="tab"
              aria-selected={one === shown}
              aria-controls="page-of-tab"
              tabIndex={one === shown ? 0 : -1}
              onClick={() => showTab(one)}
            >
              {TITLES[one]}
              {counts[one] ? <span className={`count ${one}`}>{counts[one]}</span> : null}
            </button>
          ))}
        </div>
      </div>
      <div id="page-of-tab" className="page" role="tabpanel" aria-labelledby={`tab-${shown}`}>
        {shown === "jobs" && (job ? <Job key={job} id={job} /> : <Jobs {...props} />)}
        {shown === "history" && <History />}
        {shown === "schedules" && <Schedules />}
        {shown === "approvals" && <Approvals />}
        {shown === "details" && <Details />}
      </div>
    </aside>
  );
}
