// Light or dark: the system's choice, until the person makes another.

import { createStore } from "./store";

export type Theme = "light" | "dark";

const KEY = "okami-theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const ofSystem = (): Theme => (system.matches ? "dark" : "light");

let choice: Theme | undefined;

export const theme = createStore(ofSystem());

/** Choosing the system's own goes back to following it. */
export function chooseTheme(chosen: Theme) {
  choice = chosen === ofSystem() ? undefined : chosen;
  theme.set(chosen);
  try {
    localStorage.setItem(KEY, choice ?? "");
  } catch {
    // It then lasts until a reload.
  }
}

theme.subscribe(() => {
  document.documentElement.style.colorScheme = theme.get();
});
system.addEventListener("change", () => theme.set(choice ?? ofSystem()));
try {
  const kept = localStorage.getItem(KEY);
  if (kept === "light" || kept === "dark") choice = kept;
  theme.set(choice ?? ofSystem());
} catch {
  // This browser stores nothing.
}
