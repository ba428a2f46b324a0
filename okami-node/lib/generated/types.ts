// Made by scripts/generate-node from the core's operations. Do not edit it.

/** The kind of an `OkamiError`. */
export type ErrorCode =
  | "invalid_argument"
  | "invalid_config"
  | "not_found"
  | "limit_exceeded"
  | "not_running"
  | "not_interactive"
  | "not_owner"
  | "human_typing"
  | "busy"
  | "secret_input"
  | "policy_denied"
  | "approval_required"
  | "isolation_unavailable"
  | "unreachable"
  | "read_only"
  | "disconnected"
  | "interrupted"
  | "internal"
  | "io";

/** A terminal at one moment. */
export interface TerminalInfo {
  /** Its id. */
  id: ProcessId;
  /** What sort of thing it is. */
  kind: Kind;
  /** The name that it was given. */
  name: string | null;
  /** Its command line. One that is over the cap on text is cut, and ends in `…`. */
  cmd: string;
  /** Who started it. */
  owner: Actor;
  /** It is `lost` if nobody saw its end. */
  state: Phase;
  /** Never a guess. It is 128 plus the number if a signal ended it. */
  exitCode: number | null;
  /** The signal that ended it, such as `KILL`. */
  signal: string | null;
  /** The pid that leads its process group. Once it has ended, the number may be someone else's. */
  pid: number;
  /** The pid of its keeper, with the same caveat. */
  keeperPid: number;
  /** Descendants still alive after the command itself has ended or been lost. */
  survivors: number;
  /** Whether it is blocked on its terminal, if the kernel gives evidence either way. */
  waitingForInput: boolean | null;
  /** Whether it asks for a password or another secret, which is the person's to give. */
  needsPerson?: boolean;
  /** For a terminal, the command that runs in it. */
  running?: RunningCommand | null;
  /** Whether it has a terminal. */
  interactive: boolean;
  /** The folder that it started in. */
  cwd: string;
  /** Where it runs. */
  backend: Backend;
  /** Why Okami ended it, if Okami did. */
  killedBy: KilledBy | null;
  /** When it started. */
  startedAt: Date;
  /** When it ended, if anyone saw. */
  endedAt: Date | null;
  /** Its width. */
  cols: number;
  /** Its height. */
  rows: number;
  /** How many viewers are attached. */
  attached: number;
  /** Whether a new shell would get other path variables than this one has. */
  restartPending: boolean;
  /** The path variables that its shell started with. */
  variables?: Record<string, string>;
  /** Why it lacks others, and why its `input` is unknown. */
  warnings?: string[];
  /** Who has its input. */
  input: InputState;
  /** Whose commands wait for its prompt, in order. */
  queued?: Actor[];
  /** Whether commands go to a shell that the person has shared, such as one over `ssh`. */
  shared: boolean;
  /** The program that leads its foreground group: the shell itself, at a prompt. */
  foreground: string | null;
}

/** Eight hex digits, unique in a workspace. It dereferences to `&str`. */
export type ProcessId = string;

/** What sort of thing a process is. */
export type Kind = "process" | "terminal";

/** The human, or an agent by name. Every operation has one, and what it starts it owns. */
export type Actor = string;

/** A `State` without its details. */
export type Phase = "running" | "stopped" | "exited" | "lost";

/** What runs in a terminal now. */
export interface RunningCommand {
  /** Who ran it. */
  owner: Actor;
  /** Its text or, if the person's shell keeps that out of its history, the name of its program. */
  cmd: string;
  /** Its id, unless the person typed it. */
  command: CommandId | null;
  /** When it started, if its text is known. */
  startedAt: Date | null;
}

/** A command's id within its terminal, such as `c7`. It lasts across restarts. */
export type CommandId = string;

/** Where a `SandboxPolicy` runs commands. It parses from its name in any letter case. */
export type Backend = "local" | "confined" | "masked" | "docker";

/** Why Okami itself ended a process. */
export type KilledBy = "request" | "max_runtime" | "host_gone" | "shutdown";

/** Who has a terminal's input. */
export type InputState = "free" | "human_typing" | "busy" | "secret" | "unknown";

