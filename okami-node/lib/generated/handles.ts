// Made by scripts/generate-node from the core's operations. Do not edit it.

import { adopt, call, compute, library, wrap } from "../call.js";
import type { Cell } from "../cell.js";
import { invalid } from "../error.js";
import type { Handle } from "../native.js";
import type { CallOptions } from "../operation.js";
import { Stream } from "../stream.js";
import { callTool } from "../toolbox.js";
import type * as options from "./options.js";
import { OPERATIONS } from "./tables.js";
import type * as types from "./types.js";

/**
 * A folder whose processes are supervised, as the human or an agent sees it.
 *
 * Get one from Workspace.open.
 */
export class Workspace {
  private constructor() {
    throw invalid("a Workspace has no constructor; get one from Workspace.open");
  }

  /** Open the workspace in a folder, as the human. */
  static async open(folder?: string, options?: options.OpenOptions): Promise<Workspace> {
    return wrap(Workspace, await call(library, OPERATIONS.library.open, { folder }, options));
  }

  /**
   * Open the workspace that the okami command would. The folder can be an address.
   *
   * Inside an agent's process it acts as that agent, under a policy that is no looser.
   */
  static async discover(folder?: string, options?: options.DiscoverOptions): Promise<Workspace> {
    return wrap(Workspace, await call(library, OPERATIONS.library.discover, { folder }, options));
  }

  /**
   * Open a workspace on another machine, as the human. It needs the okami program there.
   *
   * The address is ssh://HOST/PATH, docker://CONTAINER/PATH or
   * kubernetes://NAMESPACE/POD/PATH.
   */
  static async remote(address: string, options?: CallOptions): Promise<Workspace> {
    return wrap(Workspace, await call(library, OPERATIONS.library.remote, { address }, options));
  }

  /** Its folder, with links resolved. */
  get root(): string {
    return compute(this, OPERATIONS.workspace.root);
  }

  /** Its address, if it is remote. */
  get address(): string | null {
    return compute(this, OPERATIONS.workspace.address);
  }

  /** The agent's name, or "human". */
  get actor(): types.Actor {
    return compute(this, OPERATIONS.workspace.actor);
  }

  /** Get the same workspace, acting as that agent. */
  agent(name: string): Workspace {
    return wrap(Workspace, compute(this, OPERATIONS.workspace.agent, { name }));
  }

  /** Get the same workspace with a pinned policy, which the settings cannot loosen. */
  async withPolicy(options?: options.WorkspaceWithPolicyOptions): Promise<Workspace> {
    return wrap(Workspace, await call(this, OPERATIONS.workspace.withPolicy, {}, options));
  }

  /** Get the policy that holds now. */
  async policy(options?: CallOptions): Promise<types.SandboxPolicy> {
    return await call(this, OPERATIONS.workspace.policy, {}, options);
  }

  /** Judge a command as a start would, and run nothing. A relative cwd is in the workspace. */
  async check(
    cmd: string | readonly string[],
    options?: options.WorkspaceCheckOptions,
  ): Promise<void> {
    await call(this, OPERATIONS.workspace.check, { cmd }, options);
  }

  /** Get the settings as the files have them now. */
  async settings(options?: CallOptions): Promise<types.Settings> {
    return await call(this, OPERATIONS.workspace.settings, {}, options);
  }

  /** Accept the settings as the files have them now, and get what that has loosened. */
  async trustSettings(options?: CallOptions): Promise<string[]> {
    return await call(this, OPERATIONS.workspace.trustSettings, {}, options);
  }

  /** List the calls that wait for the person's approval, oldest first. An agent sees its own. */
  async approvals(options?: CallOptions): Promise<types.Approval[]> {
    return await call(this, OPERATIONS.workspace.approvals, {}, options);
  }

  /** Let an agent repeat the call that gave this id, once and within ten minutes. */
  async approve(id: string, options?: CallOptions): Promise<types.Approval> {
    return await call(this, OPERATIONS.workspace.approve, { id }, options);
  }

  /** Refuse the call that gave this id. */
  async deny(id: string, options?: CallOptions): Promise<types.Approval> {
    return await call(this, OPERATIONS.workspace.deny, { id }, options);
  }

