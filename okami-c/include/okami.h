// Okami: terminal and process supervision.
//
// Errors. A function that can fail returns an `okami_error *`, which is NULL on success, and gives
// what it makes through `out`, which is set to NULL on failure. NULL for an argument that is not
// called optional, text that is not UTF-8, and a negative or NaN time are `invalid_argument`.
// `options`, `cancel` and an `okami_result **out` are always optional.
//
// Ownership. You own each pointer to a non-const `okami_` type that you are given, and pass it once
// to that type's `_free`, which also takes NULL. Handles can be freed in any order. A const pointer
// that you are given lives as long as the object it came from. Okami keeps no pointer of yours,
// but for those given to `okami_set_log`.
//
// Threads. Any object can be used from any number of threads at once, but must not be freed while
// another call uses it. In the child of a fork, use nothing before exec.
//
// Arguments. Text ends with NUL. Times are seconds, and INFINITY waits for ever. `options` is the
// text of a JSON object, in which an unknown key is `invalid_argument`.
//
// The host. Okami never prints, exits or sets a signal handler, and raises no SIGPIPE.

#ifndef OKAMI_H
#define OKAMI_H

// Made by cbindgen. To renew it: OKAMI_BLESS=1 cargo test -p okami-c --test header

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A handle of any kind, which only `okami_operation` makes and takes.
typedef struct okami_handle okami_handle;

// Text, or bytes for a terminal.
typedef struct okami_bytes okami_bytes;

// A token that ends the waits of the calls it is passed to.
typedef struct okami_cancel okami_cancel;

// Why a call was refused or failed.
typedef struct okami_error okami_error;

// A place in a process's output. Calls on it take turns.
typedef struct okami_follow okami_follow;

// A JSON value, with the fields that the tools give. A `path` into it is a JSON Pointer, such as
// "/reason" or "/events/0/line". Its getters take NULL for any argument.
typedef struct okami_result okami_result;

// One command that runs in the background, under a keeper of its own.
typedef struct okami_process okami_process;

// A terminal emulator with no process: bytes in, text and cells out.
typedef struct okami_screen okami_screen;

// One child of the host itself, with no files, no keeper, no policy and no redaction.
typedef struct okami_session okami_session;

// The output of a command as it comes. Calls on it take turns.
typedef struct okami_stream okami_stream;

// A named, long-lived shell that a person and agents share.
typedef struct okami_terminal okami_terminal;

// One model's conversation with the tools. It remembers what that model has been shown.
typedef struct okami_toolbox okami_toolbox;

// The person's side of a terminal: output to draw, and a way to send their keys.
typedef struct okami_viewer okami_viewer;

// A folder whose processes are supervised, as one actor sees it.
typedef struct okami_workspace okami_workspace;

// Takes one diagnostic. `level` is "error", "warn", "info" or "debug". The strings last for the call.
typedef void (*okami_log_callback)(const char *level, const char *message, void *context);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0".
const char *okami_version(void);

// An array of the calls that wait for the person, oldest first. An agent sees its own.
okami_error *okami_workspace_approvals(const okami_workspace *workspace, okami_result **out);

// Lets an agent repeat the call that gave this id, once and within ten minutes.
okami_error *okami_workspace_approve(const okami_workspace *workspace,
                                     const char *id,
                                     okami_result **out);

// Refuses the call that gave this id.
okami_error *okami_workspace_deny(const okami_workspace *workspace,
                                  const char *id,
                                  okami_result **out);

// The bytes, with a NUL after them so that text is a C string. NULL for NULL.
const char *okami_bytes_data(const okami_bytes *bytes);

// How many there are, without that NUL. 0 for NULL.
size_t okami_bytes_len(const okami_bytes *bytes);

// Frees bytes.
void okami_bytes_free(okami_bytes *bytes);

// A token that has not fired. Never NULL.
okami_cancel *okami_cancel_new(void);

// Makes each call that waits under this token, and each later call with it, fail as
// "interrupted". What has started goes on. It is safe in a signal handler, and takes NULL.
void okami_cancel_fire(const okami_cancel *cancel);

// Frees a token.
void okami_cancel_free(okami_cancel *cancel);

