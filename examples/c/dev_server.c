// Starts a web server, hears from a watch that it is up, fetches a page and stops it.

#define _POSIX_C_SOURCE 200809L

#include <arpa/inet.h>
#include <okami.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void die(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(1);
}

static void check(okami_error *error) {
    if (error) die(okami_error_message(error));
}

static void print_status_line(int port) {
    static const char request[] = "HEAD / HTTP/1.0\r\n\r\n";
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    char line[128];

    int connection = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(connection, (struct sockaddr *)&address, sizeof address) != 0) die("cannot connect");
    if (write(connection, request, strlen(request)) < 0) die("cannot send the request");
    FILE *answer = fdopen(connection, "r");
    if (!answer || !fgets(line, sizeof line, answer)) die("there was no answer");
    printf("%.*s\n", (int)strcspn(line, "\r\n"), line);
    fclose(answer);
}

int main(void) {
    okami_workspace *workspace, *agent;
    okami_process *server;
    okami_result *before, *events, *killed;
    check(okami_workspace_open(".", &workspace));
    check(okami_workspace_agent(workspace, "builder", &agent));

    // The cursor is taken before the start, so that no event can slip by.
    check(okami_workspace_events(agent, "now", 0, NULL, NULL, &before));
    check(okami_process_start(agent, "python3 -u -m http.server 0 --bind 127.0.0.1",
                              "{\"watch\": [\"port [0-9]+\"], \"notify\": true, \"ephemeral\": true}",
                              &server));
    check(okami_workspace_events(agent, okami_result_string(before, "/cursor"), 60, NULL, NULL, &events));

    const char *line = okami_result_string(events, "/events/0/line");
    if (!line) die("the server did not come up; see okami ps");
    print_status_line(atoi(strstr(line, "port ") + strlen("port ")));

    check(okami_process_kill(server, 5, NULL, &killed));
    puts(okami_result_string(killed, "/state"));

    okami_result_free(killed);
    okami_result_free(events);
    okami_result_free(before);
    okami_process_free(server);
    okami_workspace_free(agent);
    okami_workspace_free(workspace);
    return 0;
}