  /** Hide a value of 8 characters or more in all output from now on. It is kept only in memory. */
  async registerSecret(value: string, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.workspace.registerSecret, { value }, options);
  }

  /** Get text of the host's own with [redacted] in place of each of the workspace's secrets. */
  async redact(text: string, options?: CallOptions): Promise<string> {
    return await call(this, OPERATIONS.workspace.redact, { text }, options);
  }

  /**
   * Start a command in the background and return at once: a server, a long build or a REPL. It
   * goes on after you do.
   *
   * @param cmd A bash command line. Do not end it with &.
   */
  async start(
    cmd: string | readonly string[],
    options?: options.WorkspaceStartOptions,
  ): Promise<Process> {
    return wrap(Process, await call(this, OPERATIONS.workspace.start, { cmd }, options));
  }

  /**
   * Run a command and return its output and exitCode. Past the timeout it goes on as a
   * process.
   *
   * @param cmd A bash command line. Do not end it with &.
   */
  async run(
    cmd: string | readonly string[],
    options?: options.WorkspaceRunOptions,
  ): Promise<types.Waited> {
    return await call(this, OPERATIONS.workspace.run, { cmd }, options);
  }

  /** Find a process by its id, the start of its id, or its name. */
  async process(reference: string, options?: CallOptions): Promise<Process> {
    return wrap(Process, await call(this, OPERATIONS.workspace.process, { reference }, options));
  }

  /** List the workspace's processes: those that run first, then the newest. */
  async list(options?: options.WorkspaceListOptions): Promise<types.Listing> {
    return await call(this, OPERATIONS.workspace.list, {}, options);
  }

  /** Get what has run, was refused or was decided, as far as you reach it. */
  async history(options?: options.WorkspaceHistoryOptions): Promise<types.HistoryPage> {
    return await call(this, OPERATIONS.workspace.history, {}, options);
  }

  /**
   * Get the terminal of that name. Unless it is open, open it and wait for its prompt.
   *
   * The other arguments apply only then. One who may only read gets a terminal that is open.
   *
   * @param name The terminal's name.
   */
  async terminal(name: string, options?: options.WorkspaceTerminalOptions): Promise<Terminal> {
    return wrap(Terminal, await call(this, OPERATIONS.workspace.terminal, { name }, options));
  }

  /** Find a terminal, open or closed, by its name or its shell's id. It opens nothing. */
  async findTerminal(reference: string, options?: CallOptions): Promise<Terminal> {
    return wrap(
      Terminal,
      await call(this, OPERATIONS.workspace.findTerminal, { reference }, options),
    );
  }

  /**
   * List the terminals that you reach, open and closed. One takes a command when its input is
   * "free".
   */
  async terminals(options?: CallOptions): Promise<types.TerminalInfo[]> {
    return await call(this, OPERATIONS.workspace.terminals, {}, options);
  }

  /**
   * Get the events of your processes, from notify and watch, waiting if there is none yet.
   * Pass the cursor that it returns to the next call.
   */
  async waitEvents(options?: options.WorkspaceWaitEventsOptions): Promise<types.EventPage> {
    return await call(this, OPERATIONS.workspace.waitEvents, {}, options);
  }

  /** Get this actor's events as they come. */
  async events(options?: options.WorkspaceEventsOptions): Promise<Stream<types.Event>> {
    return new Stream(
      await call(this, OPERATIONS.workspace.events, {}, options),
      OPERATIONS.workspace.events,
      options?.signal,
    );
  }

  /** Remove old processes and leftovers. An agent removes only its own processes. */
  async clean(options?: options.WorkspaceCleanOptions): Promise<types.Cleaned> {
    return await call(this, OPERATIONS.workspace.clean, {}, options);
  }

  /** End the ephemeral work of every handle from the same opened workspace, without waiting. */
  async endEphemeral(options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.workspace.endEphemeral, {}, options);
  }

  /**
   * Run a command to its end, and get its stdout and stderr apart, byte for byte but for
   * secrets.
   *
   * A timeout, Ctrl-C or a cancel kills it and all its descendants. What it leaves in the
   * background does not hold it up, and goes on.
   *
   * @param command A bash command line, or a list of arguments that no shell reads.
   */
  async exec(
    command: string | readonly string[],
    options?: options.WorkspaceExecOptions,
  ): Promise<types.Executed> {
    return await call(this, OPERATIONS.workspace.exec, { command }, options);
  }

  /**
   * Run a command as exec does, and get its output as it comes, and last its end.
   *
   * Closing or dropping the stream before that kills it and all its descendants.
   *
   * @param command A bash command line, or a list of arguments that no shell reads.
   */
  async execStream(
    command: string | readonly string[],
    options?: options.WorkspaceExecStreamOptions,
  ): Promise<Stream<types.Chunk | types.Executed>> {
    return new Stream(
      await call(this, OPERATIONS.workspace.execStream, { command }, options),
      OPERATIONS.workspace.execStream,
      options?.signal,
    );
  }

  /**
   * Get the bytes of a file that this actor's commands could read.
   *
   * @param path A relative path starts at the workspace.
   */
  async readFile(path: string, options?: options.WorkspaceReadFileOptions): Promise<Buffer> {
    return await call(this, OPERATIONS.workspace.readFile, { path }, options);
  }

  /**
   * Replace or make a file that this actor's commands could write, with any folders above it.
   *
   * @param path A relative path starts at the workspace.
   */
  async writeFile(
    path: string,
    data: string | Uint8Array,
    options?: options.WorkspaceWriteFileOptions,
  ): Promise<void> {
    await call(this, OPERATIONS.workspace.writeFile, { path, data }, options);
  }

  /** Get what this actor reaches, with drawings of it. */
  async graph(options?: CallOptions): Promise<types.DrawnGraph> {
    return await call(this, OPERATIONS.workspace.graph, {}, options);
  }

  /** Declare an agent. From the first on, agents reach only what they are connected to. */
  async addAgent(name: string, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.workspace.addAgent, { name }, options);
  }

  /** Add a closed terminal, so that its connections hold from its first shell on. */
  async addTerminal(name: string, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.workspace.addTerminal, { name }, options);
  }

  /** Add a file or a folder. A relative path is in the workspace. */
  async addFile(name: string, path: string, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.workspace.addFile, { name, path }, options);
  }

  /** Add a specification, which connects as a file does. */
  async addSpec(name: string, path: string, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.workspace.addSpec, { name, path }, options);
  }

  /** Remove a node and its connections. A terminal must be closed. */
  async removeNode(name: string, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.workspace.removeNode, { name }, options);
  }

  /**
   * Connect two nodes, and get the terminals that agents gain besides.
   *
   * @param a The name of one end.
   *
   * @param b The name of the other.
   */
  async connect(
    a: string,
    b: string,
    options?: options.WorkspaceConnectOptions,
  ): Promise<types.Connected> {
    return await call(this, OPERATIONS.workspace.connect, { a, b }, options);
  }

  /**
   * Get what connect would give or refuse, and change nothing.
   *
   * @param a The name of one end.
   *
   * @param b The name of the other.
   */
  async checkConnection(
    a: string,
    b: string,
    options?: options.WorkspaceCheckConnectionOptions,
  ): Promise<types.Connected> {
    return await call(this, OPERATIONS.workspace.checkConnection, { a, b }, options);
  }

  /** Get what an agent can reach, and where it can write. An agent can ask only about itself. */
  async permissions(agent: string, options?: CallOptions): Promise<types.Permissions> {
    return await call(this, OPERATIONS.workspace.permissions, { agent }, options);
  }

  /** Get the place on the canvas of each node that has one, by name. */
  async layout(options?: CallOptions): Promise<Record<string, types.Placement>> {
    return await call(this, OPERATIONS.workspace.layout, {}, options);
  }

  /**
   * Move and size a node on the canvas.
   *
   * @param x Its left edge, within 1,000,000 of 0.
   *
   * @param y Its top edge, likewise.
   *
   * @param width From 1 to 10,000.
   *
   * @param height From 1 to 10,000.
   */
  async place(
    name: string,
    x: number,
    y: number,
    width: number,
    height: number,
    options?: CallOptions,
  ): Promise<void> {
    await call(this, OPERATIONS.workspace.place, { name, x, y, width, height }, options);
  }

  /** Remove the connection between two nodes, with its variable or guardrail. */
  async disconnect(a: string, b: string, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.workspace.disconnect, { a, b }, options);
  }

  /** Add a paused schedule that delivers a command to a terminal. Give either cron or every. */
  async addSchedule(
    name: string,
    terminal: string,
    cmd: string | readonly string[],
    options?: options.WorkspaceAddScheduleOptions,
  ): Promise<types.ScheduleInfo> {
    return await call(this, OPERATIONS.workspace.addSchedule, { name, terminal, cmd }, options);
  }

  /** Add a paused schedule that gives an agent some text as an event, if it waits for one then. */
  async addPrompt(
    name: string,
    agent: string,
    text: string,
    options?: options.WorkspaceAddPromptOptions,
  ): Promise<types.ScheduleInfo> {
    return await call(this, OPERATIONS.workspace.addPrompt, { name, agent, text }, options);
  }

  /** List the schedules that this actor reaches. */
  async schedules(options?: CallOptions): Promise<types.ScheduleInfo[]> {
    return await call(this, OPERATIONS.workspace.schedules, {}, options);
  }

  /** Let a schedule fall due from now on. */
  async resumeSchedule(name: string, options?: CallOptions): Promise<types.ScheduleInfo> {
    return await call(this, OPERATIONS.workspace.resumeSchedule, { name }, options);
  }

  /** Pause a schedule. A run that waits is withdrawn, and one that has started goes on. */
  async pauseSchedule(name: string, options?: CallOptions): Promise<types.ScheduleInfo> {
    return await call(this, OPERATIONS.workspace.pauseSchedule, { name }, options);
  }

  /** Remove a schedule and its history. */
  async removeSchedule(name: string, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.workspace.removeSchedule, { name }, options);
  }

  /**
   * Fire a schedule now. It returns once the command has started, or after 2 s with the
   * outcome "pending".
   */
  async runSchedule(name: string, options?: CallOptions): Promise<types.ScheduleRun> {
    return await call(this, OPERATIONS.workspace.runSchedule, { name }, options);
  }

  /** Get the last 100 entries of a schedule's history, oldest first. */
  async scheduleHistory(name: string, options?: CallOptions): Promise<types.ScheduleRun[]> {
    return await call(this, OPERATIONS.workspace.scheduleHistory, { name }, options);
  }

  /** Run one of the JSON tools as this actor, with arguments as models send them. */
  async call(
    tool: string,
    input?: unknown,
    options?: CallOptions,
  ): Promise<Record<string, unknown>> {
    return await call(this, OPERATIONS.workspace.call, { tool, arguments: input }, options);
  }

  /** Begin a model's conversation with the tools. */
  async toolbox(options?: options.WorkspaceToolboxOptions): Promise<Toolbox> {
    return wrap(Toolbox, await call(this, OPERATIONS.workspace.toolbox, {}, options));
  }

  /** Calls `endEphemeral`. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.endEphemeral();
  }
}

/**
 * A process. Dropping this leaves it be.
 *
 * Get one from a workspace's start or process.
 */
