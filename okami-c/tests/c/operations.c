// Operations by name.

#include "support.h"

static okami_handle *make(const okami_handle *on, const char *name, const char *arguments) {
    okami_handle *handle;
    OK(okami_operation(on, name, arguments, NULL, 0, NULL, NULL, NULL, &handle));
    CHECK(handle != NULL);
    return handle;
}

static okami_error *ask(const okami_handle *on, const char *name, const char *arguments,
                        okami_result **out) {
    return okami_operation(on, name, arguments, NULL, 0, NULL, out, NULL, NULL);
}

static void operations_give_handles_results_and_bytes(void) {
    okami_handle *workspace = make(NULL, "open", NULL);
    okami_handle *job = make(workspace, "start", "{\"cmd\": \"echo hi; exit 3\"}");
    RESULT(ask(job, "wait", "{\"timeout\": 120}", &result), okami_result_exit_code(result) == 3);

    const char *file = "{\"path\": \"file\"}";
    OK(okami_operation(workspace, "write_file", file, "a\r\n", 3, NULL, NULL, NULL, NULL));
    BYTES(okami_operation(workspace, "read_file", file, NULL, 0, NULL, NULL, &bytes, NULL), "a\r\n");
    RESULT(ask(workspace, "exec", "{\"command\": [\"cat\", \"file\"]}", &result),
           okami_bytes_len(okami_result_bytes(result, "/stdout")) == 3);
    okami_handle_free(job);
    okami_handle_free(workspace);
}

static void what_an_operation_does_not_give_is_null(void) {
    okami_handle *screen = make(NULL, "screen", NULL), *handle = screen;
    okami_result *result = (okami_result *)screen;
    okami_bytes *bytes = (okami_bytes *)screen;
    OK(okami_operation(screen, "feed", NULL, "x", 1, NULL, &result, &bytes, &handle));
    CHECK(!result && !bytes && !handle);
    // Valgrind finds the leak if this screen is kept.
    OK(ask(NULL, "screen", NULL, NULL));
    okami_handle_free(screen);
    okami_handle_free(NULL);
}

static void bad_operations_are_refused(void) {
    okami_cancel *cancel = okami_cancel_new();
    FAILS("not_found", ask(NULL, "wait", NULL, NULL));
    FAILS("invalid_argument", ask(NULL, NULL, NULL, NULL));
    FAILS("invalid_argument", ask(NULL, "screen", "[]", NULL));
    FAILS("invalid_argument", ask(NULL, "screen", "{\"depth\": 3}", NULL));
    FAILS("invalid_argument", okami_operation(NULL, "screen", NULL, "x", 1, NULL, NULL, NULL, NULL));
    okami_cancel_fire(cancel);
    FAILS("interrupted", okami_operation(NULL, "open", NULL, NULL, 0, cancel, NULL, NULL, NULL));
    okami_cancel_free(cancel);
}

void test_operations(void) {
    RUN(operations_give_handles_results_and_bytes);
    RUN(what_an_operation_does_not_give_is_null);
    RUN(bad_operations_are_refused);
}
