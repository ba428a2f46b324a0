// Made by scripts/generate-node from the core's operations. Do not edit it.

import type { CallOptions } from "../operation.js";

export interface TerminalReadOptions extends CallOptions {
  /**
   * screen (the default), tail or buffer. Only buffer takes offset, limit, grep, context and
   * column.
   */
  view?: "screen" | "tail" | "buffer";
  /** For tail: how many lines; 50 by default. */
  lines?: number;
  /** The first line's number, from 0. A negative one counts from the end. */
  offset?: number;
  /** The most lines to return; 200 by default. */
  limit?: number;
  /** A regular expression. Only matching lines are returned. */
  grep?: string | null;
  /**
   * Lines to add around each match.
   *
   * So many come before it and after it, up to 1,000, and count towards `limit`.
   */
  context?: number;
  /** Skip this many characters of the first line, such as an earlier next_column. */
  column?: number;
  /** The most text to return; 16000 by default. */
  maxChars?: number;
}

export interface TerminalScreenshotOptions extends CallOptions {
  /** The kind of image; png by default. */
  format?: "png" | "svg";
}

export interface TerminalRunOptions extends CallOptions {
  /**
   * A folder for this command alone.
   *
   * It starts from the workspace. The shell goes back to its own afterwards.
   */
  cwd?: string | null;
  /**
   * The most milliseconds to wait for a free prompt; 0 by default.
   *
   * Commands that wait go in by order of arrival.
   */
  waitForPromptMs?: number;
  /**
   * Ask the person to let it run against a refusal.
   *
   * Until they approve, the call is `approval_required`. Then repeat it.
   */
  escalate?: boolean;
  /** Why it must escalate. */
  reason?: string | null;
  /**
   * The most milliseconds to wait; 30000 by default.
   *
   * Zero only asks.
   */
  timeoutMs?: number;
  /**
   * A regular expression, sought after your last write or match.
   *
   * With neither, it is sought in all output. Only an agent's matches are remembered.
   */
  pattern?: string | null;
  /**
   * Also stop after this many milliseconds without output.
   *
   * It is for a prompt that the kernel cannot vouch for, and says nothing of success. The time
   * counts from the wait's start at the earliest. Zero is the same as none.
   */
  quietMs?: number | null;
  /** With "exit" it goes on through prompts, such as one that the person must answer. */
  until?: "input" | "exit";
  /** False is the same as until "exit". */
  endsOnInput?: boolean;
  /** The most text to return; 16000 by default. */
  maxChars?: number;
}

export interface TerminalWaitOptions extends CallOptions {
  /** Its id, such as "c7"; the latest by default. */
  command?: string | null;
  /**
   * The most milliseconds to wait; 30000 by default.
   *
   * Zero only asks.
   */
  timeoutMs?: number;
  /**
   * A regular expression, sought after your last write or match.
   *
   * With neither, it is sought in all output. Only an agent's matches are remembered.
   */
  pattern?: string | null;
  /**
   * Search and return from this line instead: an earlier nextOffset, or "now".
   *
   * Lines above it count too if they have been redrawn since that number was given.
   */
  since?: number | "now" | null;
  /**
   * Also stop after this many milliseconds without output.
   *
   * It is for a prompt that the kernel cannot vouch for, and says nothing of success. The time
   * counts from the wait's start at the earliest. Zero is the same as none.
   */
  quietMs?: number | null;
  /** With "exit" it goes on through prompts, such as one that the person must answer. */
  until?: "input" | "exit";
  /** False is the same as until "exit". */
  endsOnInput?: boolean;
  /** The most text to return; 16000 by default. */
  maxChars?: number;
}

export interface TerminalCancelOptions extends CallOptions {
  /** Its id; the running one by default. */
  command?: string | null;
}

export interface TerminalWriteOptions extends CallOptions {
  /** Press Enter after data; by default only if there are no keys. */
  submit?: boolean | null;
  /** Keys to press, such as "C-c", "Up" or "Enter"; "text:abc" types abc. */
  keys?: string | readonly string[];
  /** First click this cell, by its row and col from 0. */
  click?: { readonly row: number; readonly col: number } | null;
  /** First turn the wheel so many steps down, or up if negative. */
  scroll?: number | null;
  /** Before all else, give the terminal this width. It needs rows too. */
  cols?: number | null;
  /** And this height. */
  rows?: number | null;
  /**
   * Then wait up to this many milliseconds, and return the new output.
   *
   * The result is that of a wait. With only `pattern` or `quiet`, it is 30000.
   */
  waitMs?: number | null;
  /** Wait for a new line that matches this regular expression. */
  pattern?: string | null;
  /** Stop waiting after this many milliseconds without output. */
  quietMs?: number | null;
  /** The most text to return; 16000 by default. */
  maxChars?: number;
}