export class Process {
  private constructor() {
    throw invalid("a Process has no constructor; get one from a workspace's start or process");
  }

  /** Its id, of eight hex digits. */
  get id(): types.ProcessId {
    return compute(this, OPERATIONS.process.id);
  }

  /** Get the process as it is now. */
  async info(options?: CallOptions): Promise<types.ProcessInfo> {
    return await call(this, OPERATIONS.process.info, {}, options);
  }

  /** Get a process's state and its last 20 lines, without waiting. */
  async poll(options?: options.ProcessPollOptions): Promise<types.Output> {
    return await call(this, OPERATIONS.process.poll, {}, options);
  }

  /**
   * Wait until a process ends, prints a line that matches pattern, or waits for input; reason
   * says which. Only exitCode tells of success: a timeout or silence does not, and leaves it
   * running.
   */
  async wait(options?: options.ProcessWaitOptions): Promise<types.Waited> {
    return await call(this, OPERATIONS.process.wait, {}, options);
  }

  /** Read or search a process's whole output, a page at a time. Go on from nextOffset. */
  async log(options?: options.ProcessLogOptions): Promise<types.LogPage> {
    return await call(this, OPERATIONS.process.log, {}, options);
  }

  /**
   * Get a copy of what its screen shows, in colour and with secrets hidden.
   *
   * It has no history, title or links. After the end, it has the last lines as plain text.
   */
  async screen(options?: CallOptions): Promise<Screen> {
    return wrap(Screen, await call(this, OPERATIONS.process.screen, {}, options));
  }

