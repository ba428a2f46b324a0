// The graph and schedules.

#include "support.h"

static void graph_decides_who_reaches_a_terminal(void) {
    okami_terminal *terminal;
    okami_bytes *drawing;
    FILE *plan = fopen("plan.md", "w");
    CHECK(plan && fclose(plan) == 0);

    FAILS("not_owner", okami_graph_add(agent, "agent", "builder", NULL));
    FAILS("invalid_argument", okami_graph_add(human, "file", "notes", NULL));
    FAILS("invalid_argument", okami_graph_add(human, "planet", "mars", NULL));
    OK(okami_graph_add(human, "agent", "builder", NULL));
    OK(okami_graph_add(human, "terminal", "db", NULL));
    OK(okami_graph_add(human, "spec", "plan", "plan.md"));
    OK(okami_graph_add(human, "file", "notes", "plan.md"));
    OK(okami_graph_remove(human, "notes"));
    OK(okami_graph_connect(human, "db", "plan", "{\"env\": \"THE_PLAN\"}"));
    OK(okami_graph_connect(human, "builder", "db", "{\"guardrail\": \"terminal_read_only\"}"));
    RESULT(okami_graph_read(agent, &result), okami_result_count(result, "/nodes") == 3);
    RESULT(okami_graph_permissions(human, "builder", &result), is_true(result, "/terminals/0/read_only"));
    OK(okami_graph_add(human, "agent", "helper", NULL));
    GIVES(okami_graph_check_connection(human, "helper", "builder", NULL, &result), "/gains/0/terminals/0", "db");
    OK(okami_graph_draw(human, "text", &drawing));
    CHECK(strstr(okami_bytes_data(drawing), "$THE_PLAN"));
    okami_bytes_free(drawing);

    FAILS("read_only", okami_terminal_open(agent, "db", SHELL, NULL, &terminal));
    OK(okami_graph_disconnect(human, "builder", "db"));
    FAILS("unreachable", okami_terminal_open(agent, "db", SHELL, NULL, &terminal));
}

static void schedule_runs_its_command(void) {
    okami_terminal *terminal;
    OK(okami_terminal_open(human, "main", SHELL, NULL, &terminal));
    FAILS("invalid_argument", okami_schedule_add(human, "tick", "main", NULL, "true", NULL));
    RESULT(okami_schedule_add(human, "tick", "main", "{\"every\": 86400}", "echo tick", &result),
           is_true(result, "/paused"));
    GIVES(okami_schedule_add(human, "night", "main", "{\"cron\": \"@daily\", \"tz\": \"UTC\"}", "true", &result),
          "/tz", "UTC");
    RESULT(okami_schedule_resume(human, "tick", &result), !is_true(result, "/paused"));
    RESULT(okami_schedule_pause(human, "tick", &result), is_true(result, "/paused"));

    okami_process *shell;
    OK(okami_process_find(human, "main", &shell));
    RESULT(okami_schedule_run(human, "tick", NULL, &result), is_true(result, "/manual"));
    GIVES(okami_process_wait(shell, PATIENCE, "^tick$", "{\"since\": 0, \"ends_on_input\": false}", NULL, &result),
          "/reason", "matched");
    RESULT(okami_schedule_history(human, "tick", &result), okami_result_count(result, "") == 1);
    GIVES(okami_workspace_history(human, "{\"owner\": \"schedule:tick\"}", &result), "/entries/0/where", "main");
    GIVES(okami_schedule_add_prompt(human, "ask", "builder", "{\"every\": 60}", "Go on", &result), "/agent",
          "builder");
    OK(okami_schedule_remove(human, "ask"));
    OK(okami_schedule_remove(human, "night"));
    RESULT(okami_schedule_list(human, &result), okami_result_count(result, "") == 1);
    OK(okami_terminal_close(terminal, NULL, NULL));
    okami_process_free(shell);
    okami_terminal_free(terminal);
}

void test_graph(void) {
    RUN(graph_decides_who_reaches_a_terminal);
    RUN(schedule_runs_its_command);
}
