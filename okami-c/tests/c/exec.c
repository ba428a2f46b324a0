// Exact output and files.

#include <errno.h>

#include "support.h"

static bool has_bytes(const okami_result *result, const char *path, const char *wanted, size_t len) {
    const okami_bytes *bytes = okami_result_bytes(result, path);
    return bytes && okami_bytes_len(bytes) == len && !memcmp(okami_bytes_data(bytes), wanted, len);
}

static void exec_gives_both_streams_byte_for_byte(void) {
    const char *argv[] = {"printf", "%s|", "$HOME", "a b", NULL}, *none[] = {NULL};
    RESULT(okami_exec(agent, "cat; printf 'e\\r' >&2; exit 3", "a\0\xff", 3, NULL, NULL, &result),
           has_bytes(result, "/stdout", "a\0\xff", 3) && has_bytes(result, "/stderr", "e\r", 2) &&
               okami_result_exit_code(result) == 3 && !okami_result_bytes(result, "/id"));
    RESULT(okami_exec_args(agent, argv, NULL, 0, NULL, NULL, &result),
           has_bytes(result, "/stdout", "$HOME|a b|", 10));
    RESULT(okami_exec(agent, "sleep 600", NULL, 0, "{\"timeout\": 0.01}", NULL, &result),
           is_true(result, "/timed_out"));
    FAILS("invalid_argument", okami_exec_args(agent, none, NULL, 0, NULL, NULL, NULL));
    FAILS("invalid_argument", okami_exec_args(agent, NULL, NULL, 0, NULL, NULL, NULL));
}

static void stream_gives_output_and_then_the_end(void) {
    const char *argv[] = {"cat", NULL};
    okami_stream *stream;
    OK(okami_exec_stream_args(agent, argv, "in\n", 3, NULL, &stream));
    RESULT(okami_stream_next(stream, NULL, &result), has_bytes(result, "/data", "in\n", 3));
    RESULT(okami_stream_next(stream, NULL, &result), okami_result_exit_code(result) == 0);
    RESULT(okami_stream_next(stream, NULL, &result), result == NULL);
    okami_stream_free(stream);
}

static void freeing_a_stream_kills_its_command(void) {
    okami_stream *stream;
    okami_process *process;
    OK(okami_exec_stream(agent, "echo up >&2; sleep 600", NULL, 0, "{\"name\": \"job\"}", &stream));
    GIVES(okami_stream_next(stream, NULL, &result), "/stream", "stderr");
    okami_stream_free(stream);
    OK(okami_process_find(agent, "job", &process));
    GIVES(okami_process_wait(process, PATIENCE, NULL, NULL, NULL, &result), "/killed_by", "request");
    okami_process_free(process);
}

static void file_is_written_and_read(void) {
    okami_bytes *none;
    OK(okami_write_file(agent, "new/file", "text\r\n", 6, NULL));
    BYTES(okami_read_file(agent, "new/file", NULL, &bytes), "text\r\n");
    okami_error *error = okami_read_file(agent, "new", NULL, &none);
    CHECK(okami_error_errno(error) == EISDIR && okami_error_errno(NULL) == 0);
    okami_error_free(error);
    FAILS("policy_denied", okami_read_file(agent, ".env", NULL, &none));
}

static void session_takes_a_list_of_arguments(void) {
    const char *argv[] = {"sh", "-c", "exit $0", "7", NULL};
    okami_session *session;
    OK(okami_session_spawn_args(argv, NULL, &session));
    RESULT(okami_session_wait(session, PATIENCE, NULL, &result), okami_result_exit_code(result) == 7);
    okami_session_free(session);
}

void test_exec(void) {
    RUN(exec_gives_both_streams_byte_for_byte);
    RUN(stream_gives_output_and_then_the_end);
    RUN(freeing_a_stream_kills_its_command);
    RUN(file_is_written_and_read);
    RUN(session_takes_a_list_of_arguments);
}