/** The result of `Terminal.read`. */
export interface TerminalText {
  /** Its id. */
  id: ProcessId;
  /** What sort of thing it is. */
  kind: Kind;
  /** The name that it was given. */
  name: string | null;
  /** Its command line. One that is over the cap on text is cut, and ends in `…`. */
  cmd: string;
  /** Who started it. */
  owner: Actor;
  /** It is `lost` if nobody saw its end. */
  state: Phase;
  /** Never a guess. It is 128 plus the number if a signal ended it. */
  exitCode: number | null;
  /** The signal that ended it, such as `KILL`. */
  signal: string | null;
  /** The pid that leads its process group. Once it has ended, the number may be someone else's. */
  pid: number;
  /** The pid of its keeper, with the same caveat. */
  keeperPid: number;
  /** Descendants still alive after the command itself has ended or been lost. */
  survivors: number;
  /** Whether it is blocked on its terminal, if the kernel gives evidence either way. */
  waitingForInput: boolean | null;
  /** Whether it asks for a password or another secret, which is the person's to give. */
  needsPerson?: boolean;
  /** For a terminal, the command that runs in it. */
  running?: RunningCommand | null;
  /** Whether it has a terminal. */
  interactive: boolean;
  /** The folder that it started in. */
  cwd: string;
  /** Where it runs. */
  backend: Backend;
  /** Why Okami ended it, if Okami did. */
  killedBy: KilledBy | null;
  /** When it started. */
  startedAt: Date;
  /** When it ended, if anyone saw. */
  endedAt: Date | null;
  /** Its width. */
  cols: number;
  /** Its height. */
  rows: number;
  /** How many viewers are attached. */
  attached: number;
  /** Whether a new shell would get other path variables than this one has. */
  restartPending: boolean;
  /** The path variables that its shell started with. */
  variables?: Record<string, string>;
  /** Why it lacks others, and why its `input` is unknown. */
  warnings?: string[];
  /** Who has its input. */
  input: InputState;
  /** Whose commands wait for its prompt, in order. */
  queued?: Actor[];
  /** Whether commands go to a shell that the person has shared, such as one over `ssh`. */
  shared: boolean;
  /** The program that leads its foreground group: the shell itself, at a prompt. */
  foreground: string | null;
  /** Lines joined by newlines. */
  text: string;
  /** The number of the first line. It is past the one asked for if that was dropped. */
  offset: number;
  /** Where the next page starts. It never passes an unfinished line. */
  nextOffset: number;
  /** The lines that the process has written, dropped ones included. */
  totalLines: number;
  /** The lines that the log's cap or a full disk has cost. */
  droppedLines: number;
  /** The characters cut from a line that is longer than the cap by itself. */
  omittedChars: number;
  /** How many secrets are hidden in `text`. */
  redactions: number;
  /** The `column` that goes on in such a line. */
  nextColumn?: number | null;
  /** With `grep`, the number of each line in `text`. */
  lineNumbers?: number[] | null;
  /** The lines that the cap cut from the screen's end or the tail's middle. */
  omittedLines: number;
  /** For the screen of an open terminal, where the cursor is. */
  cursor?: Position | null;
  /** And the text on it that is inverse or on another background, such as a selection. */
  highlights?: Highlight[] | null;
}

/** A cell of the screen, counted from 0 at the top left. */
export interface Position {
  /** Its row. */
  row: number;
  /** Its column. */
  col: number;
}

/**
 * A run of a row that is inverse, or on another background than the screen's, as a selection
 * is.
 */
export interface Highlight {
  /** Its row, from 0 at the top. */
  row: number;
  /** The column at which its text starts, from 0. */
  col: number;
  /** Its text, with no blanks around it. */
  text: string;
}

/** The result of `Terminal.run` and `Terminal.wait`. */
export type CommandWaited = {
  /** Its id. */
  command: CommandId;
  /** Its terminal's name. */
  terminal: string;
  /** Its text. One that is over the cap is cut, and ends in `…`. */
  cmd: string;
  /** Who ran it. */
  owner: Actor;
  /** Where it is in its life. */
  state: CommandState;
  /** As the shell marked it. It is never guessed. */
  exitCode: number | null;
  /**
   * The shell's folder after it or, while it runs, before it. It is unknown in a container or
   * a shared shell.
   */
  cwd: string | null;
  /**
   * That is not where its owner's previous command left the shell, or else where the shell
   * began.
   */
  cwdChanged: boolean;
  /** What the terminal showed while it ran, less prompts and its own text. */
  output: string;
  /** The number of its first line. */
  offset: number;
  /** The lines that the cap cut from the middle. */
  omittedLines: number;
  /** The characters cut from lines that were too long to fit. */
  omittedChars: number;
  /** How many secrets are hidden in `output` and `screen`. */
  redactions: number;
  /** The line of the terminal's history at which its output starts. */
  firstLine: number;
  /** The `since` that gets what comes next. */
  nextOffset: number;
  /** Whether it is blocked on the terminal, if the kernel gives evidence either way. */
  waitingForInput: boolean | null;
  /** Whether it asks for a password or another secret, which is the person's to give. */
  needsPerson?: boolean;
  /**
   * The person typed while it ran. It may have read their keys, and `output` may have their
   * echo.
   */
  humanInput: boolean;
  /**
   * It ran in a subshell, since it could have ended the person's shell. Its functions and
   * unexported variables do not last.
   */
  subshell: boolean;
  /** It ran in a shell that the person had shared. */
  remote: boolean;
  /** What it shows, while it runs as a full-screen program. */
  screen?: string | null;
  /**
   * The text that is inverse or on another background, such as a selection: with a `screen`,
   * or while a menu among the lines takes the mouse.
   */
  highlights?: Highlight[] | null;
  /** What to do, if it needs the person, or has failed and confinement may be why. */
  hint?: string | null;
} & (
  | {
      reason: "matched";
      /** That line. */
      line: string;
    }
  | {
      reason: "exited";
    }
  | {
      reason: "input";
    }
  | {
      reason: "quiet";
    }
  | {
      reason: "timeout";
    }
);

