// Bad arguments are errors.

#include "support.h"

#define INVALID(call) FAILS("invalid_argument", call)
#define NOT_UTF8 "caf\xe9"

static void null_handles_are_refused(void) {
    okami_workspace *workspace = human;
    okami_process *process;
    okami_terminal *terminal;
    okami_viewer *viewer;
    okami_follow *follow;
    okami_screen *screen;
    okami_bytes *bytes;

    INVALID(okami_workspace_agent(NULL, "a", &workspace));
    CHECK(workspace == NULL);
    INVALID(okami_workspace_with_keeper(NULL, "a", &workspace));
    INVALID(okami_workspace_with_policy(NULL, "{}", &workspace));
    INVALID(okami_workspace_info(NULL, NULL));
    INVALID(okami_workspace_settings(NULL, NULL));
    INVALID(okami_workspace_policy(NULL, NULL));
    INVALID(okami_workspace_check(NULL, "true", NULL));
    INVALID(okami_workspace_register_secret(NULL, "made-up-secret"));
    INVALID(okami_workspace_redact(NULL, "a", &bytes));
    INVALID(okami_workspace_events(NULL, NULL, 0, NULL, NULL, NULL));
    INVALID(okami_workspace_clean(NULL, "deep", NULL, NULL));
    INVALID(okami_workspace_end_ephemeral(NULL));
    INVALID(okami_call(NULL, "process_list", NULL, NULL, NULL));

    INVALID(okami_process_start(NULL, "true", NULL, &process));
    INVALID(okami_process_find(NULL, "a", &process));
    INVALID(okami_process_poll(NULL, NULL, NULL));
    INVALID(okami_process_wait(NULL, 0, NULL, NULL, NULL, NULL));
    INVALID(okami_process_log(NULL, NULL, NULL));
    INVALID(okami_process_write(NULL, "a", NULL, NULL, NULL));
    INVALID(okami_process_signal(NULL, "INT", NULL));
    INVALID(okami_process_kill(NULL, 0, NULL, NULL));
    INVALID(okami_process_attach(NULL, 80, 24, NULL, &viewer));
    INVALID(okami_process_follow(NULL, 0, &follow));
    INVALID(okami_follow_next(NULL, NULL, NULL));

    INVALID(okami_terminal_open(NULL, "a", NULL, NULL, &terminal));
    INVALID(okami_terminal_find(NULL, "a", &terminal));
    INVALID(okami_terminal_read(NULL, NULL, NULL));
    INVALID(okami_terminal_run(NULL, "true", 0, NULL, NULL, NULL));
    INVALID(okami_terminal_wait(NULL, "c1", 0, NULL, NULL, NULL, NULL));
    INVALID(okami_terminal_cancel(NULL, "c1", NULL, NULL));
    INVALID(okami_terminal_write(NULL, "a", NULL, NULL, NULL));
    INVALID(okami_terminal_share(NULL, NULL, NULL));
    INVALID(okami_terminal_restart(NULL, NULL, NULL));
    INVALID(okami_terminal_close(NULL, NULL, NULL));
    INVALID(okami_terminal_attach(NULL, 80, 24, NULL, &viewer));

    INVALID(okami_viewer_read(NULL, 0, NULL, &bytes));
    INVALID(okami_viewer_send_keys(NULL, "a", 1));
    INVALID(okami_viewer_resize(NULL, 80, 24));
    INVALID(okami_viewer_modes(NULL, NULL));
    INVALID(okami_viewer_restore(NULL, &bytes));
    INVALID(okami_viewer_detach(NULL));

    INVALID(okami_screen_feed(NULL, "a", 1));
    INVALID(okami_screen_resize(NULL, 80, 24));
    INVALID(okami_screen_text(NULL, &bytes));
    INVALID(okami_screen_tail(NULL, 1, &bytes));
    INVALID(okami_screen_buffer(NULL, 0, 1, NULL));
    INVALID(okami_screen_info(NULL, NULL));
    INVALID(okami_screen_row_cells(NULL, 0, NULL));
    INVALID(okami_screen_line_cells(NULL, 0, NULL));
    INVALID(okami_screen_take_replies(NULL, &bytes));
    INVALID(okami_screen_dump(NULL, &bytes));

    INVALID(okami_session_wait(NULL, 0, NULL, NULL));
    INVALID(okami_session_wait_for(NULL, 0, "a", NULL, &bytes));
    INVALID(okami_session_write(NULL, "a", NULL));
    INVALID(okami_session_tail(NULL, 1, &bytes));
    INVALID(okami_session_screen(NULL, &screen));
    INVALID(okami_session_resize(NULL, 80, 24));
    INVALID(okami_session_signal(NULL, "INT"));
    INVALID(okami_session_kill(NULL, 0, NULL, NULL));
    INVALID(okami_session_attach(NULL, 80, 24, NULL, &viewer));

    INVALID(okami_graph_read(NULL, NULL));
    INVALID(okami_graph_draw(NULL, "text", &bytes));
    INVALID(okami_graph_add(NULL, "agent", "a", NULL));
    INVALID(okami_graph_remove(NULL, "a"));
    INVALID(okami_graph_connect(NULL, "a", "b", NULL));
    INVALID(okami_graph_disconnect(NULL, "a", "b"));
    INVALID(okami_schedule_add(NULL, "a", "b", "{\"every\": 60}", "true", NULL));
    INVALID(okami_schedule_list(NULL, NULL));
    INVALID(okami_schedule_resume(NULL, "a", NULL));
    INVALID(okami_schedule_pause(NULL, "a", NULL));
    INVALID(okami_schedule_run(NULL, "a", NULL, NULL));
    INVALID(okami_schedule_history(NULL, "a", NULL));
    INVALID(okami_schedule_remove(NULL, "a"));
}