// Its code, such as "not_found", or "" for NULL. Besides those of the tools there are
// "interrupted", and "internal" for a bug in Okami.
const char *okami_error_code(const okami_error *error);

// The cause and the way out, or "" for NULL.
const char *okami_error_message(const okami_error *error);

// For "policy_denied", the rule that refused. Else NULL.
const char *okami_error_rule(const okami_error *error);

// For "approval_required", the id by which the person decides. Else NULL.
const char *okami_error_approval(const okami_error *error);

// For a file or a `cwd` that the system has refused, its number for the cause. Else 0.
int okami_error_errno(const okami_error *error);

// All of it as a JSON object: `code`, `message`, and any `rule`, `path`, `approval`, `errno` or
// `written`. "" for NULL.
const char *okami_error_json(const okami_error *error);

// Frees an error.
void okami_error_free(okami_error *error);

// Runs a shell line to its end, with the `len` bytes of `input` as its stdin. The result has the
// fields of a process, `timed_out` and `truncated`; `okami_result_bytes` gives its "/stdout" and
// "/stderr". A timeout or a cancel kills it and all its descendants. Options: `cwd`, `env`,
// `timeout`, `max_bytes`, `name`, `escalate`, `reason`.
//
// # Safety
//
// `input` has `len` bytes.
okami_error *okami_exec(const okami_workspace *workspace,
                        const char *cmd,
                        const void *input,
                        size_t len,
                        const char *options,
                        const okami_cancel *cancel,
                        okami_result **out);

// The same for a program and its arguments, which no shell reads.
//
// # Safety
//
// `argv` ends with NULL, and `input` has `len` bytes.
okami_error *okami_exec_args(const okami_workspace *workspace,
                             const char *const *argv,
                             const void *input,
                             size_t len,
                             const char *options,
                             const okami_cancel *cancel,
                             okami_result **out);

// Runs a shell line as `okami_exec` does, and returns once it runs.
//
// # Safety
//
// `input` has `len` bytes.
okami_error *okami_exec_stream(const okami_workspace *workspace,
                               const char *cmd,
                               const void *input,
                               size_t len,
                               const char *options,
                               okami_stream **out);

// The same for a program and its arguments.
//
// # Safety
//
// `argv` ends with NULL, and `input` has `len` bytes.
okami_error *okami_exec_stream_args(const okami_workspace *workspace,
                                    const char *const *argv,
                                    const void *input,
                                    size_t len,
                                    const char *options,
                                    okami_stream **out);

// Waits for the next item, or gives NULL after the last. Output has a `stream`, "stdout" or
// "stderr", and the bytes "/data". The last item is the result of `okami_exec`, less the output.
// A cancel ends only the wait.
okami_error *okami_stream_next(const okami_stream *stream,
                               const okami_cancel *cancel,
                               okami_result **out);

// Frees a stream. Before the command's end, that kills it and all its descendants.
void okami_stream_free(okami_stream *stream);

// The bytes of a file that this actor's commands could read. A relative `path` starts at the
// workspace. Options: `redacted`, `max_bytes`.
okami_error *okami_read_file(const okami_workspace *workspace,
                             const char *path,
                             const char *options,
                             okami_bytes **out);

// Replaces or makes a file that this actor's commands could write. Option: `redacted`.
//
// # Safety
//
// `data` has `len` bytes.
okami_error *okami_write_file(const okami_workspace *workspace,
                              const char *path,
                              const void *data,
                              size_t len,
                              const char *options);

// Follows its output, with no cap on text, from its last `lines` lines on.
okami_error *okami_process_follow(const okami_process *process, uint64_t lines, okami_follow **out);

// Waits for the next piece, or gives NULL once the process has ended. A piece has an `offset`, and
// its `kind` is "lines" or "unfinished", with `text`, or "dropped", with `count`.
okami_error *okami_follow_next(const okami_follow *follow,
                               const okami_cancel *cancel,
                               okami_result **out);

// Stops following.
void okami_follow_free(okami_follow *follow);

// The `nodes` that this actor reaches, and their `connections`.
okami_error *okami_graph_read(const okami_workspace *workspace, okami_result **out);

