// A program that links -lcuda itself, beside the static library, with its own context and stream.
#define _GNU_SOURCE
#include "check.h"

#include <dlfcn.h>

// Declared here, so that the test needs no cuda.h. Each returns 0 for success.
int cuInit(unsigned flags);
int cuCtxCreate_v2(void **context, unsigned flags, int device);
int cuCtxDestroy_v2(void *context);
int cuCtxGetCurrent(void **context);
int cuCtxPushCurrent_v2(void *context);
int cuCtxPopCurrent_v2(void **context);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuStreamCreate(void **stream, unsigned flags);
int cuStreamSynchronize(void *stream);
int cuStreamDestroy_v2(void *stream);
int cuMemAlloc_v2(void **start, size_t bytes);
int cuMemFree_v2(void *start);
int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream);
int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *stream);

enum { NON_BLOCKING = 1 };

static void *current_context(void) {
    void *context = &error;
    OK(cuCtxGetCurrent(&context));
    return context;
}

static void keeps_the_current_context(void *expected) {
    float dist[] = {5, 1, 2, 5};
    fk_context *context = NULL;
    void *memory = NULL;
    OK(fk_context_create(FK_BACKEND_CUDA, 0, 0, &context, &error));
    OK(fk_floyd_warshall_f32(context, 2, dist, 0, NULL, &error));
    CHECK(dist[0] == 0 && current_context() == expected);
    FAILS(fk_cuda_floyd_warshall_f32(context, NULL, 2, dist, 0, NULL, &error), FK_INVALID_INPUT, "dist");
    OK(fk_cuda_malloc(context, 64, &memory, &error));
    fk_context_destroy(context);
    OK(fk_cuda_free(memory, &error));
    CHECK(current_context() == expected);
}

static void takes_the_callers_memory_and_stream(void) {
    int32_t values[] = {1, 2, 3};
    void *primary, *stream, *memory;
    OK(cuDevicePrimaryCtxRetain(&primary, 0));
    OK(cuCtxPushCurrent_v2(primary));
    OK(cuStreamCreate(&stream, NON_BLOCKING));
    OK(cuMemAlloc_v2(&memory, sizeof values));
    OK(cuMemcpyHtoDAsync_v2(memory, values, sizeof values, stream));
    OK(fk_cuda_add_i32(NULL, stream, 3, memory, memory, memory, &error));
    OK(cuMemcpyDtoHAsync_v2(values, memory, sizeof values, stream));
    OK(cuStreamSynchronize(stream));
    CHECK(values[0] == 2 && values[2] == 6 && current_context() == primary);
    OK(cuMemFree_v2(memory));
    OK(cuStreamDestroy_v2(stream));
    OK(cuCtxPopCurrent_v2(&primary));
}

int main(void) {
    // A forwarder of the library's that had captured the name would lie in this program.
    Dl_info found;
    CHECK(dladdr((void *)(uintptr_t)cuInit, &found) && strstr(found.dli_fname, "libcuda.so"));

    void *own = NULL;
    OK(cuInit(0));
    keeps_the_current_context(NULL);
    OK(cuCtxCreate_v2(&own, 0, 0));
    keeps_the_current_context(own);
    takes_the_callers_memory_and_stream();
    CHECK(current_context() == own);
    OK(cuCtxDestroy_v2(own));
    return failures != 0;
}