/** Where a command is in its life. */
export type CommandState = "running" | "finished" | "cancelled" | "lost";

/** A command at one moment, with its output. */
export interface CommandInfo {
  /** Its id. */
  command: CommandId;
  /** Its terminal's name. */
  terminal: string;
  /** Its text. One that is over the cap is cut, and ends in `…`. */
  cmd: string;
  /** Who ran it. */
  owner: Actor;
  /** Where it is in its life. */
  state: CommandState;
  /** As the shell marked it. It is never guessed. */
  exitCode: number | null;
  /**
   * The shell's folder after it or, while it runs, before it. It is unknown in a container or
   * a shared shell.
   */
  cwd: string | null;
  /**
   * That is not where its owner's previous command left the shell, or else where the shell
   * began.
   */
  cwdChanged: boolean;
  /** What the terminal showed while it ran, less prompts and its own text. */
  output: string;
  /** The number of its first line. */
  offset: number;
  /** The lines that the cap cut from the middle. */
  omittedLines: number;
  /** The characters cut from lines that were too long to fit. */
  omittedChars: number;
  /** How many secrets are hidden in `output` and `screen`. */
  redactions: number;
  /** The line of the terminal's history at which its output starts. */
  firstLine: number;
  /** The `since` that gets what comes next. */
  nextOffset: number;
  /** Whether it is blocked on the terminal, if the kernel gives evidence either way. */
  waitingForInput: boolean | null;
  /** Whether it asks for a password or another secret, which is the person's to give. */
  needsPerson?: boolean;
  /**
   * The person typed while it ran. It may have read their keys, and `output` may have their
   * echo.
   */
  humanInput: boolean;
  /**
   * It ran in a subshell, since it could have ended the person's shell. Its functions and
   * unexported variables do not last.
   */
  subshell: boolean;
  /** It ran in a shell that the person had shared. */
  remote: boolean;
  /** What it shows, while it runs as a full-screen program. */
  screen?: string | null;
  /**
   * The text that is inverse or on another background, such as a selection: with a `screen`,
   * or while a menu among the lines takes the mouse.
   */
  highlights?: Highlight[] | null;
  /** What to do, if it needs the person, or has failed and confinement may be why. */
  hint?: string | null;
}

/** A process at one moment. */
export interface ProcessInfo {
  /** Its id. */
  id: ProcessId;
  /** What sort of thing it is. */
  kind: Kind;
  /** The name that it was given. */
  name: string | null;
  /** Its command line. One that is over the cap on text is cut, and ends in `…`. */
  cmd: string;
  /** Who started it. */
  owner: Actor;
  /** It is `lost` if nobody saw its end. */
  state: Phase;
  /** Never a guess. It is 128 plus the number if a signal ended it. */
  exitCode: number | null;
  /** The signal that ended it, such as `KILL`. */
  signal: string | null;
  /** The pid that leads its process group. Once it has ended, the number may be someone else's. */
  pid: number;
  /** The pid of its keeper, with the same caveat. */
  keeperPid: number;
  /** Descendants still alive after the command itself has ended or been lost. */
  survivors: number;
  /** Whether it is blocked on its terminal, if the kernel gives evidence either way. */
  waitingForInput: boolean | null;
  /** Whether it asks for a password or another secret, which is the person's to give. */
  needsPerson?: boolean;
  /** For a terminal, the command that runs in it. */
  running?: RunningCommand | null;
  /** Whether it has a terminal. */
  interactive: boolean;
  /** The folder that it started in. */
  cwd: string;
  /** Where it runs. */
  backend: Backend;
  /** Why Okami ended it, if Okami did. */
  killedBy: KilledBy | null;
  /** When it started. */
  startedAt: Date;
  /** When it ended, if anyone saw. */
  endedAt: Date | null;
}

