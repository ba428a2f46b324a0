/* A static program has no symbols to look up. The crate getrandom looks for its function so, and
 * would else keep a descriptor of /dev/urandom, and fail where it cannot open one. */
#include <stddef.h>
#include <string.h>
#include <sys/random.h>

void *__wrap_dlsym(void *library, const char *name) {
    (void)library;
    return strcmp(name, "getrandom") ? NULL : (void *)getrandom;
}
