// The live screen of a terminal or an interactive process.

import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";
import { useEffect, useRef, useState } from "react";
import { theme } from "../theme";
import { COLOURS } from "./colours";
import { undoZoom } from "./pointer";
import { attach } from "./viewer";

/** A program redraws at each new size, so it is told only once a drag has paused. */
const RESIZE_PAUSE = 60;
const HYPERLINK = 8;

/**
 * Tab is a key for the program, so the screen is no stop for it. Enter on the focusable element
 * around it should call this, and Ctrl-\ goes back there.
 */
export function enterScreen(within: Element) {
  within.querySelector<HTMLElement>(".xterm textarea")?.focus({ preventScroll: true });
}

export function Screen({ process }: { process: string }) {
  const box = useRef<HTMLDivElement>(null);
  const [trouble, setTrouble] = useState("");
  useEffect(() => {
    const stop = new AbortController();
    if (box.current) attach(open(box.current, stop.signal), process, setTrouble, stop.signal);
    return () => stop.abort();
  }, [process]);
  return (
    <div className="screen nodrag nopan nowheel" data-process={process}>
      <div ref={box} />
      {trouble && <p role="status">{trouble}</p>}
    </div>
  );
}

function open(box: HTMLElement, signal: AbortSignal): Terminal {
  const terminal = new Terminal({
    allowProposedApi: true,
    fontFamily: getComputedStyle(box).getPropertyValue("--mono"),
    fontSize: 13,
    scrollback: 5000,
    minimumContrastRatio: 4.5,
    theme: COLOURS[theme.get()],
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  // Output stays text, and cannot put an address behind other words.
  terminal.parser.registerOscHandler(HYPERLINK, () => true);
  terminal.attachCustomKeyEventHandler((event) => isForProgram(event, box));
  terminal.open(box);
  if (terminal.textarea) terminal.textarea.tabIndex = -1;
  fit.fit();

  undoZoom(box, signal);
  box.addEventListener("paste", (event) => paste(event, terminal), { capture: true, signal });
  let pause: ReturnType<typeof setTimeout>;
  const sizes = new ResizeObserver(() => {
    clearTimeout(pause);
    pause = setTimeout(() => fit.fit(), RESIZE_PAUSE);
  });
  sizes.observe(box);
  const unsubscribe = theme.subscribe(() => {
    terminal.options.theme = COLOURS[theme.get()];
  });
  signal.addEventListener("abort", () => {
    clearTimeout(pause);
    sizes.disconnect();
    unsubscribe();
    terminal.dispose();
  });
  return terminal;
}

function isForProgram(event: KeyboardEvent, box: HTMLElement): boolean {
  // AltGr comes as Ctrl and Alt on some systems.
  if (event.type !== "keydown" || !event.ctrlKey || event.altKey) return true;
  if (event.key === "\\" || (event.code === "Backslash" && !event.shiftKey)) {
    box.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
  } else if (event.shiftKey && event.key.toLowerCase() === "c") {
    document.execCommand("copy");
  } else {
    return true;
  }
  event.preventDefault();
  return false;
}

/** With a control character, pasted text could end its brackets and go on as keys. */
function paste(event: ClipboardEvent, terminal: Terminal) {
  event.preventDefault();
  event.stopPropagation();
  const text = event.clipboardData?.getData("text/plain") ?? "";
  if (text) terminal.paste(text.replace(/(?![\t\r\n])\p{Cc}/gu, ""));
}