/** A process and its recent output. */
export interface Output {
  /** Its id. */
  id: ProcessId;
  /** What sort of thing it is. */
  kind: Kind;
  /** The name that it was given. */
  name: string | null;
  /** Its command line. One that is over the cap on text is cut, and ends in `…`. */
  cmd: string;
  /** Who started it. */
  owner: Actor;
  /** It is `lost` if nobody saw its end. */
  state: Phase;
  /** Never a guess. It is 128 plus the number if a signal ended it. */
  exitCode: number | null;
  /** The signal that ended it, such as `KILL`. */
  signal: string | null;
  /** The pid that leads its process group. Once it has ended, the number may be someone else's. */
  pid: number;
  /** The pid of its keeper, with the same caveat. */
  keeperPid: number;
  /** Descendants still alive after the command itself has ended or been lost. */
  survivors: number;
  /** Whether it is blocked on its terminal, if the kernel gives evidence either way. */
  waitingForInput: boolean | null;
  /** Whether it asks for a password or another secret, which is the person's to give. */
  needsPerson?: boolean;
  /** For a terminal, the command that runs in it. */
  running?: RunningCommand | null;
  /** Whether it has a terminal. */
  interactive: boolean;
  /** The folder that it started in. */
  cwd: string;
  /** Where it runs. */
  backend: Backend;
  /** Why Okami ended it, if Okami did. */
  killedBy: KilledBy | null;
  /** When it started. */
  startedAt: Date;
  /** When it ended, if anyone saw. */
  endedAt: Date | null;
  /**
   * Lines joined by newlines, an unfinished last one included. A cut keeps the start and the
   * end.
   */
  output: string;
  /** The number of its first line. */
  offset: number;
  /**
   * The lines left out: by a cut, by the log's cap, or because only the last 20 were asked
   * for.
   */
  omittedLines: number;
  /** The number of the first line that was left out. */
  omittedFrom?: number | null;
  /**
   * The characters cut from lines that did not fit: from the end, or at a `…` in the last
   * line.
   */
  omittedChars: number;
  /** How many secrets are hidden in `output` and `screen`. */
  redactions: number;
  /** The `since` that gets what comes next. It never passes an unfinished line. */
  nextOffset: number;
  /** What a full-screen program shows, while one does. */
  screen?: string | null;
  /**
   * The text that is inverse or on another background, such as a selection: with a `screen`,
   * or while a menu among the lines takes the mouse.
   */
  highlights?: Highlight[] | null;
  /** Set if it has failed and confinement may be why, with the ways out. */
  hint?: string | null;
}

/** The result of `Process.wait`. */
export type Waited = {
  /** Its id. */
  id: ProcessId;
  /** What sort of thing it is. */
  kind: Kind;
  /** The name that it was given. */
  name: string | null;
  /** Its command line. One that is over the cap on text is cut, and ends in `…`. */
  cmd: string;
  /** Who started it. */
  owner: Actor;
  /** It is `lost` if nobody saw its end. */
  state: Phase;
  /** Never a guess. It is 128 plus the number if a signal ended it. */
  exitCode: number | null;
  /** The signal that ended it, such as `KILL`. */
  signal: string | null;
  /** The pid that leads its process group. Once it has ended, the number may be someone else's. */
  pid: number;
  /** The pid of its keeper, with the same caveat. */
  keeperPid: number;
  /** Descendants still alive after the command itself has ended or been lost. */
  survivors: number;
  /** Whether it is blocked on its terminal, if the kernel gives evidence either way. */
  waitingForInput: boolean | null;
  /** Whether it asks for a password or another secret, which is the person's to give. */
  needsPerson?: boolean;
  /** For a terminal, the command that runs in it. */
  running?: RunningCommand | null;
  /** Whether it has a terminal. */
  interactive: boolean;
  /** The folder that it started in. */
  cwd: string;
  /** Where it runs. */
  backend: Backend;
  /** Why Okami ended it, if Okami did. */
  killedBy: KilledBy | null;
  /** When it started. */
  startedAt: Date;
  /** When it ended, if anyone saw. */
  endedAt: Date | null;
  /**
   * Lines joined by newlines, an unfinished last one included. A cut keeps the start and the
   * end.
   */
  output: string;
  /** The number of its first line. */
  offset: number;
  /**
   * The lines left out: by a cut, by the log's cap, or because only the last 20 were asked
   * for.
   */
  omittedLines: number;
  /** The number of the first line that was left out. */
  omittedFrom?: number | null;
  /**
   * The characters cut from lines that did not fit: from the end, or at a `…` in the last
   * line.
   */
  omittedChars: number;
  /** How many secrets are hidden in `output` and `screen`. */
  redactions: number;
  /** The `since` that gets what comes next. It never passes an unfinished line. */
  nextOffset: number;
  /** What a full-screen program shows, while one does. */
  screen?: string | null;
  /**
   * The text that is inverse or on another background, such as a selection: with a `screen`,
   * or while a menu among the lines takes the mouse.
   */
  highlights?: Highlight[] | null;
  /** Set if it has failed and confinement may be why, with the ways out. */
  hint?: string | null;
} & (
  | {
      reason: "matched";
      /** That line. */
      line: string;
    }
  | {
      reason: "exited";
    }
  | {
      reason: "input";
    }
  | {
      reason: "quiet";
    }
  | {
      reason: "timeout";
    }
);

/** A page of a log. It ends early at the cap on text, and before lines that were dropped. */
export interface LogPage {
  /** Lines joined by newlines. */
  text: string;
  /** The number of the first line. It is past the one asked for if that was dropped. */
  offset: number;
  /** Where the next page starts. It never passes an unfinished line. */
  nextOffset: number;
  /** The lines that the process has written, dropped ones included. */
  totalLines: number;
  /** The lines that the log's cap or a full disk has cost. */
  droppedLines: number;
  /** The characters cut from a line that is longer than the cap by itself. */
  omittedChars: number;
  /** How many secrets are hidden in `text`. */
  redactions: number;
  /** The `column` that goes on in such a line. */
  nextColumn?: number | null;
  /** With `grep`, the number of each line in `text`. */
  lineNumbers?: number[] | null;
}