// The same as a drawing. `format` is "text" or "mermaid".
okami_error *okami_graph_draw(const okami_workspace *workspace,
                              const char *format,
                              okami_bytes **out);

// Adds a node. `kind` is "agent" or "terminal", with NULL for `path`, or "file" or "spec".
okami_error *okami_graph_add(const okami_workspace *workspace,
                             const char *kind,
                             const char *name,
                             const char *path);

// Removes a node and its connections.
okami_error *okami_graph_remove(const okami_workspace *workspace, const char *name);

// Connects two nodes. Options: `env`, `guardrail`.
okami_error *okami_graph_connect(const okami_workspace *workspace,
                                 const char *a,
                                 const char *b,
                                 const char *options);

// The `gains` that connecting two nodes would give: each `agent`, with the `terminals` that it would
// reach besides. It changes nothing. Options: as for `okami_graph_connect`.
okami_error *okami_graph_check_connection(const okami_workspace *workspace,
                                          const char *a,
                                          const char *b,
                                          const char *options,
                                          okami_result **out);

// The `nodes` and `terminals` that an agent reaches, and the `backend` and `writable` paths of its jobs.
okami_error *okami_graph_permissions(const okami_workspace *workspace,
                                     const char *agent,
                                     okami_result **out);

// Removes the connection between two nodes.
okami_error *okami_graph_disconnect(const okami_workspace *workspace,
                                    const char *a,
                                    const char *b);

// An object with the newest `entries`, oldest first, and the `before` that gets older ones.
// Options: `since` (seconds), `owner`, `failed`, `limit`, `before`, `max_chars`.
okami_error *okami_workspace_history(const okami_workspace *workspace,
                                     const char *options,
                                     okami_result **out);

// Has `callback` told of each failure that no call returns, or nobody for NULL. It is called on
// any thread, for one at a time, and must not call Okami. Once this returns, an earlier callback
// is not called again. Okami keeps `context`, and only passes it on.
void okami_set_log(okami_log_callback callback, void *context);

// Calls the operation `name` of `on`, or of the library if `on` is NULL. `okami operations` lists
// them, and they may change between releases. `arguments` is the text of a JSON object, and is
// optional. `data` is for an operation that takes bytes.
//
// It gives at most one of `result`, `bytes` and `handle`, and sets the others to NULL. Each is
// optional, and what has nowhere to go is freed.
//
// # Safety
//
// `data` has `len` bytes.
okami_error *okami_operation(const okami_handle *on,
                             const char *name,
                             const char *arguments,
                             const void *data,
                             size_t len,
                             const okami_cancel *cancel,
                             okami_result **result,
                             okami_bytes **bytes,
                             okami_handle **handle);

// Frees a handle, which does what the `_free` of its kind does.
void okami_handle_free(okami_handle *handle);

// A new handle with a pinned policy, which the settings cannot loosen. `policy` is a JSON object
// with any of `mode`, `backend`, `image`, `network`, `memory_mb`, `protect`, `allow` and `writable`.
okami_error *okami_workspace_with_policy(const okami_workspace *workspace,
                                         const char *policy,
                                         okami_workspace **out);

// The policy that holds now, in the form that `okami_workspace_with_policy` takes.
okami_error *okami_workspace_policy(const okami_workspace *workspace, okami_result **out);

// Accepts the settings as the files have them now. It gives an array of what that has loosened.
okami_error *okami_workspace_trust_settings(const okami_workspace *workspace, okami_result **out);

// Judges a shell line as a start would, and runs nothing. `cwd` is optional.
okami_error *okami_workspace_check(const okami_workspace *workspace,
                                   const char *cmd,
                                   const char *cwd);

// Hides `value` in output from now on. It is kept only in memory.
okami_error *okami_workspace_register_secret(const okami_workspace *workspace, const char *value);

// `text` with `[redacted]` in place of each of the workspace's secrets.
okami_error *okami_workspace_redact(const okami_workspace *workspace,
                                    const char *text,
                                    okami_bytes **out);

// Joins `count` words into a shell line that splits into the same words.
//
// # Safety
//
// `words` has `count` strings.
okami_error *okami_shell_line(const char *const *words, size_t count, okami_bytes **out);

