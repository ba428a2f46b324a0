// Screens and sessions.

#include "support.h"

static void feed(const okami_screen *screen, const char *text) {
    OK(okami_screen_feed(screen, text, strlen(text)));
}

static void screen_gives_text_and_cells(void) {
    okami_screen *screen, *copy;
    okami_bytes *dump;
    OK(okami_screen_new(10, 2, 100, &screen));
    feed(screen, "one\r\ntwo\r\n\033[1;31;48;2;1;2;3m\xc3");
    feed(screen, "\xa9\033[m\033]2;title\007\033[5 q\033[?1000h\033[6n");
    BYTES(okami_screen_text(screen, &bytes), "two\n\xc3\xa9");
    BYTES(okami_screen_tail(screen, 3, &bytes), "one\ntwo\n\xc3\xa9");
    BYTES(okami_screen_take_replies(screen, &bytes), "\033[2;2R");
    GIVES(okami_screen_buffer(screen, 0, 1, &result), "/text", "one");
    GIVES(okami_screen_info(screen, &result), "/title", "title");
    GIVES(okami_screen_info(screen, &result), "/cursor/style", "blinking_bar");
    GIVES(okami_screen_info(screen, &result), "/modes/mouse_tracking", "click");
    GIVES(okami_screen_line_cells(screen, 0, &result), "/0/text", "o");
    RESULT(okami_screen_row_cells(screen, 1, &result),
           is_true(result, "/0/bold") && number(result, "/0/foreground") == 1 &&
               number(result, "/0/background/2") == 3 && !okami_result_bool(result, "/1/bold", NULL));
    FAILS("not_found", okami_screen_row_cells(screen, 2, NULL));

    OK(okami_screen_dump(screen, &dump));
    OK(okami_screen_new(10, 2, 0, &copy));
    OK(okami_screen_feed(copy, okami_bytes_data(dump), okami_bytes_len(dump)));
    OK(okami_screen_resize(copy, 20, 2));
    BYTES(okami_screen_text(copy, &bytes), "two\n\xc3\xa9");
    okami_bytes_free(dump);
    okami_screen_free(copy);
    okami_screen_free(screen);
}

static void frame_is_held_back_and_changed_rows_are_told(void) {
    okami_screen *screen;
    OK(okami_screen_new(10, 2, 0, &screen));
    RESULT(okami_screen_take_changed_rows(screen, &result), !strcmp(okami_result_json(result), "[0,1]"));
    feed(screen, "\033[?2026h\nhalf");
    RESULT(okami_screen_info(screen, &result), number(result, "/frame") == 0);
    BYTES(okami_screen_text(screen, &bytes), "\n");
    OK(okami_screen_end_frame(screen));
    RESULT(okami_screen_take_changed_rows(screen, &result), !strcmp(okami_result_json(result), "[1]"));
    feed(screen, "\033]8;;file:///a\007a");
    GIVES(okami_screen_row_links(screen, 1, &result), "/0/url", "file:///a");
    RESULT(okami_screen_line_links(screen, 1, &result), number(result, "/0/start") == 4);
    FAILS("not_found", okami_screen_row_links(screen, 2, NULL));
    okami_screen_free(screen);
}

static void highlight_is_clicked_and_drawn(void) {
    const char *to_exit = "{\"until\": \"exit\"}";
    okami_screen *screen;
    okami_bytes *image;
    okami_process *job = start("printf '\\e[?1049;1000;1006h\\e[7mpick\\e[m\\n'; sleep 600", INTERACTIVE);
    GIVES(okami_process_wait(job, PATIENCE, "pick", to_exit, NULL, &result), "/highlights/0/text", "pick");
    OK(okami_process_write(job, NULL, "{\"click\": {\"row\": 0, \"col\": 1}}", NULL, NULL));
    GIVES(okami_process_wait(job, PATIENCE, "m$", to_exit, NULL, &result), "/line", "^[[<0;2;1M^[[<0;2;1m");
    OK(okami_process_screen(job, &screen));
    OK(okami_screen_screenshot(screen, NULL, &image));
    CHECK(!memcmp(okami_bytes_data(image), "\x89PNG", 4));
    FAILS("invalid_argument", okami_screen_screenshot(screen, "gif", NULL));
    okami_bytes_free(image);
    okami_screen_free(screen);
    stop(job);
}