/** One step of a `Follow`. */
export type Followed =
  | {
      kind: "lines";
      /** The number of the first. */
      offset: number;
      /** The lines, each with its newline. */
      text: string;
    }
  | {
      kind: "unfinished";
      /** Its number. */
      offset: number;
      /** Its text up to the cursor. */
      text: string;
    }
  | {
      kind: "dropped";
      /** The number of the first. */
      offset: number;
      /** How many. */
      count: number;
    };

/** The result of `Process.write`. */
export interface Written {
  /** Its id. */
  id: ProcessId;
  /** What sort of thing it is. */
  kind: Kind;
  /** The name that it was given. */
  name: string | null;
  /** Its command line. One that is over the cap on text is cut, and ends in `…`. */
  cmd: string;
  /** Who started it. */
  owner: Actor;
  /** It is `lost` if nobody saw its end. */
  state: Phase;
  /** Never a guess. It is 128 plus the number if a signal ended it. */
  exitCode: number | null;
  /** The signal that ended it, such as `KILL`. */
  signal: string | null;
  /** The pid that leads its process group. Once it has ended, the number may be someone else's. */
  pid: number;
  /** The pid of its keeper, with the same caveat. */
  keeperPid: number;
  /** Descendants still alive after the command itself has ended or been lost. */
  survivors: number;
  /** Whether it is blocked on its terminal, if the kernel gives evidence either way. */
  waitingForInput: boolean | null;
  /** Whether it asks for a password or another secret, which is the person's to give. */
  needsPerson?: boolean;
  /** For a terminal, the command that runs in it. */
  running?: RunningCommand | null;
  /** Whether it has a terminal. */
  interactive: boolean;
  /** The folder that it started in. */
  cwd: string;
  /** Where it runs. */
  backend: Backend;
  /** Why Okami ended it, if Okami did. */
  killedBy: KilledBy | null;
  /** When it started. */
  startedAt: Date;
  /** When it ended, if anyone saw. */
  endedAt: Date | null;
  /** The line on which the program's answer begins. */
  nextOffset: number;
}

/** Where the cursor is and how it looks. */
export interface Cursor {
  /** The row, from 0 at the top. */
  row: number;
  /** The column, from 0. After a character in the last column the cursor stays on it. */
  col: number;
  /** Whether the cursor shows. */
  visible: boolean;
  /** The shape that the program asked for. */
  style: CursorStyle;
}

/** The shape of the cursor. */
export type CursorStyle =
  | "default"
  | "blinking_block"
  | "block"
  | "blinking_underline"
  | "underline"
  | "blinking_bar"
  | "bar";

/** The modes that tell a host how to draw the screen and how to encode input. */
export interface Modes {
  /** The alternate screen shows, as it does in a full-screen program. */
  alternateScreen: boolean;
  /** Cursor keys send `ESC O A` in place of `ESC [ A`. */
  applicationCursor: boolean;
  /** The keypad sends escape sequences in place of digits. */
  applicationKeypad: boolean;
  /** Pasted text goes between `ESC [ 200 ~` and `ESC [ 201 ~`. */
  bracketedPaste: boolean;
  /** The program wants to hear when the terminal gains or loses focus. */
  focusReports: boolean;
  /** The default foreground and background are swapped on the whole screen. */
  reverseVideo: boolean;
  /** The mouse events that the program wants, if any. */
  mouseTracking: MouseTracking | null;
  /** How mouse events are written. */
  mouseEncoding: MouseEncoding;
  /** xterm's `modifyOtherKeys` level, from 0 (off) to 3. */
  modifyOtherKeys: number;
}

/** The mouse events that a program asks for. Each value is the number of its private mode. */
export type MouseTracking = "press" | "click" | "drag" | "motion";

/** The way in which mouse events are written. */
export type MouseEncoding = "bytes" | "utf8" | "sgr" | "urxvt" | "sgr_pixels";

/** Some lines of history and the primary screen, from `Screen.buffer`. */
export interface BufferPage {
  /** The lines, joined by `\n`, with none after the last. */
  text: string;
  /** The number of the first line: the one asked for, or the nearest that is kept. */
  offset: number;
  /** The number of the line after the last, where the next page starts. */
  nextOffset: number;
  /** The number of lines up to the last that has text, dropped ones included. */
  totalLines: number;
  /** The number of lines at the start that are no longer kept. */
  droppedLines: number;
}

/** Cells that a program has linked to an address. */
export interface Link {
  /** The index of the first cell, among those of its row or line. */
  start: number;
  /** The index after the last cell. */
  end: number;
  /**
   * The address, with no control characters. It can be anything, so check it before you open
   * it.
   */
  url: string;
}

/** Where a process is in its life. */
export interface State {
  /** It is `lost` if nobody saw its end. */
  state: Phase;
  /** Never a guess. It is 128 plus the number if a signal ended it. */
  exitCode: number | null;
  /** The signal that ended it, such as `KILL`. */
  signal: string | null;
}

