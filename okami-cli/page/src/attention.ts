// What needs the person, and calling them to it.

import { useEffect, useRef } from "react";
import type { Process } from "./server/results";
import { showJob, showNode, showTab } from "./view";
import { exact, visible } from "./words";
import type { Workspace } from "./workspace";

export interface Need {
  /** The id of the approval or the process. */
  id: string;
  text: string;
  show(): void;
}

export function needsOf({ approvals, terminals }: Workspace, jobs: Process[]): Need[] {
  const prompts = [...terminals.values(), ...jobs].filter((one) => one.needs_person);
  return [
    ...prompts.map(({ id, name, kind }) => ({
      id,
      text: `${visible(name ?? id)} asks for a password`,
      show: () => (kind === "terminal" && name ? showNode(name) : showJob(id)),
    })),
    ...approvals.map(({ id, agent }) => ({
      id,
      text: `${exact(agent)} asks for your approval`,
      show: () => showTab("approvals"),
    })),
  ];
}

/** Keeps the tab's title, and one notification for each need for as long as that lasts. */
export function useAttention(needs: Need[], name: string) {
  const raised = useRef(new Map<string, Notification | undefined>());
  useEffect(() => {
    document.title = `${needs.length ? `(${needs.length}) needs you · ` : ""}${name} · Okami`;
    for (const [id, notification] of raised.current) {
      if (needs.some((need) => need.id === id)) continue;
      notification?.close();
      raised.current.delete(id);
    }
    for (const need of needs) {
      if (!raised.current.has(need.id)) raised.current.set(need.id, notify(need, name));
    }
  });
}

function notify(need: Need, name: string): Notification | undefined {
  const typingAt = document.activeElement?.closest<HTMLElement>("[data-process]")?.dataset.process;
  const isThere = document.hasFocus() && typingAt === need.id;
  if (isThere || globalThis.Notification?.permission !== "granted") return undefined;
  // The tag keeps two tabs from raising two.
  const notification = new Notification(`${name} needs you`, { body: need.text, tag: need.id });
  notification.onclick = () => {
    window.focus();
    need.show();
  };
  return notification;
}