// Starts a shell line, and returns once it runs. Options are those of the tool `process_start`:
// `name`, `cwd`, `env`, `stdin`, `interactive`, `cols`, `rows`, `notify`, `watch`, `ephemeral`,
// `max_runtime`.
okami_error *okami_process_start(const okami_workspace *workspace,
                                 const char *cmd,
                                 const char *options,
                                 okami_process **out);

// Finds a process by its id, the start of its id, or its name.
okami_error *okami_process_find(const okami_workspace *workspace,
                                const char *reference,
                                okami_process **out);

// Its id, or NULL for NULL.
const char *okami_process_id(const okami_process *process);

// The process as it is now, with its last 20 lines as `output`. Options: `since`, `max_chars`.
okami_error *okami_process_poll(const okami_process *process,
                                const char *options,
                                okami_result **out);

// Waits, then polls. The result's `reason` is "exited", "matched" (a `line` matched the optional
// regular expression `pattern`), "input", "quiet" or "timeout". Options: `since` (a line's number
// or "now"), `quiet`, `until` ("exit"), `ends_on_input`, `max_chars`.
okami_error *okami_process_wait(const okami_process *process,
                                double timeout,
                                const char *pattern,
                                const char *options,
                                const okami_cancel *cancel,
                                okami_result **out);

// A page of its log, as `text`. Options: `offset`, `limit`, `grep`, `context`, `column`, `max_chars`.
okami_error *okami_process_log(const okami_process *process,
                               const char *options,
                               okami_result **out);

// A copy of what its screen shows, in colour and with secrets hidden, and with no history, title or
// links. `okami_screen_screenshot` draws it.
okami_error *okami_process_screen(const okami_process *process, okami_screen **out);

// Types the optional `text`, then Enter, at an interactive process. Options: `submit`, `keys`, `eof`,
// and before the text `cols` with `rows`, `click` (an object with `row` and `col`) and `scroll`.
// With `wait`, `pattern` or `quiet` it then waits, and gives what `okami_process_wait` does, with
// only the output that is new.
okami_error *okami_process_write(const okami_process *process,
                                 const char *text,
                                 const char *options,
                                 const okami_cancel *cancel,
                                 okami_result **out);

// Signals its process group or, on a terminal, the foreground group. `name` is one such as "INT".
okami_error *okami_process_signal(const okami_process *process,
                                  const char *name,
                                  okami_result **out);

// Sends it and its descendants TERM, then KILL after `grace`, and returns once all have gone.
okami_error *okami_process_kill(const okami_process *process,
                                double grace,
                                const okami_cancel *cancel,
                                okami_result **out);

// Frees the handle. The process goes on.
void okami_process_free(okami_process *process);

// All of it as JSON text.
const char *okami_result_json(const okami_result *result);

// The string at `path`, or NULL if there is none.
const char *okami_result_string(const okami_result *result, const char *path);

// The bytes at `path`, such as "/stdout", or NULL if there are none. They belong to the result, and
// are not in its JSON.
const okami_bytes *okami_result_bytes(const okami_result *result, const char *path);

// Whether there is an integer at `path`. If so, it is stored in `value`.
bool okami_result_int(const okami_result *result, const char *path, int64_t *value);

// Whether there is a boolean at `path`. If so, it is stored in `value`.
bool okami_result_bool(const okami_result *result, const char *path, bool *value);

// The length of the array at `path`, or 0 if there is none. The path "" is the result itself.
size_t okami_result_count(const okami_result *result, const char *path);

// The output of a process or a command, or NULL if the result has none.
const char *okami_result_output(const okami_result *result);

// The exit code of a process or a command, or -1 if it still runs or nobody saw its end.
int okami_result_exit_code(const okami_result *result);

// Frees a result, and the strings that came from it.
void okami_result_free(okami_result *result);

// Adds a paused schedule. `timing` is a JSON object with `every`, or with `cron` and perhaps `tz`. It
// can have a `timeout` too.
okami_error *okami_schedule_add(const okami_workspace *workspace,
                                const char *name,
                                const char *terminal,
                                const char *timing,
                                const char *cmd,
                                okami_result **out);

