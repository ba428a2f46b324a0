// What the tests share. Each test runs in a folder of its own, which is its workspace.

#include <math.h>
#include <okami.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// How long to wait for what must happen.
#define PATIENCE 120.0
#define EPHEMERAL "{\"ephemeral\": true}"
#define INTERACTIVE "{\"ephemeral\": true, \"interactive\": true}"
#define SHELL "{\"ephemeral\": true, \"shell\": \"bash\"}"

#define HERE __FILE__, __LINE__
#define CHECK(claim) check(HERE, (claim), #claim)
#define OK(call) check_error(HERE, (call), "")
#define FAILS(code, call) check_error(HERE, (call), (code))
#define SAME(actual, expected) check_text(HERE, (actual), (expected))

// These make the call, which gives `result` or `bytes`, then check that and free it.
#define GIVES(call, path, expected) \
    do { \
        okami_result *result; \
        OK(call); \
        SAME(okami_result_string(result, (path)), (expected)); \
        okami_result_free(result); \
    } while (0)
#define RESULT(call, claim) \
    do { \
        okami_result *result; \
        OK(call); \
        check(HERE, (claim), okami_result_json(result)); \
        okami_result_free(result); \
    } while (0)
#define BYTES(call, expected) \
    do { \
        okami_bytes *bytes; \
        OK(call); \
        SAME(okami_bytes_data(bytes), (expected)); \
        okami_bytes_free(bytes); \
    } while (0)

#define RUN(test) run(#test, test)

extern okami_workspace *human, *agent;

void check(const char *file, int line, bool holds, const char *claim);
void check_error(const char *file, int line, okami_error *error, const char *code);
void check_text(const char *file, int line, const char *actual, const char *expected);
void run(const char *name, void (*test)(void));

int64_t number(const okami_result *result, const char *path);
bool is_true(const okami_result *result, const char *path);
okami_process *start(const char *cmd, const char *options);
// False under a valgrind that lacks pidfd_open. Only keepers, which run outside it, can signal then.
bool host_can_signal(void);
// Kills it, and frees the handle.
void stop(okami_process *process);
// Reads until the viewer's screen shows `text`.
void await_drawn(const okami_viewer *viewer, const char *text);

void test_arguments(void);
void test_exec(void);
void test_graph(void);
void test_host(void);
void test_operations(void);
void test_processes(void);
void test_screens(void);
void test_terminals(void);
void test_workspaces(void);