  /** Get an image of its screen, with secrets hidden. */
  async screenshot(options?: options.ProcessScreenshotOptions): Promise<Buffer> {
    return await call(this, OPERATIONS.process.screenshot, {}, options);
  }

  /** Follow its output, whole and with no cap on text, until it ends. */
  async follow(options?: options.ProcessFollowOptions): Promise<Stream<types.Followed>> {
    return new Stream(
      await call(this, OPERATIONS.process.follow, {}, options),
      OPERATIONS.process.follow,
      options?.signal,
    );
  }

  /**
   * Type at an interactive process that you started: data, Enter, keys and end of file, in
   * that order.
   *
   * @param data The text to type. Several lines are pasted, if the program has asked for
   * bracketed paste.
   */
  write(
    data: string | null,
    options?: options.ProcessWriteOptions & {
      waitMs?: undefined;
      pattern?: undefined;
      quietMs?: undefined;
    },
  ): Promise<types.Written>;
  /**
   * Type at an interactive process that you started: data, Enter, keys and end of file, in
   * that order.
   *
   * @param data The text to type. Several lines are pasted, if the program has asked for
   * bracketed paste.
   */
  write(
    data: string | null,
    options: options.ProcessWriteOptions &
      ({ waitMs: number | string } | { pattern: number | string } | { quietMs: number | string }),
  ): Promise<types.Waited>;
  /**
   * Type at an interactive process that you started: data, Enter, keys and end of file, in
   * that order.
   *
   * @param data The text to type. Several lines are pasted, if the program has asked for
   * bracketed paste.
   */
  write(
    data: string | null,
    options?: options.ProcessWriteOptions,
  ): Promise<types.Written | types.Waited>;
  async write(
    data: string | null,
    options?: options.ProcessWriteOptions,
  ): Promise<types.Written | types.Waited> {
    return await call(this, OPERATIONS.process.write, { data }, options);
  }

