// One job: its log or its screen, and the ways to end it.

import { useEffect, useRef, useState } from "react";
import { call } from "../server/calls";
import { hasEnded, type Process } from "../server/results";
import { useWatch } from "../server/useWatch";
import { useStore } from "../store";
import { enterScreen, Screen } from "../terminal/Screen";
import { Action } from "../ui/Action";
import { StateBadge } from "../ui/Badge";
import { IconButton } from "../ui/Icon";
import { openJob, question, showsScreen } from "../view";
import { moment, sentence, visible, who } from "../words";
import { Log } from "./Log";

const SIGNALS = ["TERM", "INT", "HUP", "QUIT", "STOP", "CONT", "USR1", "USR2", "KILL"];

function back() {
  openJob.set(null);
  document.getElementById("tab-jobs")?.focus();
}

export function Job({ id }: { id: string }) {
  const { result: job, error } = useWatch("info", {}, { process: id });
  const heading = useRef<HTMLHeadingElement>(null);
  const isTyping = useStore(showsScreen);
  const needsPerson = job?.needs_person;
  useEffect(() => heading.current?.focus(), []);
  useEffect(() => {
    if (needsPerson) showsScreen.set(true);
  }, [needsPerson]);
  const canType = job?.interactive && !hasEnded(job);
  return (
    <>
      <div className="head">
        <div className="line">
          <IconButton icon="back" label="All jobs" onClick={back} />
          <h2 ref={heading} tabIndex={-1}>
            {visible(job?.name ?? id)}
          </h2>
          {job && <StateBadge process={job} />}
        </div>
        {error && <p className="callout bad">{sentence(error.message)}</p>}
        {job && (
          <>
            <code className="command">{visible(job.cmd)}</code>
            <p className="dim">
              {job.id} · started by {who(job.owner)} at {moment(job.started_at)} · {job.backend}
            </p>
            <div className="buttons">
              {canType && (
                <button type="button" onClick={() => showsScreen.set(!isTyping)}>
                  {isTyping ? "Show the log" : "Type at it"}
                </button>
              )}
              <Controls job={job} />
            </div>
          </>
        )}
      </div>
      {job && (canType && isTyping ? <Typing id={id} /> : <Log id={id} />)}
    </>
  );
}

function Typing({ id }: { id: string }) {
  const section = useRef<HTMLElement>(null);
  // Only from the job's own heading and buttons, so that no key meant for elsewhere goes to it.
  useEffect(() => {
    const head = section.current?.previousElementSibling;
    if (section.current && head?.contains(document.activeElement)) enterScreen(section.current);
  }, []);
  return (
    <section
      ref={section}
      className="typing"
      aria-label="Screen. Enter to type, and Ctrl-\ leaves."
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it is the keyboard's way into the screen.
      tabIndex={0}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.target !== event.currentTarget) return;
        event.preventDefault();
        enterScreen(event.currentTarget);
      }}
    >
      <Screen process={id} />
    </section>
  );
}

function Controls({ job }: { job: Process }) {
  const [signal, setSignal] = useState("TERM");
  const on = { process: job.id };
  const kill = () =>
    question.set({
      ask: "confirm",
      title: `Kill ${visible(job.name ?? job.id)}?`,
      text: "It and all its descendants get TERM, and KILL after 5 seconds.",
      verb: "Kill",
      act: () => call("kill", {}, on),
    });
  return (
    <>
      {!hasEnded(job) && (
        <>
          <select
            aria-label="Signal"
            value={signal}
            onChange={(event) => setSignal(event.target.value)}
          >
            {SIGNALS.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <Action act={() => call("signal", { signal }, on)}>Send signal</Action>
        </>
      )}
      {(!hasEnded(job) || job.survivors > 0) && (
        <button type="button" className="danger" onClick={kill}>
          Kill
        </button>
      )}
    </>
  );
}