export interface TerminalAttachOptions extends CallOptions {
  /** The viewer's width. */
  cols?: number;
  /** The viewer's height. */
  rows?: number;
  /** Send no keys and change no size. An agent must set it. */
  readOnly?: boolean;
}

export interface ProcessPollOptions extends CallOptions {
  /**
   * Get the lines from this number on instead, such as an earlier nextOffset.
   *
   * They start higher up if lines there have been redrawn since that number was given.
   */
  since?: number | null;
  /** The most text to return; 16000 by default. */
  maxChars?: number;
}

export interface ProcessWaitOptions extends CallOptions {
  /**
   * The most milliseconds to wait; 30000 by default.
   *
   * Zero only asks.
   */
  timeoutMs?: number;
  /**
   * A regular expression, sought after your last write or match.
   *
   * With neither, it is sought in all output. Only an agent's matches are remembered.
   */
  pattern?: string | null;
  /**
   * Search and return from this line instead: an earlier nextOffset, or "now".
   *
   * Lines above it count too if they have been redrawn since that number was given.
   */
  since?: number | "now" | null;
  /**
   * Also stop after this many milliseconds without output.
   *
   * It is for a prompt that the kernel cannot vouch for, and says nothing of success. The time
   * counts from the wait's start at the earliest. Zero is the same as none.
   */
  quietMs?: number | null;
  /** With "exit" it goes on through prompts, such as one that the person must answer. */
  until?: "input" | "exit";
  /** False is the same as until "exit". */
  endsOnInput?: boolean;
  /** The most text to return; 16000 by default. */
  maxChars?: number;
}

export interface ProcessLogOptions extends CallOptions {
  /** The first line's number, from 0. A negative one counts from the end. */
  offset?: number;
  /** The most lines to return; 200 by default. */
  limit?: number;
  /** A regular expression. Only matching lines are returned. */
  grep?: string | null;
  /**
   * Lines to add around each match.
   *
   * So many come before it and after it, up to 1,000, and count towards `limit`.
   */
  context?: number;
  /** Skip this many characters of the first line, such as an earlier next_column. */
  column?: number;
  /** The most text to return; 16000 by default. */
  maxChars?: number;
}

export interface ProcessScreenshotOptions extends CallOptions {
  /** The kind of image; png by default. */
  format?: "png" | "svg";
}

export interface ProcessFollowOptions extends CallOptions {
  /** How many of its last lines to start with. */
  lines?: number;
  /** End at what it has written so far. */
  soFar?: boolean;
}

export interface ProcessWriteOptions extends CallOptions {
  /** Press Enter after data; by default only if there are no keys. */
  submit?: boolean | null;
  /** Keys to press, such as "C-c", "Up" or "Enter"; "text:abc" types abc. */
  keys?: string | readonly string[];
  /** First click this cell, by its row and col from 0. */
  click?: { readonly row: number; readonly col: number } | null;
  /** First turn the wheel so many steps down, or up if negative. */
  scroll?: number | null;
  /** Before all else, give the terminal this width. It needs rows too. */
  cols?: number | null;
  /** And this height. */
  rows?: number | null;
  /** Send end of file last. */
  eof?: boolean;
  /**
   * Then wait up to this many milliseconds, and return the new output.
   *
   * The result is that of a wait. With only `pattern` or `quiet`, it is 30000.
   */
  waitMs?: number | null;
  /** Wait for a new line that matches this regular expression. */
  pattern?: string | null;
  /** Stop waiting after this many milliseconds without output. */
  quietMs?: number | null;
  /** The most text to return; 16000 by default. */
  maxChars?: number;
}

export interface ProcessAttachOptions extends CallOptions {
  /** The viewer's width. */
  cols?: number;
  /** The viewer's height. */
  rows?: number;
  /** Send no keys and change no size. An agent must set it. */
  readOnly?: boolean;
}

export interface ProcessKillOptions extends CallOptions {
  /** The milliseconds between TERM and KILL; 5000 by default. */
  graceMs?: number;
}

export interface ScreenTailOptions {
  lines?: number;
}

export interface ScreenBufferOptions {
  offset?: number;
  limit?: number | null;
}

export interface ScreenScreenshotOptions extends CallOptions {
  /** The kind of image; png by default. */
  format?: "png" | "svg";
}

export interface SessionWaitOptions extends CallOptions {
  timeoutMs?: number;
}