static void getters_and_frees_take_null(void) {
    SAME(okami_error_code(NULL), "");
    SAME(okami_error_message(NULL), "");
    SAME(okami_error_json(NULL), "");
    CHECK(!okami_error_rule(NULL) && !okami_process_id(NULL));
    CHECK(!okami_bytes_data(NULL) && !okami_bytes_len(NULL));
    CHECK(!okami_result_json(NULL) && !okami_result_output(NULL) && !okami_result_string(NULL, ""));
    CHECK(!okami_result_int(NULL, "", NULL) && !okami_result_bool(NULL, "", NULL));
    CHECK(okami_result_count(NULL, "") == 0 && okami_result_exit_code(NULL) == -1);
    RESULT(okami_workspace_info(human, &result),
           !okami_result_string(result, NULL) && !okami_result_string(result, NOT_UTF8) &&
               !okami_result_int(result, "/actor", NULL) && !okami_result_count(result, NULL));

    okami_cancel_fire(NULL);
    okami_bytes_free(NULL);
    okami_cancel_free(NULL);
    okami_error_free(NULL);
    okami_follow_free(NULL);
    okami_process_free(NULL);
    okami_result_free(NULL);
    okami_screen_free(NULL);
    okami_session_free(NULL);
    okami_terminal_free(NULL);
    okami_viewer_free(NULL);
    okami_workspace_free(NULL);
}

static void bad_text_and_options_start_nothing(void) {
    okami_workspace *workspace;
    okami_process *process;
    okami_terminal *terminal;
    okami_session *session;
    okami_bytes *bytes;

    const char *texts[] = {NULL, NOT_UTF8};
    for (size_t i = 0; i < 2; i++) {
        INVALID(okami_workspace_open(texts[i], &workspace));
        INVALID(okami_workspace_agent(human, texts[i], &workspace));
        INVALID(okami_workspace_with_policy(human, texts[i], &workspace));
        INVALID(okami_process_start(agent, texts[i], NULL, &process));
        INVALID(okami_terminal_open(agent, texts[i], NULL, NULL, &terminal));
        INVALID(okami_session_spawn(texts[i], NULL, &session));
        INVALID(okami_call(agent, texts[i], NULL, NULL, NULL));
        INVALID(okami_tools(texts[i], NULL));
        INVALID(okami_shell_line(&texts[i], 1, &bytes));
    }
    const char *options[] = {NOT_UTF8, "", "{", "[]", "{\"colour\": 1}", "{\"cmd\": \"true\"}", "{\"env\": 1}"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        INVALID(okami_process_start(agent, "true", options[i], &process));
        INVALID(okami_terminal_open(agent, "main", options[i], NULL, &terminal));
        INVALID(okami_session_spawn("true", options[i], &session));
        INVALID(okami_workspace_with_policy(human, options[i], &workspace));
    }
    INVALID(okami_call(agent, "process_list", "{", NULL, NULL));
    INVALID(okami_shell_line(NULL, 1, &bytes));
    INVALID(okami_process_start(agent, "true", NULL, NULL));
    RESULT(okami_call(agent, "process_list", NULL, NULL, &result), !okami_result_count(result, "/processes"));
}

static void bad_numbers_are_refused(void) {
    okami_process *process = start("sleep 600", EPHEMERAL);
    const double times[] = {NAN, -1, -INFINITY};
    for (size_t i = 0; i < 3; i++) {
        INVALID(okami_process_wait(process, times[i], NULL, NULL, NULL, NULL));
        INVALID(okami_process_kill(process, times[i], NULL, NULL));
        INVALID(okami_workspace_events(agent, NULL, times[i], NULL, NULL, NULL));
    }
    GIVES(okami_process_poll(process, NULL, &result), "/state", "running");
    stop(process);

    okami_screen *screen;
    INVALID(okami_screen_new(0, 24, 0, &screen));
    FAILS("limit_exceeded", okami_screen_new(65536 + 80, 24, 0, &screen));
    OK(okami_screen_new(80, 24, SIZE_MAX, &screen));
    OK(okami_screen_feed(screen, NULL, 0));
    INVALID(okami_screen_feed(screen, NULL, 1));
    INVALID(okami_screen_feed(screen, "a", (size_t)-1));
    OK(okami_screen_buffer(screen, UINT64_MAX, SIZE_MAX, NULL));
    okami_screen_free(screen);
}

void test_arguments(void) {
    RUN(null_handles_are_refused);
    RUN(getters_and_frees_take_null);
    RUN(bad_text_and_options_start_nothing);
    RUN(bad_numbers_are_refused);
}