// Adds a paused schedule that gives `agent` this `text` as an event. `timing` has no `timeout`.
okami_error *okami_schedule_add_prompt(const okami_workspace *workspace,
                                       const char *name,
                                       const char *agent,
                                       const char *timing,
                                       const char *text,
                                       okami_result **out);

// An array of the schedules that this actor reaches.
okami_error *okami_schedule_list(const okami_workspace *workspace, okami_result **out);

// Lets a schedule fall due from now on.
okami_error *okami_schedule_resume(const okami_workspace *workspace,
                                   const char *name,
                                   okami_result **out);

// Pauses a schedule. A run that has started goes on.
okami_error *okami_schedule_pause(const okami_workspace *workspace,
                                  const char *name,
                                  okami_result **out);

// Fires a schedule once, and returns when its `command` has started, or after 2 s with the
// `outcome` "pending".
okami_error *okami_schedule_run(const okami_workspace *workspace,
                                const char *name,
                                const okami_cancel *cancel,
                                okami_result **out);

// An array of its last 100 runs, oldest first.
okami_error *okami_schedule_history(const okami_workspace *workspace,
                                    const char *name,
                                    okami_result **out);

// Removes a schedule and its history.
okami_error *okami_schedule_remove(const okami_workspace *workspace, const char *name);

// A blank screen that keeps `history` lines, which may be 0.
okami_error *okami_screen_new(uint32_t cols, uint32_t rows, size_t history, okami_screen **out);

// Takes a program's output. A chunk may end anywhere, even within a character.
//
// # Safety
//
// `data` has `len` bytes, which need not be UTF-8.
okami_error *okami_screen_feed(const okami_screen *screen, const void *data, size_t len);

// Shows what is held back of a frame that the program has begun with mode 2026. Call it when the
// `frame` of `okami_screen_info` has been the same number for a second, and when the output ends.
okami_error *okami_screen_end_frame(const okami_screen *screen);

// Changes the size, and wraps the lines again.
okami_error *okami_screen_resize(const okami_screen *screen, uint32_t cols, uint32_t rows);

// What shows now: one line a row, with trailing blanks trimmed.
okami_error *okami_screen_text(const okami_screen *screen, okami_bytes **out);

// The last `lines` lines of history and the screen, as they were printed.
okami_error *okami_screen_tail(const okami_screen *screen, size_t lines, okami_bytes **out);

// Up to `limit` of those lines, from number `offset`: `text`, `offset`, `next_offset`,
// `total_lines` and `dropped_lines`.
okami_error *okami_screen_buffer(const okami_screen *screen,
                                 uint64_t offset,
                                 size_t limit,
                                 okami_result **out);

// Its `cols`, `rows` and `title`; the number of its open `frame`, or null; its `cursor`, with `row`,
// `col`, `visible` and `style`; and its `modes`:
// `alternate_screen`, `application_cursor`, `application_keypad`, `bracketed_paste`,
// `focus_reports`, `reverse_video`, `mouse_tracking`, `mouse_encoding` and `modify_other_keys`.
okami_error *okami_screen_info(const okami_screen *screen,
                               okami_result **out);

// An array of the cells of a row, from 0 at the top. Each has `text` and `width`, and only where
// set: `foreground` and `background` (an index, or an array of red, green and blue), `underline`,
// `bold`, `dim`, `italic`, `blink`, `inverse`, `hidden`, `strikethrough` and `overline`.
okami_error *okami_screen_row_cells(const okami_screen *screen, uint32_t row, okami_result **out);

// The same for a line, as `okami_screen_buffer` numbers it.
okami_error *okami_screen_line_cells(const okami_screen *screen, uint64_t line, okami_result **out);

// An array of the hyperlinks among the cells of a row. Each has its `url`, and the index of its
// first cell and of that after its last, as `start` and `end`.
okami_error *okami_screen_row_links(const okami_screen *screen, uint32_t row, okami_result **out);

// The same for a line.
okami_error *okami_screen_line_links(const okami_screen *screen, uint64_t line, okami_result **out);

// An array of the rows that look different than at the last call; all of them at first.
okami_error *okami_screen_take_changed_rows(const okami_screen *screen, okami_result **out);

