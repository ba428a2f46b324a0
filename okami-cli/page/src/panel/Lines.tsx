// The lines of a log that fit in the panel. Only those are fetched, however long it is.

import { type KeyboardEvent, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useWatch } from "../server/useWatch";
import { count, sentence, visible } from "../words";

/** As in the styles. */
const LINE_HEIGHT = 18;
/** Browsers limit an element's height, so past this a pixel of scrolling stands for more. */
const TALLEST = 8_000_000;
const LONGEST_LINE = 5000;

export function Lines({ id, marked }: { id: string; marked?: number }) {
  const box = useRef<HTMLDivElement>(null);
  const [rows, setRows] = useState(1);
  /** The number of the first line that shows, or `null` to follow the end. */
  const [top, setTop] = useState<number | null>(null);
  const asked = { offset: top ?? -rows, limit: rows, max_chars: 2_000_000 };
  const { result: page, error } = useWatch("log", asked, { process: id });
  const total = page?.total_lines ?? 0;
  const lastTop = Math.max(total - rows, 0);
  const range = Math.min(lastTop * LINE_HEIGHT, TALLEST);

  useEffect(() => {
    const sizes = new ResizeObserver(() => {
      setRows(Math.max(Math.floor(((box.current?.clientHeight ?? 0) - 8) / LINE_HEIGHT), 1));
    });
    if (box.current) sizes.observe(box.current);
    return () => sizes.disconnect();
  }, []);
  useEffect(() => {
    if (marked !== undefined) setTop(Math.max(marked - 3, 0));
  }, [marked]);

  // Where the bar was last known to be, which tells the person's scrolling from our own.
  const bar = useRef(0);
  useLayoutEffect(() => {
    if (!box.current) return;
    const wanted = top === null || top >= lastTop ? range : (top / lastTop) * range;
    if (Math.abs(wanted - box.current.scrollTop) >= LINE_HEIGHT) box.current.scrollTop = wanted;
    bar.current = box.current.scrollTop;
  }, [top, lastTop, range]);

  const go = (line: number) => setTop(line >= lastTop ? null : Math.max(Math.round(line), 0));
  function onScroll() {
    const at = box.current?.scrollTop ?? 0;
    if (at === bar.current) return;
    bar.current = at;
    go(at >= range - 1 ? lastTop : (at / range) * lastTop);
  }
  // Where the bar is scaled, the wheel still goes line by line.
  useEffect(() => {
    if (range < TALLEST) return;
    const stop = new AbortController();
    const onWheel = (event: WheelEvent) => {
      const { deltaX, deltaY, deltaMode, ctrlKey, shiftKey } = event;
      if (ctrlKey || shiftKey || Math.abs(deltaY) <= Math.abs(deltaX)) return;
      event.preventDefault();
      const lines = deltaMode === WheelEvent.DOM_DELTA_PIXEL ? deltaY / LINE_HEIGHT : deltaY;
      go((top ?? lastTop) + Math.sign(lines) * Math.ceil(Math.abs(lines)));
    };
    box.current?.addEventListener("wheel", onWheel, { passive: false, signal: stop.signal });
    return () => stop.abort();
  });
  function onKeyDown(event: KeyboardEvent) {
    const by = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -rows,
      PageDown: rows,
      Home: -total,
      End: total,
    };
    const step = by[event.key as keyof typeof by];
    if (step === undefined) return;
    event.preventDefault();
    go((top ?? lastTop) + step);
  }

  const lines = page && page.offset < total ? page.text.split("\n") : [];
  const first = page?.offset ?? 0;
  return (
    <>
      <div
        ref={box}
        className="log"
        role="log"
        aria-label="Log"
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by the keyboard.
        tabIndex={0}
        onScroll={onScroll}
        onKeyDown={onKeyDown}
      >
        <div className="window">
          {lines.map((line, index) => {
            const number = first + index;
            return (
              <div key={number} className={number === marked ? "log-line marked" : "log-line"}>
                <span className="number">{number + 1}</span>
                {visible(line.slice(0, LONGEST_LINE))}
                {line.length > LONGEST_LINE && <em> … the rest of this line is not shown</em>}
              </div>
            );
          })}
          {page?.total_lines === 0 && <p className="nothing">No output so far.</p>}
        </div>
        <div style={{ height: range }} />
      </div>
      <div className="foot line">
        <span className={error ? "failure" : "dim"}>
          {error ? sentence(error.message) : count(total, "line")}
          {page?.dropped_lines
            ? `, of which ${page.dropped_lines.toLocaleString("en")} were dropped`
            : ""}
        </span>
        {top !== null && top < lastTop && (
          <button type="button" className="quiet" onClick={() => setTop(null)}>
            Follow the end
          </button>
        )}
      </div>
    </>
  );
}
