// The bar across the top.

import { useState } from "react";
import type { Need } from "./attention";
import { link } from "./server/calls";
import type { Kind } from "./server/results";
import { useStore } from "./store";
import { chooseTheme, theme } from "./theme";
import { Icon, IconButton } from "./ui/Icon";
import { question } from "./view";
import { NOUNS, visible } from "./words";
import { useWorkspace } from "./workspace";

const LINK_WORDS = {
  connecting: "Connecting",
  open: "Live",
  lost: "Reconnecting",
  refused: "No session",
};

export function Bar({ name, needs }: { name: string; needs: Need[] }) {
  const { state } = useStore(link);
  const other = useStore(theme) === "dark" ? "light" : "dark";
  const [permission, setPermission] = useState(globalThis.Notification?.permission);
  const [first] = needs;
  return (
    <header className="bar">
      <img src="/icon.svg" alt="Okami" width="24" height="24" />
      <h1 title={visible(useWorkspace().root)}>{name}</h1>
      <nav className="adders" aria-label="Add a node">
        {(Object.keys(NOUNS) as Kind[]).map((kind) => (
          <button
            type="button"
            key={kind}
            className={`quiet kind-${kind}`}
            aria-label={`Add ${NOUNS[kind].toLowerCase()}`}
            title={`Add ${NOUNS[kind].toLowerCase()}`}
            onClick={() => question.set({ ask: "add", kind })}
          >
            <Icon name={kind} />
            <span>{NOUNS[kind]}</span>
          </button>
        ))}
      </nav>
      <div className="needs" aria-live="polite">
        {first && (
          <button type="button" onClick={first.show}>
            <strong>needs you</strong>
            <span>{first.text}</span>
            {needs.length > 1 && <strong>+{needs.length - 1}</strong>}
          </button>
        )}
      </div>
      <span className="link" data-state={state} role="status">
        {LINK_WORDS[state]}
      </span>
      {permission === "default" && (
        <IconButton
          icon="bell"
          label="Notify me when I am needed"
          onClick={() => Notification.requestPermission().then(setPermission)}
        />
      )}
      <IconButton
        icon={other}
        label={`Use the ${other} theme`}
        onClick={() => chooseTheme(other)}
      />
    </header>
  );
}
