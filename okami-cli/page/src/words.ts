// Putting values into words. Text from outside passes `visible` or `exact`, and is never markup.

import type { Connected, Kind, Schedule } from "./server/results";

export const NOUNS: Record<Kind, string> = {
  terminal: "Terminal",
  agent: "Agent",
  file: "File",
  spec: "Specification",
  schedule: "Schedule",
};

function escaped(character: string): string {
  return character === "\n" ? "\\n" : `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** As one line, with escapes for controls and for what would reorder the text around it. */
export function visible(text: string): string {
  return text.replace(/(?!\t)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, escaped);
}

/** With escapes for all that does not show as itself, for text that the person must judge. */
export function exact(text: string): string {
  return text.replace(/(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu, escaped);
}

/** A message of the server's, which starts in lower case and has no full stop. */
export function sentence(message: string): string {
  return `${visible(message.charAt(0).toUpperCase() + message.slice(1))}.`;
}

export function who(owner: string): string {
  return owner === "human" ? "you" : visible(owner);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** In its two largest units. */
export function duration(seconds: number): string {
  if (seconds > 0 && seconds < 0.9995) return `${Math.round(seconds * 1000)}ms`;
  const whole = Math.max(0, Math.round(seconds));
  const parts = [
    `${Math.floor(whole / 86400)}d`,
    `${Math.floor(whole / 3600) % 24}h`,
    `${Math.floor(whole / 60) % 60}m`,
    `${whole % 60}s`,
  ];
  const isSome = (part: string) => !part.startsWith("0");
  return parts.slice(parts.findIndex(isSome)).slice(0, 2).filter(isSome).join(" ") || "0s";
}

/** The time of day, with the date unless that is today's. */
export function moment(timestamp: string): string {
  const at = new Date(timestamp);
  const time = at.toLocaleTimeString(undefined, { hourCycle: "h23" });
  if (at.toDateString() === new Date().toDateString()) return time;
  return `${at.toLocaleDateString(undefined, { month: "short", day: "numeric" })} ${time}`;
}

export function timing({ every, cron, tz }: Schedule): string {
  return every === undefined ? visible(`${cron} in ${tz}`) : `every ${duration(every)}`;
}

/** From the workspace's folder, if it lies there. */
export function shortPath(path: string, root: string): string {
  return visible(path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path);
}

export function gains(connected: Connected): string[] {
  return connected.gains.map(({ agent, terminals }) => {
    const noun = terminals.length === 1 ? "terminal" : "terminals";
    return visible(`${agent} also gains the ${noun} ${terminals.join(", ")}, with no guardrail.`);
  });
}
