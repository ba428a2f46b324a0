/* The user database, for the static program. The linker sends every lookup here, also those of
 * Rust's standard library.
 *
 * glibc's own lookups load the machine's NSS modules, which crash a program that has another libc
 * in it. These read /etc/passwd, and then ask the machine's `getent`, which knows LDAP and SSSD. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct lookup {
    const char *name; /* NULL to go by the uid. */
    uid_t uid;
    struct passwd *entry;
    char *buffer;
    size_t size;
};

/* Reads entries up to the wanted one, and closes the file. Gives 0, ENOENT or ERANGE. */
static int search(FILE *file, const struct lookup *wanted) {
    struct passwd *entry;
    int error;
    if (!file) return ENOENT;
    while (!(error = fgetpwent_r(file, wanted->entry, wanted->buffer, wanted->size, &entry))) {
        /* A line that begins with a sign is a pointer to NIS, and not a user. */
        if (entry->pw_name[0] == '+' || entry->pw_name[0] == '-') continue;
        if (wanted->name ? !strcmp(entry->pw_name, wanted->name) : entry->pw_uid == wanted->uid) break;
    }
    fclose(file);
    /* A line that is too long for the buffer cannot be put back in a pipe. */
    return error == ERANGE || error == ESPIPE ? ERANGE : error ? ENOENT : 0;
}

/* Neither PATH nor the environment is used, since an agent may have chosen them. */
static int ask(char *getent, const struct lookup *wanted) {
    char uid[16], *environment[] = {NULL};
    char *arguments[] = {getent, "--", "passwd", wanted->name ? (char *)wanted->name : uid, NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;
    int ends[2], failed, error;

    snprintf(uid, sizeof uid, "%u", wanted->uid);
    if (pipe2(ends, O_CLOEXEC)) return ENOENT;
    posix_spawn_file_actions_init(&actions);
    failed = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
             posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) ||
             posix_spawn(&child, getent, &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    FILE *answer = fdopen(ends[0], "r");
    if (!answer) close(ends[0]);
    error = search(answer, wanted);
    while (!failed && waitpid(child, NULL, 0) < 0 && errno == EINTR) {}
    return error;
}

static int look_up(struct lookup wanted, struct passwd **result) {
    static char *const getents[] = {"/usr/bin/getent", "/run/current-system/sw/bin/getent", NULL};
    int error = search(fopen("/etc/passwd", "re"), &wanted);
    for (char *const *getent = getents; error == ENOENT && *getent; getent++) {
        if (!access(*getent, X_OK)) error = ask(*getent, &wanted);
    }
    *result = error ? NULL : wanted.entry;
    return error == ENOENT ? 0 : error;
}

int __wrap_getpwuid_r(uid_t uid, struct passwd *entry, char *buffer, size_t size, struct passwd **result) {
    return look_up((struct lookup){NULL, uid, entry, buffer, size}, result);
}

int __wrap_getpwnam_r(const char *name, struct passwd *entry, char *buffer, size_t size,
                      struct passwd **result) {
    return look_up((struct lookup){name, 0, entry, buffer, size}, result);
}