export interface SessionWaitForOptions extends CallOptions {
  timeoutMs?: number;
}

export interface SessionTailOptions extends CallOptions {
  lines?: number;
}

export interface SessionWriteOptions extends CallOptions {
  /** Press Enter after data; by default only if there are no keys. */
  submit?: boolean | null;
  /** Keys to press, such as "C-c", "Up" or "Enter"; "text:abc" types abc. */
  keys?: string | readonly string[];
  /** First click this cell, by its row and col from 0. */
  click?: { readonly row: number; readonly col: number } | null;
  /** First turn the wheel so many steps down, or up if negative. */
  scroll?: number | null;
  /** Before all else, give the terminal this width. It needs rows too. */
  cols?: number | null;
  /** And this height. */
  rows?: number | null;
  /** Send end of file last. */
  eof?: boolean;
}

export interface SessionAttachOptions extends CallOptions {
  /** The viewer's width. */
  cols?: number;
  /** The viewer's height. */
  rows?: number;
  /** Send no keys and change no size. An agent must set it. */
  readOnly?: boolean;
}

export interface SessionKillOptions extends CallOptions {
  graceMs?: number;
}

export interface OpenOptions extends CallOptions {
  keeper?: string | null;
}

export interface DiscoverOptions extends CallOptions {
  keeper?: string | null;
}

export interface InstallOptions extends CallOptions {
  /** The program to copy; by default the one that keeps jobs here. */
  keeper?: string | null;
}

export interface SessionOptions extends CallOptions {
  /** The folder to run in; the current one by default. */
  cwd?: string | null;
  /** Variables to add to its environment. */
  env?: Readonly<Record<string, string | undefined>> | null;
  cols?: number;
  rows?: number;
  /** Run it with no terminal. Its input is then empty. */
  pipes?: boolean;
}

export interface ScreenOptions {
  cols?: number;
  rows?: number;
  /** How many lines it keeps above what shows. */
  history?: number;
}

export interface CheckOptions extends CallOptions {
  cwd?: string;
  /** Which commands it lets through. */
  mode?: "read-only" | "normal" | "yolo";
  /**
   * Where they run, whoever starts them. Unset, an agent's are confined and the person's are
   * not.
   */
  backend?: "local" | "confined" | "masked" | "docker" | null;
  /** The image for `docker`. */
  image?: string | null;
  /** Whether a job that is not on `local` has a network. Unset, only a container has none. */
  network?: boolean | null;
  /** The most memory that a container may use, in MiB. */
  memoryMb?: number | null;
  /** Globs of more paths to protect. */
  protect?: string | readonly string[] | null;
  /** Globs of paths to exempt. */
  allow?: string | readonly string[] | null;
  /** More folders that a confined job may write. */
  writable?: string | readonly string[] | null;
}

export interface WorkspaceWithPolicyOptions extends CallOptions {
  /** Which commands it lets through. */
  mode?: "read-only" | "normal" | "yolo";
  /**
   * Where they run, whoever starts them. Unset, an agent's are confined and the person's are
   * not.
   */
  backend?: "local" | "confined" | "masked" | "docker" | null;
  /** The image for `docker`. */
  image?: string | null;
  /** Whether a job that is not on `local` has a network. Unset, only a container has none. */
  network?: boolean | null;
  /** The most memory that a container may use, in MiB. */
  memoryMb?: number | null;
  /** Globs of more paths to protect. */
  protect?: string | readonly string[] | null;
  /** Globs of paths to exempt. */
  allow?: string | readonly string[] | null;
  /** More folders that a confined job may write. */
  writable?: string | readonly string[] | null;
}

export interface WorkspaceCheckOptions extends CallOptions {
  cwd?: string;
}

export interface WorkspaceStartOptions extends CallOptions {
  /** Get an event when it ends. */
  notify?: boolean;
  /** Regular expressions. Each matching line of output gives an event. */
  watch?: string | readonly string[];
  /** Run it on a terminal, so that you can type at it. */
  interactive?: boolean;
  /**
   * A name to use in place of its id.
   *
   * Only one running process can have it.
   */
  name?: string | null;
  /**
   * The folder to run in; the workspace by default.
   *
   * A relative path starts there.
   */
  cwd?: string | null;
  /** Variables to add to its environment. */
  env?: Readonly<Record<string, string | undefined>>;
  /**
   * End it when this host goes away.
   *
   * It also ends when the host drops every handle that came from the same opened workspace.
   */
  ephemeral?: boolean;
  /**
   * End it after this many milliseconds.
   *
   * That also ends whatever it left running.
   */
  maxRuntimeMs?: number | null;
  /** The terminal's width if it is interactive; 120 by default. */
  cols?: number;
  /** The terminal's height if it is interactive; 40 by default. */
  rows?: number;
  /**
   * Ask the person to let it run unconfined, or against a refusal.
   *
   * Until they approve, the call is `approval_required`. Then repeat it.
   */
  escalate?: boolean;
  /** Why it must escalate. */
  reason?: string | null;
  /** Its input on a pipe; none by default. Text is UTF-8. */
  stdin?: string | Uint8Array;
}