  /** Attach a viewer, the person's side of an interactive process. */
  async attach(options?: options.ProcessAttachOptions): Promise<Viewer> {
    return wrap(Viewer, await call(this, OPERATIONS.process.attach, {}, options));
  }

  /**
   * Send a signal to a process that you started.
   *
   * It goes to its process group or, on a terminal, to the foreground group.
   *
   * @param signal TERM (the default), INT, HUP, KILL, USR1, USR2, CONT, STOP or QUIT.
   */
  async signal(signal?: string, options?: CallOptions): Promise<types.ProcessInfo> {
    return await call(this, OPERATIONS.process.signal, { signal }, options);
  }

  /**
   * End a process that you started and all its descendants, survivors included. It returns
   * once every one is gone.
   */
  async kill(options?: options.ProcessKillOptions): Promise<types.ProcessInfo> {
    return await call(this, OPERATIONS.process.kill, {}, options);
  }

  /** Calls `kill`. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.kill();
  }
}

/**
 * A named shell, which this follows across restarts. Dropping this leaves it be.
 *
 * Get one from a workspace's terminal.
 */
export class Terminal {
  private constructor() {
    throw invalid("a Terminal has no constructor; get one from a workspace's terminal");
  }

  /** Its name. */
  get name(): string {
    return compute(this, OPERATIONS.terminal.name);
  }

  /** Get the terminal as it is now. */
  async info(options?: CallOptions): Promise<types.TerminalInfo> {
    return await call(this, OPERATIONS.terminal.info, {}, options);
  }

  /**
   * Read a terminal. Use screen for what the person sees now, tail for recent output, and
   * buffer to page through all of it.
   */
  async read(options?: options.TerminalReadOptions): Promise<types.TerminalText> {
    return await call(this, OPERATIONS.terminal.read, {}, options);
  }

  /**
   * Get a copy of what its screen shows, in colour and with secrets hidden.
   *
   * It has no history, title or links. After the end, it has the last lines as plain text.
   */
  async screen(options?: CallOptions): Promise<Screen> {
    return wrap(Screen, await call(this, OPERATIONS.terminal.screen, {}, options));
  }

  /** Get an image of its screen, with secrets hidden. */
  async screenshot(options?: options.TerminalScreenshotOptions): Promise<Buffer> {
    return await call(this, OPERATIONS.terminal.screenshot, {}, options);
  }

  /**
   * Run a command in a terminal and get its output and exitCode. The person comes first: on
   * human_typing or busy nothing ran, so retry with wait_for_prompt or open another terminal.
   * While state is running it has not ended, whatever it printed. Past the timeout it goes on.
   *
   * @param cmd The command, in the language of the terminal's shell.
   */
  async run(
    cmd: string | readonly string[],
    options?: options.TerminalRunOptions,
  ): Promise<types.CommandWaited> {
    return await call(this, OPERATIONS.terminal.run, { cmd }, options);
  }

  /**
   * Wait until a terminal's command ends, prints a line that matches pattern, or waits for
   * input.
   */
  async wait(options?: options.TerminalWaitOptions): Promise<types.CommandWaited> {
    return await call(this, OPERATIONS.terminal.wait, {}, options);
  }

