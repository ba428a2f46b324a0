// The fields of the operations' results that the page uses.

export interface Process {
  id: string;
  kind: "process" | "terminal";
  name: string | null;
  cmd: string;
  owner: string;
  state: "running" | "stopped" | "exited" | "lost";
  exit_code: number | null;
  signal: string | null;
  survivors: number;
  waiting_for_input: boolean | null;
  needs_person?: boolean;
  running?: { owner: string; cmd: string | null } | null;
  interactive: boolean;
  cwd: string;
  backend: string;
  started_at: string;
  ended_at: string | null;
}

export interface Terminal extends Process {
  input: "free" | "human_typing" | "busy" | "secret" | "unknown";
  queued?: string[];
  warnings?: string[];
  variables?: Record<string, string>;
  restart_pending: boolean;
  shared: boolean;
  foreground: string | null;
}

export interface Listing {
  processes: Process[];
  omitted: number;
  unreadable?: { id: string; message: string }[];
}

export interface LogPage {
  text: string;
  offset: number;
  next_offset: number;
  total_lines: number;
  dropped_lines: number;
  omitted_chars: number;
  line_numbers?: number[];
}

export type Kind = "agent" | "terminal" | "file" | "spec" | "schedule";

export interface GraphNode {
  name: string;
  kind: Kind;
  path?: string;
  missing?: boolean;
  open?: boolean;
}

export interface Connection {
  a: string;
  b: string;
  env: string | null;
  guardrail: string | null;
}

export interface Graph {
  nodes: GraphNode[];
  connections: Connection[];
}

export interface Connected {
  gains: { agent: string; terminals: string[] }[];
}

export interface Placement {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Permissions {
  nodes: string[];
  terminals: { name: string; read_only: boolean; backend: string | null }[];
  mode: string;
  backend: string;
  writable: string[] | null;
  network: boolean;
}

export interface ScheduleRun {
  run: number;
  due: string;
  outcome: string;
  exit_code: number | null;
  reason: string | null;
}

export interface Schedule {
  name: string;
  terminal: string | null;
  agent?: string | null;
  cmd: string;
  cron?: string;
  tz?: string;
  every?: number;
  timeout?: number | null;
  paused: boolean;
  next_due: string | null;
  last_run?: ScheduleRun | null;
}

export interface Approval {
  id: string;
  agent: string;
  cmd: string;
  cwd: string;
  starts: "process" | "terminal" | null;
  terminal: string | null;
  env?: Record<string, string>;
  interactive: boolean;
  cause: string;
  reason: string | null;
}

export interface HistoryEntry {
  at: string;
  owner: string;
  where: string | null;
  cmd: string | null;
  exit_code: number | null;
  duration: number | null;
  outcome: string;
  kind: "job" | "command" | "schedule" | "approval";
  id: string | null;
  reason: string | null;
}

/** The result of each operation whose result the page reads. */
export interface Results {
  root: string;
  address: string | null;
  list: Listing;
  terminals: Terminal[];
  read_graph: Graph;
  layout: Record<string, Placement>;
  permissions: Permissions;
  check_connection: Connected;
  connect: Connected;
  schedules: Schedule[];
  schedule_history: ScheduleRun[];
  approvals: Approval[];
  history: { entries: HistoryEntry[]; before: string | null };
  info: Process;
  log: LogPage;
}

export function hasEnded(process: Process): boolean {
  return process.state === "exited" || process.state === "lost";
}
