// What the host is promised about its threads and signals.

#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "support.h"

static okami_cancel *cancel;

static void *run_for_ever(void *unused) {
    (void)unused;
    return okami_call(agent, "run_shell", "{\"cmd\": \"sleep 600\", \"timeout\": 600}", cancel, NULL);
}

static void wait_is_interrupted_from_another_thread(void) {
    pthread_t waiter;
    void *error;
    cancel = okami_cancel_new();
    CHECK(pthread_create(&waiter, NULL, run_for_ever, NULL) == 0);

    // Once the job is listed, the call is under way and can only wait.
    okami_process *process = NULL;
    while (!process) {
        okami_result *listing;
        OK(okami_call(agent, "process_list", NULL, NULL, &listing));
        const char *id = okami_result_string(listing, "/processes/0/id");
        if (id) OK(okami_process_find(agent, id, &process));
        okami_result_free(listing);
    }
    okami_cancel_fire(cancel);
    CHECK(pthread_join(waiter, &error) == 0);
    FAILS("interrupted", error);

    FAILS("interrupted", okami_process_kill(process, 0, cancel, NULL));
    GIVES(okami_process_poll(process, NULL, &result), "/state", "running");
    stop(process);
    okami_cancel_free(cancel);
}

static void *wait_for_exit(void *process) {
    return okami_process_wait(process, INFINITY, NULL, NULL, cancel, NULL);
}

static void *wait_for_event(void *workspace) {
    return okami_workspace_events(workspace, "now", INFINITY, NULL, cancel, NULL);
}

static void *read_to_the_end(void *viewer) {
    for (;;) {
        okami_bytes *bytes;
        okami_error *error = okami_viewer_read(viewer, INFINITY, cancel, &bytes);
        if (!bytes) return error;
        okami_bytes_free(bytes);
    }
}

static void one_token_ends_many_waits_that_block_nobody(void) {
    okami_process *process = start("sleep 600", INTERACTIVE);
    okami_viewer *viewer;
    pthread_t waiters[4];
    cancel = okami_cancel_new();
    OK(okami_process_attach(process, 80, 24, "{\"read_only\": true}", &viewer));
    CHECK(pthread_create(&waiters[0], NULL, wait_for_exit, process) == 0);
    CHECK(pthread_create(&waiters[1], NULL, wait_for_exit, process) == 0);
    CHECK(pthread_create(&waiters[2], NULL, wait_for_event, agent) == 0);
    CHECK(pthread_create(&waiters[3], NULL, read_to_the_end, viewer) == 0);

    GIVES(okami_call(agent, "run_shell", "{\"cmd\": \"echo free\"}", cancel, &result), "/output", "free");
    okami_cancel_fire(cancel);
    for (size_t i = 0; i < 4; i++) {
        void *error;
        CHECK(pthread_join(waiters[i], &error) == 0);
        FAILS("interrupted", error);
    }
    okami_viewer_free(viewer);
    stop(process);
    okami_cancel_free(cancel);
}

static void write_to_a_dead_keeper_is_an_error(void) {
    okami_process *process, *ephemeral = start("echo up; sleep 600", INTERACTIVE);
    okami_viewer *viewer;
    okami_result *polled;
    OK(okami_process_find(human, okami_process_id(ephemeral), &process));
    OK(okami_process_attach(process, 80, 24, NULL, &viewer));
    await_drawn(viewer, "up");
    OK(okami_process_poll(process, NULL, &polled));
    pid_t keeper = (pid_t)number(polled, "/keeper_pid");
    CHECK(keeper > 1 && kill(keeper, SIGKILL) == 0);

    okami_error *error;
    while (!(error = okami_viewer_send_keys(viewer, "x", 1))) {}
    FAILS("not_running", error);
    RESULT(okami_process_wait(process, PATIENCE, NULL, NULL, NULL, &result), okami_result_exit_code(result) == -1);
    GIVES(okami_process_poll(process, NULL, &result), "/state", "lost");
    FAILS("not_running", okami_process_write(process, "x", NULL, NULL, NULL));
    okami_result_free(polled);
    okami_viewer_free(viewer);
    // Failing that, the hang-up of its terminal has ended it.
    if (host_can_signal()) OK(okami_process_kill(process, 0, NULL, NULL));
    okami_process_free(ephemeral);
    okami_process_free(process);
}

static void signal_state_is_left_as_it_was(void) {
    const int watched[] = {SIGPIPE, SIGCHLD, SIGSEGV, SIGBUS, SIGTERM};
    sigset_t set;
    OK(okami_call(agent, "run_shell", "{\"cmd\": \"true\"}", NULL, NULL));
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &set) == 0 && !sigismember(&set, SIGPIPE));
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++) {
        struct sigaction action;
        CHECK(sigaction(watched[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    }

    int taken;
    CHECK(sigemptyset(&set) == 0 && sigaddset(&set, SIGPIPE) == 0);
    CHECK(pthread_sigmask(SIG_BLOCK, &set, NULL) == 0 && raise(SIGPIPE) == 0);
    OK(okami_workspace_info(agent, NULL));
    sigset_t pending;
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE));
    CHECK(sigwait(&set, &taken) == 0 && pthread_sigmask(SIG_UNBLOCK, &set, NULL) == 0);
}

static void count_lost(const char *level, const char *message, void *count) {
    if (strcmp(level, "warn") == 0 && strstr(message, "counts as lost")) ++*(int *)count;
}

static void failure_that_no_call_returns_reaches_the_callback(void) {
    okami_process *process = start("true", NULL);
    char path[64];
    int heard = 0;
    snprintf(path, sizeof path, ".okami/processes/%s/status.json", okami_process_id(process));
    OK(okami_process_wait(process, PATIENCE, NULL, NULL, NULL, NULL));
    okami_set_log(count_lost, &heard);
    // The status is read from the disk once the keeper has gone.
    for (time_t began = time(NULL); !heard;) {
        FILE *status = fopen(path, "w");
        CHECK(status && fclose(status) == 0 && difftime(time(NULL), began) < PATIENCE);
        okami_error_free(okami_process_poll(process, NULL, NULL));
    }

    okami_set_log(NULL, NULL);
    heard = 0;
    GIVES(okami_process_poll(process, NULL, &result), "/state", "lost");
    CHECK(heard == 0);
    okami_process_free(process);
}

void test_host(void) {
    RUN(wait_is_interrupted_from_another_thread);
    RUN(one_token_ends_many_waits_that_block_nobody);
    RUN(write_to_a_dead_keeper_is_an_error);
    RUN(signal_state_is_left_as_it_was);
    RUN(failure_that_no_call_returns_reaches_the_callback);
}