export interface WorkspaceRunOptions extends CallOptions {
  /** Get an event when it ends. */
  notify?: boolean;
  /** Regular expressions. Each matching line of output gives an event. */
  watch?: string | readonly string[];
  /** Run it on a terminal, so that you can type at it. */
  interactive?: boolean;
  /**
   * A name to use in place of its id.
   *
   * Only one running process can have it.
   */
  name?: string | null;
  /**
   * The folder to run in; the workspace by default.
   *
   * A relative path starts there.
   */
  cwd?: string | null;
  /** Variables to add to its environment. */
  env?: Readonly<Record<string, string | undefined>>;
  /**
   * End it when this host goes away.
   *
   * It also ends when the host drops every handle that came from the same opened workspace.
   */
  ephemeral?: boolean;
  /**
   * End it after this many milliseconds.
   *
   * That also ends whatever it left running.
   */
  maxRuntimeMs?: number | null;
  /** The terminal's width if it is interactive; 120 by default. */
  cols?: number;
  /** The terminal's height if it is interactive; 40 by default. */
  rows?: number;
  /**
   * Ask the person to let it run unconfined, or against a refusal.
   *
   * Until they approve, the call is `approval_required`. Then repeat it.
   */
  escalate?: boolean;
  /** Why it must escalate. */
  reason?: string | null;
  /**
   * The most milliseconds to wait; 30000 by default.
   *
   * Zero only asks.
   */
  timeoutMs?: number;
  /**
   * A regular expression, sought after your last write or match.
   *
   * With neither, it is sought in all output. Only an agent's matches are remembered.
   */
  pattern?: string | null;
  /**
   * Also stop after this many milliseconds without output.
   *
   * It is for a prompt that the kernel cannot vouch for, and says nothing of success. The time
   * counts from the wait's start at the earliest. Zero is the same as none.
   */
  quietMs?: number | null;
  /** With "exit" it goes on through prompts, such as one that the person must answer. */
  until?: "input" | "exit";
  /** False is the same as until "exit". */
  endsOnInput?: boolean;
  /** The most text to return; 16000 by default. */
  maxChars?: number;
  /** Its input on a pipe; none by default. Text is UTF-8. */
  stdin?: string | Uint8Array;
}

export interface WorkspaceListOptions extends CallOptions {
  /** Only those in this state: running, stopped, exited or lost. */
  state?: "running" | "stopped" | "exited" | "lost" | null;
  /** The most to return; 20 by default. */
  limit?: number;
  /**
   * The most text to return; 16000 by default.
   *
   * Their command lines share it, and each gets at least 200 characters.
   */
  maxChars?: number;
}

export interface WorkspaceHistoryOptions extends CallOptions {
  /** Only what has run within this many milliseconds. */
  sinceMs?: number | null;
  /** Only those of this agent, or of "human". */
  owner?: string | null;
  /** Only what is known not to have succeeded. */
  failed?: boolean;
  /** The most to return; 100 by default. */
  limit?: number;
  /** Go on from the result that had this, to older entries. */
  before?: string | null;
  /** The most text to return; 16000 by default. */
  maxChars?: number;
}

export interface WorkspaceTerminalOptions extends CallOptions {
  /**
   * The shell to run; the user's own by default.
   *
   * Give its path, or its name on `PATH`.
   */
  shell?: string | null;
  /** The folder to start in; the workspace by default. */
  cwd?: string | null;
  /** Variables to add to its environment. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Its width; 120 by default. */
  cols?: number;
  /** Its height; 40 by default. */
  rows?: number;
  /** Close it when this host goes away, unless the person has typed in it. */
  ephemeral?: boolean;
  /**
   * false skips the user's rc files.
   *
   * The shell then saves no history either.
   */
  rc?: boolean;
  /**
   * Run it on this machine whatever the policy's backend, as only the person may. While that
   * backend isolates, agents can read the terminal and not use it.
   */
  unisolated?: boolean;
  /**
   * Ask the person to let it be unconfined.
   *
   * Until they approve, the call is `approval_required`. Then repeat it.
   */
  escalate?: boolean;
  /** Why it must escalate. */
  reason?: string | null;
}