static void terminal_is_resized_and_gives_its_screen(void) {
    okami_terminal *terminal;
    okami_screen *screen;
    OK(okami_terminal_open(agent, "main", SHELL, NULL, &terminal));
    OK(okami_terminal_write(terminal, NULL, "{\"cols\": 70, \"rows\": 9}", NULL, NULL));
    OK(okami_terminal_screen(terminal, &screen));
    RESULT(okami_screen_info(screen, &result), number(result, "/cols") == 70);
    OK(okami_terminal_close(terminal, NULL, NULL));
    okami_screen_free(screen);
    okami_terminal_free(terminal);
}

static void session_is_typed_at_and_drawn(void) {
    okami_session *session;
    okami_viewer *viewer;
    okami_screen *screen;
    okami_cancel *cancel = okami_cancel_new();
    OK(okami_session_spawn("read word; echo \"$A $word $(stty size)\"; cat", "{\"env\": {\"A\": \"got\"}}", &session));
    OK(okami_session_resize(session, 50, 10));
    OK(okami_session_write(session, "it", NULL));
    BYTES(okami_session_wait_for(session, PATIENCE, "^got", cancel, &bytes), "got it 10 50");
    BYTES(okami_session_wait_for(session, 0.05, "never", cancel, &bytes), NULL);
    BYTES(okami_session_tail(session, 1, &bytes), "got it 10 50");
    RESULT(okami_session_take_changed_rows(session, &result), number(result, "/9") == 9);
    OK(okami_session_screen(session, &screen));
    RESULT(okami_screen_info(screen, &result), number(result, "/cols") == 50 && number(result, "/cursor/row") == 2);
    OK(okami_session_attach(session, 80, 24, NULL, &viewer));
    await_drawn(viewer, "got it");

    okami_cancel_fire(cancel);
    FAILS("interrupted", okami_session_wait(session, INFINITY, cancel, NULL));
    OK(okami_session_write(session, NULL, "{\"eof\": true}"));
    RESULT(okami_session_wait(session, PATIENCE, NULL, &result), okami_result_exit_code(result) == 0);
    okami_session_free(session);
    okami_viewer_free(viewer);
    okami_screen_free(screen);
    okami_cancel_free(cancel);
}

static void session_on_pipes_has_no_screen(void) {
    okami_session *session;
    okami_screen *screen;
    OK(okami_session_spawn("exit 3", "{\"pipes\": true}", &session));
    OK(okami_session_screen(session, &screen));
    CHECK(screen == NULL);
    RESULT(okami_session_wait(session, PATIENCE, NULL, &result), okami_result_exit_code(result) == 3);
    okami_session_free(session);
}

static void session_is_signalled_and_killed(void) {
    okami_session *session;
    OK(okami_session_spawn("sleep 600", NULL, &session));
    OK(okami_session_signal(session, "KILL"));
    RESULT(okami_session_wait(session, PATIENCE, NULL, &result), okami_result_exit_code(result) == 137);
    okami_session_free(session);

    OK(okami_session_spawn("sleep 600", NULL, &session));
    GIVES(okami_session_kill(session, 0, NULL, &result), "/state", "exited");
    okami_session_free(session);
}

void test_screens(void) {
    RUN(screen_gives_text_and_cells);
    RUN(frame_is_held_back_and_changed_rows_are_told);
    RUN(highlight_is_clicked_and_drawn);
    RUN(terminal_is_resized_and_gives_its_screen);
    RUN(session_is_typed_at_and_drawn);
    RUN(session_on_pipes_has_no_screen);
    if (host_can_signal()) RUN(session_is_signalled_and_killed);
}