/** What may run, and where. */
export interface SandboxPolicy {
  /** Which commands it lets through. */
  mode: SandboxMode;
  /**
   * Where they run, whoever starts them. Unset, an agent's are confined and the person's are
   * not.
   */
  backend?: Backend | null;
  /** The image for `docker`. */
  image?: string | null;
  /** Whether a job that is not on `local` has a network. Unset, only a container has none. */
  network?: boolean | null;
  /** The most memory that a container may use, in MiB. */
  memoryMb?: number | null;
  /** Globs of more paths to protect. */
  protect?: string[];
  /** Globs of paths to exempt. */
  allow?: string[];
  /** More folders that a confined job may write. */
  writable?: string[];
}

/** Which commands a `SandboxPolicy` lets through. It parses from its name in any letter case. */
export type SandboxMode = "read-only" | "normal" | "yolo";

/**
 * A workspace's settings: `okami.yaml` from it or the nearest folder above, with
 * `okami.local.yaml` laid over it.
 */
export interface Settings {
  /** How long a finished process is kept: `retention.processes.ttl_hours`. */
  ttlMs: number;
  /** The cap on each process's log: `retention.processes.max_log_mb`, in millions of bytes. */
  maxLogBytes: number;
  /**
   * The section `sandbox`, as far as it holds. A host's pin or an agent's process can hold it
   * stricter.
   */
  sandbox: SandboxPolicy;
  /**
   * What the files would loosen, such as `mode: normal → yolo`. It holds once the person
   * trusts it.
   */
  untrusted: string[];
  /** The files that were read. */
  files: string[];
  /** What the files say that has no effect. Show these to the person. */
  warnings: string[];
}

/**
 * An agent's call that waits for the person. Its text has secrets
 * [redacted](crate.Redactor).
 */
export interface Approval {
  /** What to approve or deny it by. */
  id: string;
  /** Who asks. */
  agent: Actor;
  /** The command, or the shell of a new terminal. */
  cmd: string;
  /** The folder that it would run in. */
  cwd: string;
  /** What it would start. A command in a terminal starts neither. */
  starts: Kind | null;
  /** The terminal that it would open, or run in. */
  terminal: string | null;
  /** The variables that the agent has added to its environment. */
  env?: Record<string, string>;
  /** Whether the agent could go on to type at it. */
  interactive: boolean;
  /** Why Okami would not run it otherwise. */
  cause: string;
  /** The agent's own words, which nothing has checked. */
  reason: string | null;
  /** When the agent first asked. */
  askedAt: Date;
  /** When it lapses. */
  expiresAt: Date;
}

/** The result of `Workspace.list`. */
export interface Listing {
  /** Those that run or are stopped, then the rest; each group newest first. */
  processes: ProcessInfo[];
  /** How many more there are, past the limit. */
  omitted: number;
  /** The records that could not be read. */
  unreadable?: Unreadable[];
}

/** A record that is damaged, or that a newer Okami wrote. */
export interface Unreadable {
  /** The process. */
  id: ProcessId;
  /** What is wrong. */
  message: string;
}

/** The result of `Workspace.history`. */
export interface HistoryPage {
  /** Those that ended last or still run, in the order in which they began. */
  entries: HistoryEntry[];
  /** If there are older ones, the `before` that gets them. */
  before: string | null;
}

/** An entry in a workspace's history. Its text has secrets [redacted](crate.Redactor). */
export interface HistoryEntry {
  /** When it started, fell due, or was refused or decided. */
  at: Date;
  /** What it is. */
  kind: EntryKind;
  /** Who ran it, or asked to. */
  owner: Actor;
  /** Its terminal, the name or else the id of its job, or the agent that it prompts. */
  where: string | null;
  /** Its command, up to 1,000 characters. */
  cmd: string;
  /** Its exit code, if that is known. */
  exitCode: number | null;
  /** How long it ran, if its end was seen. */
  durationMs: number | null;
  /** What became of it. */
  outcome: Outcome;
  /** Why it did not run or did not end, or why it needed approval. */
  reason: string | null;
  /** The id of its job, of its terminal's shell or of its approval. */
  id: ProcessId | null;
  /** Its id in that terminal, by which a wait gets its output. */
  command: CommandId | null;
}

/** What a `HistoryEntry` is. */
export type EntryKind = "job" | "command" | "schedule" | "approval" | "file";

/** What became of a schedule's run, or of an entry in the history. */
export type Outcome =
  | "pending"
  | "running"
  | "completed"
  | "failed"
  | "interrupted"
  | "blocked"
  | "missed"
  | "coalesced"
  | "approved"
  | "denied"
  | "unknown";

/** The result of `Workspace.events`. */
export interface EventPage {
  /** Oldest first. It is empty if the time ran out. */
  events: Event[];
  /** Where the next page starts. */
  cursor: EventCursor;
  /** How many secrets are hidden in the events' lines. */
  redactions: number;
}