// An image of what shows now. `format` is "png" or "svg", and NULL is "png".
okami_error *okami_screen_screenshot(const okami_screen *screen,
                                     const char *format,
                                     okami_bytes **out);

// Takes the answers to the program's queries, for the host to write to its input.
okami_error *okami_screen_take_replies(const okami_screen *screen, okami_bytes **out);

// Bytes that bring a terminal of the same size to this state, less the history.
okami_error *okami_screen_dump(const okami_screen *screen, okami_bytes **out);

// Frees a screen.
void okami_screen_free(okami_screen *screen);

// Runs a shell line on a terminal. Options: `cwd`, `env`, `cols`, `rows`, and `pipes` for none.
okami_error *okami_session_spawn(const char *cmd, const char *options, okami_session **out);

// The same for a program and its arguments, which no shell reads.
//
// # Safety
//
// `argv` ends with NULL.
okami_error *okami_session_spawn_args(const char *const *argv,
                                      const char *options,
                                      okami_session **out);

// Waits for its end, and gives its `state`, `exit_code`, `signal`, `pid` and `waiting_for_input`
// then or at the timeout. A timeout of 0 only asks.
okami_error *okami_session_wait(const okami_session *session,
                                double timeout,
                                const okami_cancel *cancel,
                                okami_result **out);

// Waits for a line that matches `pattern`, after the last write. It gives NULL if the child ends
// or the time runs out first.
okami_error *okami_session_wait_for(const okami_session *session,
                                    double timeout,
                                    const char *pattern,
                                    const okami_cancel *cancel,
                                    okami_bytes **out);

// Types the optional `text`, then Enter. Options: `submit`, `keys`, `eof`, `cols` with `rows`,
// `click`, `scroll`.
okami_error *okami_session_write(const okami_session *session,
                                 const char *text,
                                 const char *options);

// Its last `lines` lines of output, as plain text.
okami_error *okami_session_tail(const okami_session *session, size_t lines, okami_bytes **out);

// A copy of its screen as it is now, less the history. NULL on pipes.
okami_error *okami_session_screen(const okami_session *session, okami_screen **out);

// As `okami_screen_take_changed_rows`, for its screen.
okami_error *okami_session_take_changed_rows(const okami_session *session, okami_result **out);

// Changes the size of its terminal.
okami_error *okami_session_resize(const okami_session *session, uint32_t cols, uint32_t rows);

// As `okami_process_signal`.
okami_error *okami_session_signal(const okami_session *session, const char *name);

// As `okami_process_kill`, with the result of `okami_session_wait`.
okami_error *okami_session_kill(const okami_session *session,
                                double grace,
                                const okami_cancel *cancel,
                                okami_result **out);

// Kills the child and its descendants, and frees the session.
void okami_session_free(okami_session *session);

// Opens a terminal, or finds it open, and returns once its prompt is up. Options: `shell`, `rc`,
// `cwd`, `env`, `cols`, `rows`, `ephemeral`, `unisolated`.
okami_error *okami_terminal_open(const okami_workspace *workspace,
                                 const char *name,
                                 const char *options,
                                 const okami_cancel *cancel,
                                 okami_terminal **out);

// Finds a terminal, open or closed, by its name or its shell's id.
okami_error *okami_terminal_find(const okami_workspace *workspace,
                                 const char *reference,
                                 okami_terminal **out);

// The terminal as it is now, with a view as `text`. Options are those of the tool `terminal_read`:
// `view` ("screen", "tail" or "buffer"), `lines`, `offset`, `limit`, `grep`, `context`, `column`,
// `max_chars`.
okami_error *okami_terminal_read(const okami_terminal *terminal,
                                 const char *options,
                                 okami_result **out);

// A copy of what its screen shows, in colour and with secrets hidden, and with no history, title or
// links. `okami_screen_screenshot` draws it.
okami_error *okami_terminal_screen(const okami_terminal *terminal, okami_screen **out);

// Runs a command, if the prompt is free, and waits for it. Past `timeout` it goes on, and the
// result's `command` is its id. Options: `cwd`, `wait_for_prompt`, `pattern`, `quiet`,
// `until` ("exit"), `ends_on_input`, `max_chars`.
okami_error *okami_terminal_run(const okami_terminal *terminal,
                                const char *cmd,
                                double timeout,
                                const char *options,
                                const okami_cancel *cancel,
                                okami_result **out);

