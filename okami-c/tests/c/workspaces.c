// Handles, tools, policy, secrets and cleaning.

#include "support.h"

static void handle_says_who_it_is(void) {
    okami_workspace *other;
    CHECK(strchr(okami_version(), '.'));
    GIVES(okami_workspace_info(agent, &result), "/actor", "builder");
    RESULT(okami_workspace_settings(human, &result), number(result, "/max_log_bytes") > 0);
    FAILS("not_found", okami_workspace_open("missing", &other));
    OK(okami_workspace_discover(NULL, &other));
    GIVES(okami_workspace_info(other, &result), "/actor", "human");
    okami_workspace_free(other);
}

static void remote_workspace_is_installed_and_used(void) {
    okami_workspace *remote;
    okami_result *info;
    char address[4096];
    OK(okami_workspace_info(human, &info));
    snprintf(address, sizeof address, "ssh://far%s", okami_result_string(info, "/root"));
    okami_result_free(info);
    FAILS("invalid_argument", okami_workspace_remote("ssh://-x/work", NULL, &remote));
    FAILS("disconnected", okami_install(address, "/bin/false", NULL));
    OK(okami_install(address, NULL, NULL));
    OK(okami_workspace_remote(address, NULL, &remote));
    GIVES(okami_workspace_info(remote, &result), "/address", address);
    GIVES(okami_call(remote, "run_shell", "{\"cmd\": \"echo ${SSH_CONNECTION:+there}\"}", NULL, &result),
          "/output", "there");
    okami_workspace_free(remote);
}

static void named_keeper_beats_the_installed_one(void) {
    okami_workspace *other;
    okami_process *process;
    OK(okami_workspace_with_keeper(agent, "no-such-keeper", &other));
    okami_error *error = okami_process_start(other, "true", NULL, &process);
    CHECK(strstr(okami_error_message(error), "no-such-keeper"));
    FAILS("io", error);
    okami_workspace_free(other);
}

static void tools_are_described_and_called(void) {
    GIVES(okami_tools("anthropic", &result), "/0/name", "process_start");
    GIVES(okami_tools("openai", &result), "/0/function/name", "process_start");
    RESULT(okami_tools("mcp", &result), okami_result_count(result, "") >= 19);
    GIVES(okami_call(agent, "run_shell", "{\"cmd\": \"echo h\xc3\xa9\", \"cwd\": null}", NULL, &result),
          "/output", "h\xc3\xa9");
    FAILS("not_found", okami_call(agent, "make_tea", NULL, NULL, NULL));
}

static void toolbox_shows_output_once_unless_it_is_retracted(void) {
    okami_toolbox *toolbox;
    okami_process *job = start("echo hi", "{\"name\": \"job\"}");
    const char *wait = "{\"id\": \"job\", \"timeout\": 120}";
    FAILS("invalid_argument", okami_workspace_toolbox(agent, "kitchen", &toolbox));
    OK(okami_workspace_toolbox(agent, "shell", &toolbox));
    RESULT(okami_toolbox_definitions(toolbox, "gemini", &result), okami_result_count(result, "") == 4);
    okami_bytes *guide;
    OK(okami_toolbox_guide(toolbox, &guide));
    CHECK(strstr(okami_bytes_data(guide), "run_shell"));
    okami_bytes_free(guide);

    BYTES(okami_toolbox_call(toolbox, "process_wait", wait, "first", NULL, &bytes), "exit 0\n\nhi");
    OK(okami_toolbox_retract(toolbox, "first"));
    BYTES(okami_toolbox_call(toolbox, "process_wait", wait, NULL, NULL, &bytes), "exit 0\n\nhi");
    BYTES(okami_toolbox_call(toolbox, "process_wait", wait, NULL, NULL, &bytes), "exit 0");
    FAILS("not_found", okami_toolbox_call(toolbox, "terminal_list", NULL, NULL, NULL, &guide));
    okami_toolbox_free(toolbox);
    stop(job);
}