  /**
   * Interrupt a command of yours, and return once it has ended. The shell lives on.
   *
   * It is killed if the interrupt does not end it.
   */
  async cancel(options?: options.TerminalCancelOptions): Promise<types.CommandInfo> {
    return await call(this, OPERATIONS.terminal.cancel, {}, options);
  }

  /**
   * Type at your own running command: data, Enter and keys, in that order.
   *
   * @param data The text to type. Several lines are pasted, if the program has asked for
   * bracketed paste.
   */
  write(
    data: string | null,
    options?: options.TerminalWriteOptions & {
      waitMs?: undefined;
      pattern?: undefined;
      quietMs?: undefined;
    },
  ): Promise<types.TerminalInfo>;
  /**
   * Type at your own running command: data, Enter and keys, in that order.
   *
   * @param data The text to type. Several lines are pasted, if the program has asked for
   * bracketed paste.
   */
  write(
    data: string | null,
    options: options.TerminalWriteOptions &
      ({ waitMs: number | string } | { pattern: number | string } | { quietMs: number | string }),
  ): Promise<types.CommandWaited>;
  /**
   * Type at your own running command: data, Enter and keys, in that order.
   *
   * @param data The text to type. Several lines are pasted, if the program has asked for
   * bracketed paste.
   */
  write(
    data: string | null,
    options?: options.TerminalWriteOptions,
  ): Promise<types.TerminalInfo | types.CommandWaited>;
  async write(
    data: string | null,
    options?: options.TerminalWriteOptions,
  ): Promise<types.TerminalInfo | types.CommandWaited> {
    return await call(this, OPERATIONS.terminal.write, { data }, options);
  }

  /** Attach a viewer, the person's side of the terminal. */
  async attach(options?: options.TerminalAttachOptions): Promise<Viewer> {
    return wrap(Viewer, await call(this, OPERATIONS.terminal.attach, {}, options));
  }

  /**
   * As the person, let agents run commands in the shell that is open inside it, such as one
   * over ssh.
   */
  async share(options?: CallOptions): Promise<types.TerminalInfo> {
    return await call(this, OPERATIONS.terminal.share, {}, options);
  }

  /** Start its shell anew. The history goes on, and viewers must attach again. */
  async restart(options?: CallOptions): Promise<types.TerminalInfo> {
    return await call(this, OPERATIONS.terminal.restart, {}, options);
  }

  /**
   * Close a terminal that you opened, unless the person is using it. Its history stays
   * readable.
   */
  async close(options?: CallOptions): Promise<types.TerminalInfo> {
    return await call(this, OPERATIONS.terminal.close, {}, options);
  }

  /** Calls `close`. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }
}

/**
 * One model's conversation with the tools. A result has only output that is new to it.
 *
 * Get one from a workspace's toolbox.
 */
export class Toolbox {
  private constructor() {
    throw invalid("a Toolbox has no constructor; get one from a workspace's toolbox");
  }

  /** Run a tool with the arguments that the model gave, and get the text for the model. */
  async call(name: string, input?: unknown, options?: options.ToolboxCallOptions): Promise<string> {
    return await callTool(this, OPERATIONS.toolbox.call, { name, arguments: input }, options);
  }

  /** Say that the model did not get a call's text, so that later results show it again. */
  async retract(callId: string, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.toolbox.retract, { callId }, options);
  }

  /**
   * Get the definition of each of its tools, in the form that a model's API takes.
   *
   * @param format "mcp", "openai", "openai-strict", "openai-responses", "anthropic" or
   * "gemini".
   */
  async definitions(
    format: "mcp" | "openai" | "openai-strict" | "openai-responses" | "anthropic" | "gemini",
    options?: CallOptions,
  ): Promise<Record<string, unknown>[]> {
    return await call(this, OPERATIONS.toolbox.definitions, { format }, options);
  }

  /** Get a few sentences for the model's instructions, on its tools and their results. */
  async guide(options?: CallOptions): Promise<string> {
    return await call(this, OPERATIONS.toolbox.guide, {}, options);
  }
}

/**
 * The person's side of a terminal: output to draw, and a way to send their keys.
 *
 * Get one from attach.
 */
export class Viewer {
  private constructor() {
    throw invalid("a Viewer has no constructor; get one from attach");
  }

  /** Get the same bytes as a stream. */
  output(): Stream<Buffer> {
    return new Stream(compute(this, OPERATIONS.viewer.output), OPERATIONS.viewer.output);
  }