// Waits for a command, such as "c7", as `okami_process_wait` does for a process. NULL is
// the one that runs, or else the last.
okami_error *okami_terminal_wait(const okami_terminal *terminal,
                                 const char *command,
                                 double timeout,
                                 const char *pattern,
                                 const char *options,
                                 const okami_cancel *cancel,
                                 okami_result **out);

// Interrupts a command, kills it if that does not do, and returns once it has ended. NULL is the
// one that runs.
okami_error *okami_terminal_cancel(const okami_terminal *terminal,
                                   const char *command,
                                   const okami_cancel *cancel,
                                   okami_result **out);

// Types the optional `text`, then Enter, at this actor's running command. Options: `submit`, `keys`,
// and before the text `cols` with `rows`, `click` (an object with `row` and `col`) and `scroll`.
// With `wait`, `pattern` or `quiet` it then waits, and gives what `okami_terminal_wait` does.
okami_error *okami_terminal_write(const okami_terminal *terminal,
                                  const char *text,
                                  const char *options,
                                  const okami_cancel *cancel,
                                  okami_result **out);

// Lets agents run commands in a shell that the person has opened in it, such as one over ssh.
okami_error *okami_terminal_share(const okami_terminal *terminal,
                                  const okami_cancel *cancel,
                                  okami_result **out);

// Starts its shell anew. The history goes on, and viewers must attach again.
okami_error *okami_terminal_restart(const okami_terminal *terminal,
                                    const okami_cancel *cancel,
                                    okami_result **out);

// Ends its shell and all that runs in it. Its history stays readable.
okami_error *okami_terminal_close(const okami_terminal *terminal,
                                  const okami_cancel *cancel,
                                  okami_result **out);

// Frees the handle. The terminal stays open.
void okami_terminal_free(okami_terminal *terminal);

// Runs any tool as this handle's actor. `arguments` is the text of a JSON object, and is optional.
okami_error *okami_call(const okami_workspace *workspace,
                        const char *tool,
                        const char *arguments,
                        const okami_cancel *cancel,
                        okami_result **out);

// An array of every tool's definition, for a model. `format` is "mcp", "openai",
// "openai-strict", "openai-responses", "anthropic" or "gemini".
okami_error *okami_tools(const char *format, okami_result **out);

// Begins one, as this handle's actor. `tools` is optional: "shell", "processes", "terminals" or
// "all".
okami_error *okami_workspace_toolbox(const okami_workspace *workspace,
                                     const char *tools,
                                     okami_toolbox **out);

// As `okami_call`, but it gives the short text for the model. `call_id` is optional; no other call
// of this toolbox may have it.
okami_error *okami_toolbox_call(const okami_toolbox *toolbox,
                                const char *name,
                                const char *arguments,
                                const char *call_id,
                                const okami_cancel *cancel,
                                okami_bytes **out);

// Says that the model did not get that call's text, so that later results show it again.
okami_error *okami_toolbox_retract(const okami_toolbox *toolbox, const char *call_id);

// As `okami_tools`, for its own tools.
okami_error *okami_toolbox_definitions(const okami_toolbox *toolbox,
                                       const char *format,
                                       okami_result **out);

// A few sentences for the model's instructions, on its tools and their results.
okami_error *okami_toolbox_guide(const okami_toolbox *toolbox, okami_bytes **out);

// Frees it. What the model has started goes on.
void okami_toolbox_free(okami_toolbox *toolbox);

// Attaches a viewer of this size to a terminal. Options: `read_only`, which an agent must set.
okami_error *okami_terminal_attach(const okami_terminal *terminal,
                                   uint32_t cols,
                                   uint32_t rows,
                                   const char *options,
                                   okami_viewer **out);

// As `okami_terminal_attach`, for an interactive process.
okami_error *okami_process_attach(const okami_process *process,
                                  uint32_t cols,
                                  uint32_t rows,
                                  const char *options,
                                  okami_viewer **out);