/** Something that happened to a process, an approval or a schedule. */
export type Event = {
  /** The process, the approval or the schedule. */
  id: ProcessId;
  /** The name of the process, the terminal or the schedule, if it has one. */
  name: string | null;
  /** When it happened or, for a lost process, was noticed. */
  at: Date;
  /** Read on from here to get the events after this one. */
  cursor: EventCursor;
} & (
  | {
      kind: "exit";
      /** It is `lost` if nobody saw its end. */
      state: Phase;
      /** Never a guess. It is 128 plus the number if a signal ended it. */
      exitCode: number | null;
      /** The signal that ended it, such as `KILL`. */
      signal: string | null;
    }
  | {
      kind: "command";
      /** The terminal's name. */
      terminal: string;
      /** The command. */
      command: CommandId;
      /** Who ran it, and so gets this event. */
      owner: Actor;
      /** How it ended. */
      state: CommandState;
      /** Its exit code, if that is known. */
      exitCode: number | null;
    }
  | {
      kind: "approval";
      /** The id that the call's error gave. */
      approval: string;
      /** If it is approved, repeat the call. */
      outcome: Decision;
    }
  | {
      kind: "schedule";
      /** The schedule's name. */
      schedule: string;
      /** The terminal's name. */
      terminal: string;
      /** The run's command, if that started. */
      command: CommandId | null;
      /** What became of the run. */
      outcome: Outcome;
      /** Its exit code, if that is known. */
      exitCode: number | null;
      /** Why it did not run, or did not end. */
      reason: string | null;
    }
  | {
      kind: "prompt";
      /** The schedule's name. */
      schedule: string;
      /** What the person wants done. */
      text: string;
    }
  | {
      kind: "watch";
      /** The watch. */
      pattern: string;
      /** The line, up to its first 1,000 characters. */
      line: string;
      /** The line's number in the log. */
      offset: number;
      /** Earlier matches that the rate limit folded into this one. */
      suppressed: number;
    }
);

/** What the person has decided of an `Approval`. */
export type Decision = "approved" | "denied";

/** A place among a workspace's events. Keep it as text to go on after a restart. */
export type EventCursor = string;

/** The result of `Workspace.clean`. */
export interface Cleaned {
  /** What went, or in a dry run would go. */
  removed: Removal[];
  /** The size of it all. */
  bytes: number;
  /** Whether it was a dry run. */
  dryRun: boolean;
}

/** One thing that cleaning removes. */
export interface Removal {
  /** What it is. */
  kind: RemovalKind;
  /** The id, if it is a process. */
  id: ProcessId | null;
  /** Its path, within the workspace unless it is a store. */
  path: string;
  /** The disk space that it takes. */
  bytes: number;
}

/** What a `Removal` is. */
export type RemovalKind = "process" | "dead_socket" | "half_made_record" | "abandoned_store";

/** A command that has been run to its end. */
export interface Executed {
  /** Its id. */
  id: ProcessId;
  /** What sort of thing it is. */
  kind: Kind;
  /** The name that it was given. */
  name: string | null;
  /** Its command line. One that is over the cap on text is cut, and ends in `…`. */
  cmd: string;
  /** Who started it. */
  owner: Actor;
  /** It is `lost` if nobody saw its end. */
  state: Phase;
  /** Never a guess. It is 128 plus the number if a signal ended it. */
  exitCode: number | null;
  /** The signal that ended it, such as `KILL`. */
  signal: string | null;
  /** The pid that leads its process group. Once it has ended, the number may be someone else's. */
  pid: number;
  /** The pid of its keeper, with the same caveat. */
  keeperPid: number;
  /** Descendants still alive after the command itself has ended or been lost. */
  survivors: number;
  /** Whether it is blocked on its terminal, if the kernel gives evidence either way. */
  waitingForInput: boolean | null;
  /** Whether it asks for a password or another secret, which is the person's to give. */
  needsPerson?: boolean;
  /** For a terminal, the command that runs in it. */
  running?: RunningCommand | null;
  /** Whether it has a terminal. */
  interactive: boolean;
  /** The folder that it started in. */
  cwd: string;
  /** Where it runs. */
  backend: Backend;
  /** Why Okami ended it, if Okami did. */
  killedBy: KilledBy | null;
  /** When it started. */
  startedAt: Date;
  /** When it ended, if anyone saw. */
  endedAt: Date | null;
  /** Its stdout, byte for byte but for secrets. It is empty at the end of a stream. */
  stdout: Buffer;
  /** The same for its stderr. */
  stderr: Buffer;
  /** Whether it was killed at its timeout. Its exit code then tells nothing of success. */
  timedOut: boolean;
  /** Whether a stream was over `maxBytes`, and so lacks its middle. */
  truncated: boolean;
  /** How many bytes stdout lacks, after the first half of what is there. */
  stdoutOmitted: number;
  /** The same for stderr. */
  stderrOmitted: number;
  /** How many secrets have been hidden in the two. */
  redactions: number;
  /** After a failure that confinement may have caused, the ways out. */
  hint: string | null;
}

/** Bytes that a command has written. */
export interface Chunk {
  /** Where it wrote them. */
  stream: OutputStream;
  /** They may end in the middle of a line or a character. */
  data: Buffer;
}

