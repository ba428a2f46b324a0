// What the person is looking at.

import type { Kind } from "./server/results";
import { createStore } from "./store";

export type Tab = "jobs" | "history" | "schedules" | "approvals" | "details";

export type Question =
  | { ask: "add"; kind: Kind }
  | { ask: "connect"; a: string; b?: string }
  | { ask: "confirm"; title: string; text: string; verb: string; act(): Promise<unknown> };

export const tab = createStore<Tab>("jobs");
/** In a narrow window, whether the panel covers the canvas. */
export const panelShows = createStore(false);
/** The name of the selected node. */
export const selected = createStore<string | null>(null);
/** The name of a node that the canvas has yet to bring into view. */
export const sought = createStore<string | null>(null);
/** The id of the process whose output shows. */
export const openJob = createStore<string | null>(null);
/** Whether that is its live screen, and not its log. */
export const showsScreen = createStore(false);
export const question = createStore<Question | null>(null);

export function showTab(which: Tab) {
  tab.set(which);
  panelShows.set(true);
}

export function showJob(id: string, asScreen = false) {
  showsScreen.set(asScreen);
  openJob.set(id);
  showTab("jobs");
}

export function showDetails(name: string) {
  selected.set(name);
  showTab("details");
}

export function showNode(name: string) {
  selected.set(name);
  sought.set(name);
  panelShows.set(false);
}
