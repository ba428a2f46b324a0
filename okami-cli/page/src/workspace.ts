// The parts of the workspace that the whole page follows.

import { createContext, useContext, useMemo } from "react";
import type { Approval, Graph, Permissions, Schedule, Terminal } from "./server/results";
import { useWatch } from "./server/useWatch";
import { useStore } from "./store";
import { selected } from "./view";

export interface Workspace {
  root: string;
  /** Missing until it has come, and while it cannot be read. */
  graph?: Graph;
  terminals: Map<string, Terminal>;
  schedules: Schedule[];
  approvals: Approval[];
  /** Those of the selected node, if that is an agent. */
  permissions?: Permissions;
  /** Why some of this is missing. */
  trouble?: string;
}

export const WorkspaceContext = createContext<Workspace>({
  root: "",
  terminals: new Map(),
  schedules: [],
  approvals: [],
});

export function useWorkspace(): Workspace {
  return useContext(WorkspaceContext);
}

/** Asks the server, for the one component that provides the context. */
export function useWatchedWorkspace(): Workspace {
  const root = useWatch("root").result;
  const graph = useWatch("read_graph");
  const terminals = useWatch("terminals");
  const schedules = useWatch("schedules").result;
  const approvals = useWatch("approvals");
  const name = useStore(selected);
  const isAgent = graph.result?.nodes.some((node) => node.name === name && node.kind === "agent");
  const asked = useWatch("permissions", isAgent ? { agent: name } : null);
  const permissions = asked.isStale ? undefined : asked.result;
  const trouble = (graph.error ?? terminals.error ?? approvals.error ?? asked.error)?.message;
  return useMemo(
    () => ({
      root: root ?? "",
      graph: graph.result,
      terminals: new Map(terminals.result?.map((one) => [one.name ?? one.id, one])),
      schedules: schedules ?? [],
      approvals: approvals.result ?? [],
      permissions,
      trouble,
    }),
    [root, graph.result, terminals.result, schedules, approvals.result, permissions, trouble],
  );
}
