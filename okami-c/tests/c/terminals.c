// Both sides of a shared terminal.

#include "support.h"

#define PATIENT "{\"wait_for_prompt\": 120, \"ends_on_input\": false}"

static void commands_run_in_one_shell(void) {
    okami_terminal *terminal;
    OK(okami_terminal_open(agent, "main", "{\"ephemeral\": true, \"shell\": \"bash\", \"cols\": 90, \"env\": {\"A\": \"a\"}}",
                           NULL, &terminal));
    RESULT(okami_terminal_run(terminal, "B=b; false", PATIENCE, PATIENT, NULL, &result),
           okami_result_exit_code(result) == 1);
    GIVES(okami_terminal_run(terminal, "echo $A$B", PATIENCE, PATIENT, NULL, &result), "/output", "ab");
    RESULT(okami_terminal_read(terminal, "{\"view\": \"tail\"}", &result),
           number(result, "/cols") == 90 && strstr(okami_result_string(result, "/text"), "\nab"));

    OK(okami_terminal_restart(terminal, NULL, NULL));
    GIVES(okami_terminal_run(terminal, "echo \"[$B]\"", PATIENCE, PATIENT, NULL, &result), "/output", "[]");
    FAILS("not_owner", okami_terminal_share(terminal, NULL, NULL));
    GIVES(okami_terminal_close(terminal, NULL, &result), "/state", "exited");
    okami_terminal_free(terminal);
}

static void running_command_is_typed_at_and_cancelled(void) {
    okami_terminal *terminal;
    okami_result *running;
    OK(okami_terminal_open(agent, "main", SHELL, NULL, &terminal));
    OK(okami_terminal_run(terminal, "echo ready; read word; echo \"got $word\"; sleep 600", PATIENCE,
                          "{\"wait_for_prompt\": 120, \"pattern\": \"^ready\"}", NULL, &running));
    CHECK(okami_result_exit_code(running) == -1);
    const char *command = okami_result_string(running, "/command");
    OK(okami_terminal_write(terminal, "it", NULL, NULL, NULL));
    GIVES(okami_terminal_wait(terminal, command, PATIENCE, "^got", "{\"ends_on_input\": false}", NULL, &result),
          "/line", "got it");
    GIVES(okami_terminal_cancel(terminal, command, NULL, &result), "/state", "cancelled");
    OK(okami_terminal_close(terminal, NULL, NULL));
    okami_result_free(running);
    okami_terminal_free(terminal);
}

static void write_waits_and_command_needs_no_id(void) {
    okami_terminal *terminal;
    OK(okami_terminal_open(agent, "main", SHELL, NULL, &terminal));
    GIVES(okami_terminal_run(terminal, "read word; echo \"got $word in $PWD\"; sleep 600", PATIENCE,
                             "{\"wait_for_prompt\": 120, \"cwd\": \"/usr\", \"quiet\": 1}", NULL, &result),
          "/state", "running");
    GIVES(okami_terminal_write(terminal, "it", "{\"wait\": 120, \"pattern\": \"^got\"}", NULL, &result),
          "/line", "got it in /usr");
    GIVES(okami_terminal_wait(terminal, NULL, PATIENCE, "^got", "{\"since\": \"now\", \"quiet\": 0.05}", NULL, &result),
          "/reason", "quiet");
    GIVES(okami_terminal_cancel(terminal, NULL, NULL, &result), "/state", "cancelled");
    OK(okami_terminal_close(terminal, NULL, NULL));
    okami_terminal_free(terminal);
}

static void half_typed_line_holds_the_agent_off(void) {
    okami_terminal *agents, *persons;
    okami_viewer *viewer, *watcher;
    okami_bytes *bytes;
    OK(okami_terminal_open(agent, "main", SHELL, NULL, &agents));
    OK(okami_terminal_find(human, "main", &persons));
    OK(okami_terminal_attach(persons, 80, 24, NULL, &viewer));
    OK(okami_viewer_resize(viewer, 70, 20));
    OK(okami_viewer_send_keys(viewer, "git comm", 8));
    await_drawn(viewer, "git comm");
    FAILS("human_typing", okami_terminal_run(agents, "true", PATIENCE, NULL, NULL, NULL));
    RESULT(okami_terminal_read(agents, NULL, &result), number(result, "/cols") == 70);
    RESULT(okami_viewer_modes(viewer, &result), !is_true(result, "/alternate_screen"));

    OK(okami_terminal_attach(persons, 80, 24, "{\"read_only\": true}", &watcher));
    FAILS("invalid_argument", okami_viewer_send_keys(watcher, "x", 1));
    okami_viewer_free(watcher);

    OK(okami_viewer_detach(viewer));
    OK(okami_viewer_restore(viewer, &bytes));
    CHECK(strstr(okami_bytes_data(bytes), "\033[m"));
    OK(okami_terminal_close(persons, NULL, NULL));
    okami_bytes_free(bytes);
    okami_viewer_free(viewer);
    okami_terminal_free(persons);
    okami_terminal_free(agents);
}

void test_terminals(void) {
    RUN(commands_run_in_one_shell);
    RUN(running_command_is_typed_at_and_cancelled);
    RUN(write_waits_and_command_needs_no_id);
    RUN(half_typed_line_holds_the_agent_off);
}
