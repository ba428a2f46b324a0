#include "support.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

okami_workspace *human, *agent;

void check(const char *file, int line, bool holds, const char *claim) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, claim);
    exit(1);
}

void check_error(const char *file, int line, okami_error *error, const char *code) {
    bool as_expected = strcmp(okami_error_code(error), code) == 0;
    check(file, line, as_expected, error ? okami_error_json(error) : "there was no error");
    check(file, line, !error || *okami_error_message(error), "the error has no message");
    okami_error_free(error);
}

void check_text(const char *file, int line, const char *actual, const char *expected) {
    if (actual && expected ? strcmp(actual, expected) == 0 : actual == expected) return;
    fprintf(stderr, "%s:%d: \"%s\" is not \"%s\"\n", file, line, actual ? actual : "(NULL)",
            expected ? expected : "(NULL)");
    exit(1);
}

void run(const char *name, void (*test)(void)) {
    fprintf(stderr, "test %s\n", name);
    CHECK(mkdir(name, 0700) == 0 && chdir(name) == 0);
    OK(okami_workspace_open(".", &human));
    OK(okami_workspace_agent(human, "builder", &agent));
    test();
    okami_workspace_free(human);
    okami_workspace_free(agent);
    CHECK(chdir("..") == 0);
}

int64_t number(const okami_result *result, const char *path) {
    int64_t value = 0;
    CHECK(okami_result_int(result, path, &value));
    return value;
}

bool is_true(const okami_result *result, const char *path) {
    bool value = false;
    CHECK(okami_result_bool(result, path, &value));
    return value;
}

okami_process *start(const char *cmd, const char *options) {
    okami_process *process;
    OK(okami_process_start(agent, cmd, options, &process));
    return process;
}

bool host_can_signal(void) {
    int pidfd = (int)syscall(SYS_pidfd_open, getpid(), 0);
    return pidfd >= 0 && close(pidfd) == 0;
}

void stop(okami_process *process) {
    OK(okami_process_kill(process, 0, NULL, NULL));
    okami_process_free(process);
}

void await_drawn(const okami_viewer *viewer, const char *text) {
    okami_screen *screen;
    OK(okami_screen_new(80, 24, 0, &screen));
    for (bool shown = false; !shown;) {
        okami_bytes *output, *drawn;
        OK(okami_viewer_read(viewer, PATIENCE, NULL, &output));
        CHECK(okami_bytes_len(output) > 0);
        OK(okami_screen_feed(screen, okami_bytes_data(output), okami_bytes_len(output)));
        OK(okami_screen_text(screen, &drawn));
        shown = strstr(okami_bytes_data(drawn), text) != NULL;
        okami_bytes_free(drawn);
        okami_bytes_free(output);
    }
    okami_screen_free(screen);
}