/** One of the two streams that a program writes. */
export type OutputStream = "stdout" | "stderr";

/**
 * The nodes that an actor reaches, and the connections among them, from `Workspace.graph`.
 * It displays as a drawing for a terminal.
 */
export interface Graph {
  /** In the order in which they were added. */
  nodes: Node[];
  /** In the order in which they were made. */
  connections: Connection[];
}

/** One thing in a `Graph`. */
export type Node = {
  /** No other node in the workspace has it. */
  name: string;
} & (
  | {
      kind: "agent";
    }
  | {
      kind: "terminal";
      /** Who first opened or added it. */
      owner: Actor;
      /** Whether its shell runs. */
      open: boolean;
    }
  | {
      kind: "file";
      /** Absolute, and canonical unless it is missing. */
      path: string;
      /** Nothing is at that path now. */
      missing: boolean;
    }
  | {
      kind: "spec";
      /** As for a file. */
      path: string;
      /** As for a file. */
      missing: boolean;
    }
  | {
      kind: "schedule";
      /** What, when and where. */
      schedule: ScheduleInfo;
    }
);

/** A schedule at one moment. */
export type ScheduleInfo = {
  /** Its name. */
  name: string;
  /** The terminal that it delivers to, unless it has been disconnected. */
  terminal: string | null;
  /** The agent that it prompts instead. */
  agent: Actor | null;
  /** Its command, or the text of its prompt. */
  cmd: string;
  /** How long its command may run before it is cancelled. */
  timeoutMs: number | null;
  /** It falls due only when it is run by hand. */
  paused: boolean;
  /** When it next falls due. */
  nextDue: Date | null;
  /** Its newest run. Only a list of schedules has it. */
  lastRun?: ScheduleRun | null;
} & (
  | {
      cron: string;
      tz: string;
    }
  | {
      everyMs: number;
    }
);

/** One entry in a schedule's history. */
export interface ScheduleRun {
  /** Its number, from 1. */
  run: number;
  /** When it fell due. */
  due: Date;
  /** What became of it. */
  outcome: Outcome;
  /**
   * How many runs it stands for: more than 1 at the end of a long row of missed or coalesced
   * ones.
   */
  count: number;
  /** It was run by hand. */
  manual: boolean;
  /** The id of the terminal's shell, if that was open. */
  process: ProcessId | null;
  /** Its command, for `Terminal.wait`, once that has started. */
  command: CommandId | null;
  /** As the shell marked it. */
  exitCode: number | null;
  /** Why it did not run, or did not end. */
  reason: string | null;
  /** The policy's rule, if that blocked it. */
  rule: string | null;
}

/** A connection between two nodes. It has no direction. */
export interface Connection {
  /** The name of one end. */
  a: string;
  /** The name of the other. */
  b: string;
  /** Between a terminal and a file or a specification: the variable that holds its path. */
  env: string | null;
  /** Between an agent and a terminal: what that agent cannot do there. */
  guardrail: Guardrail | null;
}

/** A limit on one agent in one terminal. It parses from its name in any letter case. */
export type Guardrail = "terminal_read_only";

/** The nodes that an actor reaches, the connections among them, and drawings of those. */
export interface DrawnGraph {
  /** In the order in which they were added. */
  nodes: Node[];
  /** In the order in which they were made. */
  connections: Connection[];
  /** A drawing for a terminal. */
  text: string;
  /** A Mermaid flowchart. */
  mermaid: string;
}

/** What follows from a connection, from `Workspace.connect`. */
export interface Connected {
  /** Each agent that comes to reach a terminal, but for the very pair that was connected. */
  gains: Gain[];
}

/** The terminals that an agent reaches by way of a new connection. No guardrail covers them. */
export interface Gain {
  /** The agent's name. */
  agent: string;
  /** The terminals' names. */
  terminals: string[];
}

/** What an agent can do now, from `Workspace.permissions`. */
export interface Permissions {
  /** The names of the nodes that it reaches. */
  nodes: string[];
  /** The terminals among those. */
  terminals: TerminalAccess[];
  /** Which commands it may run. */
  mode: SandboxMode;
  /** Where the jobs and terminals that it starts run. */
  backend: Backend;
  /**
   * The files and folders that those can write, but for devices; null for all that the user
   * can.
   */
  writable: string[] | null;
  /** Whether they have a network. */
  network: boolean;
}

/** What an agent can do in one terminal. */
export interface TerminalAccess {
  /** The terminal's name. */
  name: string;
  /** A guardrail or the policy keeps it from running commands there. */
  readOnly: boolean;
  /**
   * Where its shell runs, if it is open. On `local`, a command can write all that the user
   * can.
   */
  backend: Backend | null;
}

/** A node's rectangle on the canvas of `okami web`, in CSS pixels. */
export interface Placement {
  /** Its left edge, within 1,000,000 of 0. */
  x: number;
  /** Its top edge, likewise. */
  y: number;
  /** From 1 to 10,000. */
  width: number;
  /** From 1 to 10,000. */
  height: number;
}
