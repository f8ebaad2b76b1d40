// Lets one C test run on host memory and then on device memory.
#define _POSIX_C_SOURCE 200112L
#include "check.h"

#define INVALID(call, words) FAILS(call, FK_INVALID_INPUT, words)

// Where the arrays of the running test lie.
static int32_t memory = FK_HOST;

static inline void in_each_memory(void (*test)(void)) {
    test();
    if (!have_gpu()) return;
    memory = FK_DEVICE;
    test();
}

static inline fk_array on_host(void *data, int32_t element, size_t rows, size_t cols) {
    return (fk_array){.data = data, .element = element, .rows = rows, .cols = cols};
}

// The array itself, or a copy on the device that lasts until the program ends.
static inline fk_array placed(void *data, int32_t element, size_t rows, size_t cols) {
    fk_array array = on_host(data, element, rows, cols);
    const size_t bytes = rows * cols * (element == FK_F64 || element == FK_I64 ? 8 : 4);
    if (memory == FK_HOST) return array;
    array.memory = FK_DEVICE;
    OK(fk_cuda_malloc(NULL, bytes, &array.data, &error));
    OK(fk_cuda_copy(NULL, NULL, FK_HOST_TO_DEVICE, 1, bytes, data, 0, array.data, 0, &error));
    return array;
}

static inline int holds(fk_array array, const void *expected, size_t bytes) {
    char fetched[1024];
    if (array.memory == FK_HOST) return memcmp(array.data, expected, bytes) == 0;
    return bytes <= sizeof fetched &&
           fk_cuda_copy(NULL, NULL, FK_DEVICE_TO_HOST, 1, bytes, array.data, 0, fetched, 0, &error) == FK_OK &&
           memcmp(fetched, expected, bytes) == 0;
}

#define HOLDS(array, expected) holds(array, expected, sizeof(expected))

typedef struct {
    int cancels, calls;
    double fraction;
} watcher;

static inline int32_t watch(double fraction, void *data) {
    watcher *seen = data;
    CHECK(fraction >= seen->fraction);
    seen->fraction = fraction;
    seen->calls++;
    return seen->cancels;
}
