// A process's log, and the search in it.

import { useEffect, useState } from "react";
import { useWatch } from "../server/useWatch";
import { count, sentence, visible } from "../words";
import { Lines } from "./Lines";

const MATCHES_AT_ONCE = 200;
/** A search reads the whole log, so it begins once the typing has paused. */
const TYPING_PAUSE = 150;

export function Log({ id }: { id: string }) {
  const [text, setText] = useState("");
  const [isRegex, setRegex] = useState(false);
  const [grep, setGrep] = useState("");
  const [found, setFound] = useState<number>();
  useEffect(() => {
    const literal = text && `(?i)${text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")}`;
    const pause = setTimeout(() => setGrep(isRegex ? text : literal), TYPING_PAUSE);
    return () => clearTimeout(pause);
  }, [text, isRegex]);
  return (
    <>
      <div className="toolbar">
        <input
          type="search"
          aria-label="Search the log"
          placeholder="Search the log"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <label className="check">
          <input type="checkbox" checked={isRegex} onChange={() => setRegex(!isRegex)} />
          Regex
        </label>
      </div>
      {grep && <Matches key={grep} id={id} grep={grep} choose={setFound} />}
      <Lines id={id} marked={found} />
    </>
  );
}

function Matches({ id, grep, choose }: { id: string; grep: string; choose(line: number): void }) {
  const [offset, setOffset] = useState(0);
  const asked = { grep, offset, limit: MATCHES_AT_ONCE, max_chars: 200_000 };
  const { result, error } = useWatch("log", asked, { process: id });
  const [numbers, lines] = [result?.line_numbers ?? [], result?.text.split("\n") ?? []];
  const after = (numbers.at(-1) ?? 0) + 1;
  // The last line may be unfinished, and no page passes that.
  const hasMore = result && numbers.length > 0 && result.next_offset < result.total_lines - 1;
  const summary = result
    ? `${count(numbers.length, "line")}${offset ? " more" : ""}${hasMore ? " so far" : ""}`
    : "Searching…";
  return (
    <div className="matches">
      <div className="line">
        <span className={error ? "failure" : "dim"} role="status">
          {error ? sentence(error.message) : summary}
        </span>
        {offset > 0 && (
          <button type="button" className="quiet" onClick={() => setOffset(0)}>
            First
          </button>
        )}
        {hasMore && (
          <button type="button" className="quiet" onClick={() => setOffset(after)}>
            Next
          </button>
        )}
      </div>
      <ul aria-label="Matches">
        {numbers.map((number, index) => (
          <li key={number}>
            <button type="button" className="log-line" onClick={() => choose(number)}>
              <span className="number">{number + 1}</span>
              {visible((lines[index] ?? "").slice(0, 500))}
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
