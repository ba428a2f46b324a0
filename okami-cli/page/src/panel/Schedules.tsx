// The schedules, each with its last outcome.

import { call } from "../server/calls";
import type { Schedule } from "../server/results";
import { Action } from "../ui/Action";
import { Age } from "../ui/Age";
import { Badge, OutcomeBadge } from "../ui/Badge";
import { question } from "../view";
import { duration, moment, timing, visible } from "../words";
import { useWorkspace } from "../workspace";

export function Schedules() {
  const { schedules } = useWorkspace();
  if (!schedules.length) {
    return (
      <div className="nothing">
        <h2>No schedules</h2>
        <p>One runs a command in a terminal, or prompts an agent, at set times.</p>
        <button type="button" onClick={() => question.set({ ask: "add", kind: "schedule" })}>
          New schedule
        </button>
      </div>
    );
  }
  return (
    <ul className="rows" aria-label="Schedules">
      {schedules.map((schedule) => (
        <li key={schedule.name} className="row">
          <span className="line">
            <strong>{visible(schedule.name)}</strong>
            <span className="dim">{schedule.last_run && moment(schedule.last_run.due)}</span>
            {schedule.last_run ? <OutcomeBadge of={schedule.last_run} /> : <Badge>never run</Badge>}
          </span>
          <ScheduleBody schedule={schedule} />
        </li>
      ))}
    </ul>
  );
}

export function ScheduleBody({ schedule }: { schedule: Schedule }) {
  const { name, terminal, agent, timeout, paused, next_due, last_run } = schedule;
  const where = agent ? `prompts ${agent}` : terminal ? `in ${terminal}` : "not connected";
  return (
    <>
      <code className="command">{visible(schedule.cmd)}</code>
      <p className="dim">
        {timing(schedule)} · {visible(where)}
        {timeout ? ` · timeout ${duration(timeout)}` : ""}
        {paused && " · paused"}
        {next_due && (
          <>
            {" · next in "}
            <Age of={next_due} />
          </>
        )}
      </p>
      {last_run?.reason && <p className="dim">Last run: {visible(last_run.reason)}</p>}
      <div className="buttons">
        <Action act={() => call(paused ? "resume_schedule" : "pause_schedule", { name })}>
          {paused ? "Resume" : "Pause"}
        </Action>
        <Action act={() => call("run_schedule", { name })}>Run now</Action>
      </div>
    </>
  );
}
