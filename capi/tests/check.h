// What the C and C++ tests share. A failed check is printed, and the test goes on.
#include <ferrokern.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int failures;
static fk_error error;

static inline void check_at(const char *file, int line, const char *text, int passed) {
    if (passed) return;
    fprintf(stderr, "%s:%d: %s [last message: %s]\n", file, line, text, error.message);
    failures++;
}

#define CHECK(...) check_at(__FILE__, __LINE__, #__VA_ARGS__, (__VA_ARGS__))
#define OK(call) CHECK((call) == FK_OK)
#define FAILS(call, kind, words) \
    CHECK((call) == (kind) && error.status == (kind) && strstr(error.message, words) != NULL)

// Whether the tests of device memory can run. FERROKERN_REQUIRE_GPU=1 says that they must.
static inline int have_gpu(void) {
    const char *required = getenv("FERROKERN_REQUIRE_GPU");
    if (fk_cuda_synchronize(NULL, NULL, &error) == FK_OK) return 1;
    CHECK(error.status == FK_UNAVAILABLE && !(required && strcmp(required, "1") == 0));
    puts("device tests skipped");
    return 0;
}