  /** Send what the person's terminal sent: keys, mouse and paste. */
  async sendKeys(keys: string | Uint8Array, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.viewer.sendKeys, { keys }, options);
  }

  /** Say that the person's terminal has this size now. A repaint follows. */
  async resize(cols: number, rows: number, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.viewer.resize, { cols, rows }, options);
  }

  /** Get the modes that the output read so far has set. */
  get modes(): types.Modes {
    return compute(this, OPERATIONS.viewer.modes);
  }

  /** Get bytes that undo those modes, and put the cursor on a fresh line. */
  restore(): Buffer {
    return compute(this, OPERATIONS.viewer.restore);
  }

  /** Detach, which ends a read under way. The process goes on. */
  async detach(options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.viewer.detach, {}, options);
  }

  /** Calls `detach`. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.detach();
  }
}

/**
 * A child of this process, with no policy or redaction. It is killed when this is collected.
 *
 * Get one from Session.spawn.
 */
export class Session {
  private constructor() {
    throw invalid("a Session has no constructor; get one from Session.spawn");
  }

  /** Start a command as a child of this host, with no files, keeper, policy or redaction. */
  static async spawn(
    cmd: string | readonly string[],
    options?: options.SessionOptions,
  ): Promise<Session> {
    return wrap(Session, await call(library, OPERATIONS.library.session, { cmd }, options));
  }

  /** The child's pid, which is also that of its process group. */
  async pid(options?: CallOptions): Promise<number> {
    return await call(this, OPERATIONS.session.pid, {}, options);
  }

  /** Get its state now. */
  async state(options?: CallOptions): Promise<types.State> {
    return await call(this, OPERATIONS.session.state, {}, options);
  }

  /** Get whether it is blocked on its terminal, if the kernel gives evidence either way. */
  async waitingForInput(options?: CallOptions): Promise<boolean | null> {
    return await call(this, OPERATIONS.session.waitingForInput, {}, options);
  }

  /** Wait for its end, and get its state then or at the timeout. */
  async wait(options?: options.SessionWaitOptions): Promise<types.State> {
    return await call(this, OPERATIONS.session.wait, {}, options);
  }

  /**
   * Wait for a line that matches pattern, after the last write. There is none if the child
   * ends or the time runs out first.
   */
  async waitFor(pattern: string, options?: options.SessionWaitForOptions): Promise<string | null> {
    return await call(this, OPERATIONS.session.waitFor, { pattern }, options);
  }

  /** Get its last lines of output, as plain text. */
  async tail(options?: options.SessionTailOptions): Promise<string> {
    return await call(this, OPERATIONS.session.tail, {}, options);
  }

  /** Get a copy of its screen, less the history. On pipes there is none. */
  async screen(options?: CallOptions): Promise<Screen | null> {
    const handle: Handle | null = await call(this, OPERATIONS.session.screen, {}, options);
    return handle && wrap(Screen, handle);
  }

  /**
   * Take the rows of its screen that look different than at the last call; all of them at
   * first.
   */
  async takeChangedRows(options?: CallOptions): Promise<number[]> {
    return await call(this, OPERATIONS.session.takeChangedRows, {}, options);
  }

  /**
   * Type at it: data, Enter, keys and end of file, in that order.
   *
   * @param data The text to type. Several lines are pasted, if the program has asked for
   * bracketed paste.
   */
  async write(data: string | null, options?: options.SessionWriteOptions): Promise<void> {
    await call(this, OPERATIONS.session.write, { data }, options);
  }

  /** Attach a viewer, the person's side of its terminal. */
  async attach(options?: options.SessionAttachOptions): Promise<Viewer> {
    return wrap(Viewer, await call(this, OPERATIONS.session.attach, {}, options));
  }

  /** Change the size of its terminal. */
  async resize(cols: number, rows: number, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.session.resize, { cols, rows }, options);
  }

  /** Signal its process group or, on a terminal, the foreground group. */
  async signal(signal?: string, options?: CallOptions): Promise<void> {
    await call(this, OPERATIONS.session.signal, { signal }, options);
  }

  /** Send it and its descendants TERM, then KILL after grace, and return once all have gone. */
  async kill(options?: options.SessionKillOptions): Promise<types.State> {
    return await call(this, OPERATIONS.session.kill, {}, options);
  }

  /** Calls `kill`. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.kill();
  }
}

/** What a terminal would show for the bytes that a program wrote. */
export class Screen {
  /** Make a blank screen. */
  constructor(options?: options.ScreenOptions) {
    adopt(this, compute(library, OPERATIONS.library.screen, {}, options));
  }

