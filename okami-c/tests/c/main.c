// Run by scripts/test-c, in an empty folder.

#include <signal.h>

#include "support.h"

int main(void) {
    // Whatever started the tests may have ignored it.
    signal(SIGPIPE, SIG_DFL);
    test_arguments();
    test_workspaces();
    test_processes();
    test_exec();
    test_terminals();
    test_graph();
    test_host();
    test_screens();
    test_operations();
    return 0;
}
