/* Runs each test in a child, or those whose names hold the argument, and ends with the counts. */
#include "criterion/criterion.h"

#include <anc/status.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_TESTS = 2000, SKIPPED = 77 };

static plain_test tests[MOST_TESTS];
static size_t test_count;

void plain_register(plain_test test)
{
    if (test_count == MOST_TESTS)
        abort();
    tests[test_count++] = test;
}

void plain_fail(const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: the assertion fails, after: %s\n", file, line, anc_last_error());
    exit(EXIT_FAILURE);
}

void plain_skip(void)
{
    exit(SKIPPED);
}

static void run(const plain_test *test)
{
    for (const plain_test *each = tests; each < tests + test_count; each++) {
        if (each != test && (each->name || strcmp(each->suite, test->suite) != 0))
            continue;
        if (each->disabled)
            plain_skip();
        if (each->init)
            each->init();
    }
    test->run();
    exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    size_t passed = 0, failed = 0, skipped = 0;
    for (const plain_test *test = tests; test < tests + test_count; test++) {
        int status = -1;
        if (!test->name || (argc > 1 && !strstr(test->name, argv[1])))
            continue;
        if (fork() == 0)
            run(test);
        wait(&status);
        const int is_skipped = WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED;
        if (status != 0 && !is_skipped)
            (void)fprintf(stderr, "FAIL %s::%s\n", test->suite, test->name);
        passed += status == 0;
        skipped += (size_t)is_skipped;
        failed += status != 0 && !is_skipped;
    }
    printf("%zu passed, %zu failed, %zu skipped\n", passed, failed, skipped);
    return failed != 0;
}
