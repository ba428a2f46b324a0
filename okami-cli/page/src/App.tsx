// The whole page: the bar, the canvas and the panel, or else why there is none.

import { useState } from "react";
import { needsOf, useAttention } from "./attention";
import { Bar } from "./Bar";
import { Canvas } from "./canvas/Canvas";
import { Questions } from "./dialogs/Questions";
import { Panel } from "./panel/Panel";
import { link } from "./server/calls";
import { useWatch } from "./server/useWatch";
import { useStore } from "./store";
import { Notices } from "./ui/Notices";
import { panelShows } from "./view";
import { sentence, visible } from "./words";
import { useWatchedWorkspace, WorkspaceContext } from "./workspace";

const JOBS_AT_ONCE = 300;

export function App() {
  const now = useStore(link);
  if (now.state !== "refused") return <Page />;
  return (
    <main className="welcome">
      <img src="/icon.svg" alt="" width="48" height="48" />
      <h1>This page needs a new link</h1>
      <p role="alert">{sentence(now.cause)}</p>
      <p>
        Press Enter where <code>okami web</code> runs, or start it again.
      </p>
    </main>
  );
}

function Page() {
  const workspace = useWatchedWorkspace();
  const [limit, setLimit] = useState(JOBS_AT_ONCE);
  const listed = useWatch("list", { limit, max_chars: 200 * limit });
  const jobs = listed.result?.processes.filter((one) => one.kind === "process") ?? [];
  const needs = needsOf(workspace, jobs);
  const address = useWatch("address").result;
  const name = visible(address ?? (workspace.root.split("/").pop() || "workspace"));
  const trouble = workspace.trouble ?? listed.error?.message;
  useAttention(needs, name);
  return (
    <WorkspaceContext value={workspace}>
      <Bar name={name} needs={needs} />
      {trouble && (
        <p className="trouble" role="alert">
          {sentence(trouble)}
        </p>
      )}
      <main className="frame" data-shows={useStore(panelShows) ? "panel" : "canvas"}>
        <Canvas />
        <Panel jobs={jobs} listing={listed.result} more={() => setLimit(limit + JOBS_AT_ONCE)} />
      </main>
      <Questions />
      <Notices />
    </WorkspaceContext>
  );
}