static void pinned_policy_refuses_with_its_rule(void) {
    okami_workspace *pinned;
    okami_process *process;
    okami_error *error = okami_workspace_check(agent, "cat .env", NULL);
    SAME(okami_error_rule(error), "env_file");
    CHECK(strstr(okami_error_json(error), "\"path\""));
    FAILS("policy_denied", error);

    OK(okami_workspace_with_policy(agent, "{\"mode\": \"read-only\", \"protect\": [\"diary\"]}", &pinned));
    GIVES(okami_workspace_policy(pinned, &result), "/mode", "read-only");
    RESULT(okami_workspace_policy(agent, &result), !strstr(okami_result_json(result), "backend"));
    OK(okami_workspace_check(agent, "cat diary", "."));
    FAILS("policy_denied", okami_process_start(pinned, "cat diary", NULL, &process));
    okami_workspace_free(pinned);
}

static void person_decides_on_an_escalation(void) {
    /* One that is refused: valgrind has no Landlock, so there is no confinement to ask about. */
    const char *call = "{\"cmd\": \"cat .env\", \"escalate\": true}";
    okami_error *error = okami_call(agent, "run_shell", call, NULL, NULL);
    GIVES(okami_workspace_approvals(human, &result), "/0/id", okami_error_approval(error));
    FAILS("not_owner", okami_workspace_approve(agent, okami_error_approval(error), NULL));
    GIVES(okami_workspace_approve(human, okami_error_approval(error), &result), "/cmd", "cat .env");
    FAILS("approval_required", error);
    GIVES(okami_call(agent, "run_shell", call, NULL, &result), "/backend", "local");

    error = okami_call(agent, "run_shell", call, NULL, NULL);
    OK(okami_workspace_deny(human, okami_error_approval(error), NULL));
    FAILS("approval_required", error);
    FAILS("policy_denied", okami_call(agent, "run_shell", call, NULL, NULL));
}

static void looser_settings_hold_once_trusted(void) {
    FILE *file = fopen("okami.yaml", "w");
    CHECK(file && fputs("sandbox: {backend: local}", file) >= 0 && !fclose(file));
    GIVES(okami_workspace_trust_settings(human, &result), "/0", "backend: unset \xe2\x86\x92 local");
    GIVES(okami_workspace_policy(agent, &result), "/backend", "local");
}

static void registered_secret_is_hidden(void) {
    OK(okami_workspace_register_secret(human, "made-up-secret-1234"));
    BYTES(okami_workspace_redact(agent, "a made-up-secret-1234", &bytes), "a [redacted]");
    GIVES(okami_call(agent, "run_shell", "{\"cmd\": \"echo made-up-secret-1234\"}", NULL, &result),
          "/output", "[redacted]");
}

static void clean_removes_a_finished_job(void) {
    FAILS("invalid_argument", okami_workspace_clean(human, "everything", NULL, NULL));
    RESULT(okami_workspace_clean(human, "finished", "{\"ttl\": 0, \"dry_run\": true}", &result),
           is_true(result, "/dry_run") && number(result, "/bytes") == 0);

    okami_process *process = start("true", NULL);
    OK(okami_process_wait(process, PATIENCE, NULL, NULL, NULL, NULL));
    // A record stays until its keeper has gone too.
    for (size_t removed = 0; !removed;)
        RESULT(okami_workspace_clean(human, "finished", "{\"ttl\": 0}", &result),
               (removed = okami_result_count(result, "/removed")) <= 1);
    FAILS("not_found", okami_process_poll(process, NULL, NULL));
    okami_process_free(process);
}

void test_workspaces(void) {
    RUN(handle_says_who_it_is);
    RUN(remote_workspace_is_installed_and_used);
    RUN(named_keeper_beats_the_installed_one);
    RUN(tools_are_described_and_called);
    RUN(toolbox_shows_output_once_unless_it_is_retracted);
    RUN(pinned_policy_refuses_with_its_rule);
    RUN(person_decides_on_an_escalation);
    RUN(looser_settings_hold_once_trusted);
    RUN(registered_secret_is_hidden);
    RUN(clean_removes_a_finished_job);
}