export interface WorkspaceWaitEventsOptions extends CallOptions {
  /** Where to go on from. "now" skips the past; by default it starts at the oldest event. */
  cursor?: string;
  /** The most milliseconds to wait; 30000 by default. */
  timeoutMs?: number;
  /** The most events to return; 100 by default. */
  limit?: number;
  /** The most text to return; 16000 by default. */
  maxChars?: number;
}

export interface WorkspaceEventsOptions extends CallOptions {
  /** Where to go on from. "now" skips the past; by default it starts at the oldest event. */
  cursor?: string;
  /** It ends once none has come for this many milliseconds, and by default never. */
  timeoutMs?: number;
}

export interface WorkspaceCleanOptions extends CallOptions {
  /** Remove processes that ended longer ago than the time to live, with their logs and events. */
  finished?: boolean;
  /** Remove dead sockets and half-made records. */
  leftovers?: boolean;
  /** The time to live, instead of that in the settings. */
  ttlMs?: number | null;
  /** Only report what would go. */
  dryRun?: boolean;
}

export interface WorkspaceExecOptions extends CallOptions {
  /** The folder to run in; the workspace by default. A relative path starts there. */
  cwd?: string | null;
  /** Variables to add to its environment. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Kill it and all its descendants after this many milliseconds; never by default. */
  timeoutMs?: number | null;
  /**
   * The most bytes to return of each stream; 256 MiB by default. Of more, the start and the
   * end are kept.
   */
  maxBytes?: number;
  /** A name for its process, which only one that runs can have. */
  name?: string | null;
  /** Ask the person to let it run unconfined, or against a refusal. */
  escalate?: boolean;
  /** Why it must escalate. */
  reason?: string | null;
  /** Its input on a pipe; none by default. Text is UTF-8. */
  stdin?: string | Uint8Array;
}

export interface WorkspaceExecStreamOptions extends CallOptions {
  /** The folder to run in; the workspace by default. A relative path starts there. */
  cwd?: string | null;
  /** Variables to add to its environment. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Kill it and all its descendants after this many milliseconds; never by default. */
  timeoutMs?: number | null;
  /** A name for its process, which only one that runs can have. */
  name?: string | null;
  /** Ask the person to let it run unconfined, or against a refusal. */
  escalate?: boolean;
  /** Why it must escalate. */
  reason?: string | null;
  /** Its input on a pipe; none by default. Text is UTF-8. */
  stdin?: string | Uint8Array;
}

export interface WorkspaceReadFileOptions extends CallOptions {
  /** Hide its secrets, for a model to read. */
  redacted?: boolean;
  /** Refuse a file that is larger; 256 MiB by default. */
  maxBytes?: number;
}

export interface WorkspaceWriteFileOptions extends CallOptions {
  /**
   * The data comes from a model, which has read the file redacted. Unchanged lines get their
   * secrets back, and a write that would put a mark over any other is refused.
   */
  redacted?: boolean;
}

export interface WorkspaceConnectOptions extends CallOptions {
  /** Between a terminal and a file or a specification: the variable that holds its path. */
  env?: string | null;
  /** Between an agent and a terminal: what that agent cannot do there. */
  guardrail?: "terminal_read_only" | null;
}

export interface WorkspaceCheckConnectionOptions extends CallOptions {
  /** Between a terminal and a file or a specification: the variable that holds its path. */
  env?: string | null;
  /** Between an agent and a terminal: what that agent cannot do there. */
  guardrail?: "terminal_read_only" | null;
}

export interface WorkspaceAddScheduleOptions extends CallOptions {
  /** It is due at the times of this cron expression. */
  cron?: string | null;
  /** The time zone of cron; this machine's by default. */
  tz?: string | null;
  /** It is due at this interval, in milliseconds. */
  everyMs?: number | null;
  /** Cancel a run after this many milliseconds; never by default. */
  timeoutMs?: number | null;
}

export interface WorkspaceAddPromptOptions extends CallOptions {
  /** It is due at the times of this cron expression. */
  cron?: string | null;
  /** The time zone of cron; this machine's by default. */
  tz?: string | null;
  /** It is due at this interval, in milliseconds. */
  everyMs?: number | null;
}

export interface WorkspaceToolboxOptions extends CallOptions {
  /** "shell", "processes", "terminals" or "all". */
  tools?: "shell" | "processes" | "terminals" | "all";
}

export interface ToolboxCallOptions extends CallOptions {
  /** An id that no other call of this toolbox has, for retract. */
  callId?: string | null;
}
