// Runs a job that outlives this program.
//
//     supervise NAME CMD    starts it and waits
//     supervise NAME        waits for the one that an earlier run started
//
// It prints the job's output and exits with its code.

#include <math.h>
#include <okami.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(okami_error *error) {
    if (!error) return;
    fprintf(stderr, "%s: %s\n", okami_error_code(error), okami_error_message(error));
    okami_error_free(error);
    exit(125);
}

int main(int argc, char **argv) {
    // The name goes into JSON as it is.
    if (argc < 2 || argc > 3 || strlen(argv[1]) > 64 || strpbrk(argv[1], "\"\\")) {
        fputs("usage: supervise NAME [CMD]\n", stderr);
        return 2;
    }
    okami_workspace *workspace;
    okami_process *job;
    okami_result *waited;
    check(okami_workspace_open(".", &workspace));

    if (argc == 3) {
        char options[128];
        snprintf(options, sizeof options, "{\"name\": \"%s\"}", argv[1]);
        check(okami_process_start(workspace, argv[2], options, &job));
        fprintf(stderr, "started %s\n", okami_process_id(job));
    } else {
        check(okami_process_find(workspace, argv[1], &job));
    }

    check(okami_process_wait(job, INFINITY, NULL, NULL, NULL, &waited));
    puts(okami_result_output(waited));
    int code = okami_result_exit_code(waited);

    okami_result_free(waited);
    okami_process_free(job);
    okami_workspace_free(workspace);
    return code < 0 ? 125 : code;
}
