// Durable processes and their events.

#include "support.h"

static void job_gives_its_output_and_code(void) {
    okami_process *found, *process = start("echo one; echo $WORD; exit 3",
                                           "{\"name\": \"build\", \"env\": {\"WORD\": \"two\"}}");
    okami_result *waited;
    OK(okami_process_find(human, "build", &found));
    SAME(okami_process_id(found), okami_process_id(process));
    OK(okami_process_wait(found, INFINITY, NULL, NULL, NULL, &waited));
    const char *output = okami_result_output(waited);
    SAME(okami_result_string(waited, "/reason"), "exited");
    SAME(okami_result_string(waited, "/owner"), "builder");
    SAME(output, "one\ntwo");
    CHECK(output == okami_result_output(waited) && okami_result_exit_code(waited) == 3);
    GIVES(okami_process_poll(process, "{\"since\": 1}", &result), "/output", "two");
    GIVES(okami_process_log(process, "{\"grep\": \"^o\"}", &result), "/text", "one");
    okami_result_free(waited);
    okami_process_free(found);
    okami_process_free(process);
}

static void unknown_exit_code_is_not_zero(void) {
    okami_process *process = start("sleep 600", EPHEMERAL);
    RESULT(okami_process_wait(process, 0, NULL, NULL, NULL, &result),
           okami_result_exit_code(result) == -1 && !okami_result_int(result, "/exit_code", NULL));
    FAILS("invalid_argument", okami_process_signal(process, "SEGV", NULL));
    OK(okami_process_signal(process, "term", NULL));
    RESULT(okami_process_wait(process, PATIENCE, NULL, NULL, NULL, &result), okami_result_exit_code(result) == 143);
    stop(process);
}

static void interactive_job_is_typed_at(void) {
    okami_process *process = start("read name; echo \"hello $name\"; cat", INTERACTIVE);
    OK(okami_process_write(process, "A", "{\"submit\": false}", NULL, NULL));
    OK(okami_process_write(process, "da", NULL, NULL, NULL));
    GIVES(okami_process_wait(process, PATIENCE, "^hello", "{\"ends_on_input\": false}", NULL, &result),
          "/line", "hello Ada");
    OK(okami_process_write(process, NULL, "{\"eof\": true}", NULL, NULL));
    RESULT(okami_process_wait(process, PATIENCE, NULL, "{\"ends_on_input\": false}", NULL, &result),
           okami_result_exit_code(result) == 0);
    stop(process);
}

static void words_stay_words(void) {
    const char *words[] = {"printf", "%s|", "a b", "$HOME"};
    okami_bytes *line;
    OK(okami_shell_line(words, 4, &line));
    okami_process *process = start(okami_bytes_data(line), NULL);
    GIVES(okami_process_wait(process, PATIENCE, NULL, NULL, NULL, &result), "/output", "a b|$HOME|");
    okami_bytes_free(line);
    okami_process_free(process);
}

static void events_come_in_order(void) {
    okami_process *process = start("echo ready", "{\"watch\": \"ready\", \"notify\": true}");
    okami_result *first;
    // To wait for a notifying job that still runs, the host needs pidfd_open, which valgrind may lack.
    OK(okami_process_wait(process, PATIENCE, NULL, NULL, NULL, NULL));
    OK(okami_workspace_events(agent, NULL, PATIENCE, "{\"limit\": 1}", NULL, &first));
    SAME(okami_result_string(first, "/events/0/line"), "ready");
    GIVES(okami_workspace_events(agent, okami_result_string(first, "/cursor"), PATIENCE, NULL, NULL, &result),
          "/events/0/kind", "exit");
    okami_result_free(first);
    stop(process);
}

static void following_ends_with_the_job(void) {
    okami_process *process = start("echo one", NULL);
    okami_follow *follow;
    OK(okami_process_wait(process, PATIENCE, NULL, NULL, NULL, NULL));
    OK(okami_process_follow(process, 10, &follow));
    okami_process_free(process);
    GIVES(okami_follow_next(follow, NULL, &result), "/text", "one\n");
    RESULT(okami_follow_next(follow, NULL, &result), result == NULL);
    okami_follow_free(follow);
}

static void ephemeral_job_ends_on_request_or_with_its_last_handle(void) {
    okami_process *own, *process = start("sleep 600", EPHEMERAL);
    OK(okami_workspace_end_ephemeral(human));
    GIVES(okami_process_wait(process, PATIENCE, NULL, NULL, NULL, &result), "/killed_by", "host_gone");
    okami_process_free(process);

    okami_workspace *other;
    OK(okami_workspace_open(".", &other));
    OK(okami_process_start(other, "sleep 600", EPHEMERAL, &own));
    OK(okami_process_find(human, okami_process_id(own), &process));
    okami_workspace_free(other);
    GIVES(okami_process_poll(own, NULL, &result), "/state", "running");
    okami_process_free(own);
    GIVES(okami_process_wait(process, PATIENCE, NULL, NULL, NULL, &result), "/killed_by", "host_gone");
    okami_process_free(process);
}

void test_processes(void) {
    RUN(job_gives_its_output_and_code);
    RUN(unknown_exit_code_is_not_zero);
    RUN(interactive_job_is_typed_at);
    RUN(words_stay_words);
    RUN(events_come_in_order);
    RUN(following_ends_with_the_job);
    RUN(ephemeral_job_ends_on_request_or_with_its_last_handle);
}