// As `okami_terminal_attach`, for a session.
okami_error *okami_session_attach(const okami_session *session,
                                  uint32_t cols,
                                  uint32_t rows,
                                  const char *options,
                                  okami_viewer **out);

// Waits for bytes to draw; the first repaint the whole screen. They are empty at the timeout, and
// NULL once the process has ended or the viewer has detached.
okami_error *okami_viewer_read(const okami_viewer *viewer,
                               double timeout,
                               const okami_cancel *cancel,
                               okami_bytes **out);

// Sends what the person's terminal sent: keys, mouse and paste.
//
// # Safety
//
// `data` has `len` bytes, which need not be UTF-8.
okami_error *okami_viewer_send_keys(const okami_viewer *viewer, const void *data, size_t len);

// Says that the person's terminal has this size now. A repaint follows.
okami_error *okami_viewer_resize(const okami_viewer *viewer, uint32_t cols, uint32_t rows);

// The modes that the output read so far has set, as in `okami_screen_info`.
okami_error *okami_viewer_modes(const okami_viewer *viewer, okami_result **out);

// Bytes that undo those modes in the person's terminal, and put its cursor on a fresh line.
okami_error *okami_viewer_restore(const okami_viewer *viewer, okami_bytes **out);

// Detaches, which ends a read under way. The process goes on.
okami_error *okami_viewer_detach(const okami_viewer *viewer);

// Detaches and frees a viewer.
void okami_viewer_free(okami_viewer *viewer);

// Opens the workspace in `folder`, acting as the human.
okami_error *okami_workspace_open(const char *folder, okami_workspace **out);

// Opens the workspace as the `okami` command does; `folder` is optional. Inside an agent's process
// it acts as that agent, under that process's policy.
okami_error *okami_workspace_discover(const char *folder, okami_workspace **out);

// Opens a workspace on another machine, acting as the human. `address` is `ssh://HOST/PATH`,
// `docker://CONTAINER/PATH` or `kubernetes://NAMESPACE/POD/PATH`.
okami_error *okami_workspace_remote(const char *address,
                                    const okami_cancel *cancel,
                                    okami_workspace **out);

// Copies the `okami` program to the machine or container at `address`. `program` is optional: NULL
// is the one that was installed with this library.
okami_error *okami_install(const char *address, const char *program, const okami_cancel *cancel);

// A new handle on the same workspace, which acts as the agent `name`.
okami_error *okami_workspace_agent(const okami_workspace *workspace,
                                   const char *name,
                                   okami_workspace **out);

// A new handle whose jobs are kept by `program`, instead of `$OKAMI_KEEPER` or the `okami` that
// was installed with this library.
okami_error *okami_workspace_with_keeper(const okami_workspace *workspace,
                                         const char *program,
                                         okami_workspace **out);

// Its `root`, its `address` if it is remote, and the `actor` that this handle is.
okami_error *okami_workspace_info(const okami_workspace *workspace, okami_result **out);

// The settings as the files have them now: `ttl`, `max_log_bytes`, `sandbox`, `files`, `warnings`.
okami_error *okami_workspace_settings(const okami_workspace *workspace, okami_result **out);

// This actor's `events` after `cursor`, and the next `cursor`. It waits only if there is none.
// `cursor` is optional: NULL is the oldest, and "now" skips the past. Options: `limit`, `max_chars`.
okami_error *okami_workspace_events(const okami_workspace *workspace,
                                    const char *cursor,
                                    double timeout,
                                    const char *options,
                                    const okami_cancel *cancel,
                                    okami_result **out);

// Removes `what`: "finished" processes past their time to live, "leftovers" of crashes, or both
// with "deep". Options: `ttl`, `dry_run`. The result has `removed` and `bytes`.
okami_error *okami_workspace_clean(const okami_workspace *workspace,
                                   const char *what,
                                   const char *options,
                                   okami_result **out);

// Ends the ephemeral jobs of every handle that came from the same open, and does not wait for them.
okami_error *okami_workspace_end_ephemeral(const okami_workspace *workspace);

// Frees a handle. Jobs go on, but ephemeral ones end with the last handle that came from one open.
void okami_workspace_free(okami_workspace *workspace);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* OKAMI_H */