  /** Take a program's output. It may end anywhere, even within a character. */
  feed(data: string | Uint8Array): void {
    compute(this, OPERATIONS.screen.feed, { data });
  }

  /**
   * Get the number of the frame that the program has begun with mode 2026 and not ended, if
   * any.
   *
   * Its output is held back. End it if it stays open for a second, or the output ends.
   */
  frame(): number | null {
    return compute(this, OPERATIONS.screen.frame);
  }

  /** Show what is held back of an open frame. */
  endFrame(): void {
    compute(this, OPERATIONS.screen.endFrame);
  }

  /** Change the size. Lines wrap again at the new width. */
  resize(cols: number, rows: number): void {
    compute(this, OPERATIONS.screen.resize, { cols, rows });
  }

  /** Its width. */
  get cols(): number {
    return compute(this, OPERATIONS.screen.cols);
  }

  /** Its height. */
  get rows(): number {
    return compute(this, OPERATIONS.screen.rows);
  }

  /** The window title that the program set. */
  get title(): string {
    return compute(this, OPERATIONS.screen.title);
  }

  /** Where the cursor is and how it looks. */
  get cursor(): types.Cursor {
    return compute(this, OPERATIONS.screen.cursor);
  }

  /** The modes that the program set. */
  get modes(): types.Modes {
    return compute(this, OPERATIONS.screen.modes);
  }

  /** Get what shows now: one line a row, with trailing blanks trimmed. */
  text(): string {
    return compute(this, OPERATIONS.screen.text);
  }

  /** Get the last lines of the history and the primary screen, as they were printed. */
  tail(options?: options.ScreenTailOptions): string {
    return compute(this, OPERATIONS.screen.tail, {}, options);
  }

  /** Get up to limit of those lines, from the one numbered offset. */
  buffer(options?: options.ScreenBufferOptions): types.BufferPage {
    return compute(this, OPERATIONS.screen.buffer, {}, options);
  }

  /** Get the cells of a row that shows now, counted from 0 at the top, if there is such a row. */
  rowCells(row: number): Cell[] | null {
    return compute(this, OPERATIONS.screen.rowCells, { row });
  }

  /** Take the rows that look different than at the last call; all of them at first. */
  takeChangedRows(): number[] {
    return compute(this, OPERATIONS.screen.takeChangedRows);
  }

  /** Get an image of what shows now. */
  async screenshot(options?: options.ScreenScreenshotOptions): Promise<Buffer> {
    return await call(this, OPERATIONS.screen.screenshot, {}, options);
  }

  /** Get the cells of a line as the buffer numbers it, if there is such a line. */
  lineCells(line: number): Cell[] | null {
    return compute(this, OPERATIONS.screen.lineCells, { line });
  }

  /** Get the hyperlinks among the cells of a row, if there is such a row. */
  rowLinks(row: number): types.Link[] | null {
    return compute(this, OPERATIONS.screen.rowLinks, { row });
  }

  /** Get the hyperlinks among the cells of a line, if there is such a line. */
  lineLinks(line: number): types.Link[] | null {
    return compute(this, OPERATIONS.screen.lineLinks, { line });
  }

  /** Take the answers to the program's queries, for the host to write to its input. */
  takeReplies(): Buffer {
    return compute(this, OPERATIONS.screen.takeReplies);
  }

  /** Get bytes that bring a terminal of the same size to this state, less the history. */
  dump(): Buffer {
    return compute(this, OPERATIONS.screen.dump);
  }
}

/** Copy the okami program to the machine or container at an address, and get its path there. */
export async function install(address: string, options?: options.InstallOptions): Promise<string> {
  return await call(library, OPERATIONS.library.install, { address }, options);
}

/** Judge a command in cwd by a policy, and run nothing. */
export async function check(
  cmd: string | readonly string[],
  options?: options.CheckOptions,
): Promise<void> {
  await call(library, OPERATIONS.library.check, { cmd }, options);
}

/**
 * Get the definition of each tool, in the form that a model's API takes.
 *
 * @param format "mcp", "openai", "openai-strict", "openai-responses", "anthropic" or
 * "gemini".
 */
export function tools(
  format: "mcp" | "openai" | "openai-strict" | "openai-responses" | "anthropic" | "gemini",
): Record<string, unknown>[] {
  return compute(library, OPERATIONS.library.tools, { format });
}
