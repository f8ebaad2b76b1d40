// Each mistake gives a status and a message, changes nothing, and leaves the context working.
#include "arrays.h"

#include <math.h>

static const size_t minus_one = (size_t)-1;

static void add_and_mean(void) {
    float a[8] = {1, 2, 3, NAN, 4, 5, 6, NAN}, out[8] = {0};
    const float *misaligned = (const float *)((uintptr_t)a + 1);
    double means[3] = {0};
    INVALID(fk_add_f32(NULL, minus_one, a, a, out, &error), "larger than any memory");
    INVALID(fk_add_f32(NULL, 3, a, NULL, out, &error), "b: the pointer");
    INVALID(fk_add_f32(NULL, 3, a, a, NULL, &error), "null");
    INVALID(fk_add_f32(NULL, 3, misaligned, a, out, &error), "misaligned");
    INVALID(fk_add_f32(NULL, 3, a, a, a + 1, &error), "overlaps");
    INVALID(fk_add_f32((const fk_context *)misaligned, 3, a, a, out, &error), "context");
    CHECK(fk_add_f32(NULL, 3, NULL, a, out, NULL) == FK_INVALID_INPUT);
    CHECK(a[1] == 2 && out[0] == 0);
    OK(fk_add_f32(NULL, 0, NULL, NULL, NULL, &error));

    INVALID(fk_mean_f32(NULL, 2, 3, a, 4, FK_ALL, means, &error), "in bytes");
    INVALID(fk_mean_f32(NULL, 2, 3, a, minus_one, FK_ALL, means, &error), "larger than any memory");
    INVALID(fk_mean_f32(NULL, minus_one, minus_one, a, 0, FK_ALL, means, &error), "larger than any memory");
    INVALID(fk_mean_f32(NULL, 0, 5, NULL, 0, FK_ALL, means, &error), "mean of nothing");
    INVALID(fk_mean_f32(NULL, 2, 3, a, 16, 3, means, &error), "over is 3");
    INVALID(fk_mean_f32(NULL, 2, 3, a, 16, FK_ALL, NULL, &error), "out");
    INVALID(fk_mean_f64(NULL, 1, 3, means, 0, FK_ALL, means + 2, &error), "out overlaps a");
    OK(fk_mean_f32(NULL, 2, 3, a, 16, FK_ALL, means, &error));
    CHECK(means[0] == 3.5 && error.message[0] == '\0');
}

static void paths(void) {
    int32_t dist[8] = {0, 1, 1, 0}, before[4] = {-1, 1, -1, -1}, path[2];
    double weights[] = {0, 1, NAN, 0};
    size_t length;
    INVALID(fk_floyd_warshall_i32(NULL, minus_one, dist, 0, NULL, &error), "larger than any memory");
    INVALID(fk_floyd_warshall_i32(NULL, 2, NULL, 0, NULL, &error), "dist");
    INVALID(fk_floyd_warshall_i32(NULL, 2, dist, 0, dist + 3, &error), "predecessors overlaps dist");
    INVALID(fk_floyd_warshall_f64(NULL, 2, weights, 0, NULL, &error), "row 1, column 0");
    INVALID(fk_floyd_warshall_batch_i32(NULL, minus_one, 2, dist, NULL, NULL, &error), "larger than any memory");
    INVALID(fk_floyd_warshall_batch_i32(NULL, 1, (size_t)1 << 32, dist, NULL, NULL, &error), "larger than any");
    INVALID(fk_floyd_warshall_batch_i32(NULL, minus_one, 0, dist, NULL, path, &error), "statuses");
    INVALID(fk_floyd_warshall_batch_i32(NULL, 1, 2, dist, before, before, &error), "statuses overlaps");
    OK(fk_floyd_warshall_i32(NULL, 0, NULL, 0, NULL, &error));
    OK(fk_floyd_warshall_batch_i32(NULL, 0, 2, NULL, NULL, NULL, &error));

    INVALID(fk_shortest_path(2, before, 0, 1, path, &length, &error), "do not lead back");
    INVALID(fk_shortest_path(2, before, 0, 2, path, &length, &error), "no vertex 2");
    INVALID(fk_shortest_path(2, NULL, 0, 1, path, &length, &error), "predecessors");
    INVALID(fk_shortest_path(2, before, 0, 0, path, NULL, &error), "length");
    CHECK(fk_detail(&error, 99) == -1 && fk_detail(&error, -1) == -1 && fk_detail(NULL, 0) == -1);
}

static void contexts(void) {
    fk_context *context = (fk_context *)&error;
    INVALID(fk_context_create(4, 0, 0, &context, &error), "backend is 4");
    CHECK(context == NULL);
    INVALID(fk_context_create(FK_BACKEND_CPU, 0, minus_one, &context, &error), "threads");
    INVALID(fk_context_create(FK_BACKEND_CPU, 0, 0, NULL, &error), "null");
    CHECK(fk_context_create(FK_BACKEND_CUDA, 999, 0, &context, &error) != FK_OK && context == NULL);
    fk_context_destroy(NULL);
}

static void device(void) {
    int32_t host[4] = {1, 2, 3, 4}, *gpu;
    double mean;
    void *allocated = NULL, *refused = host;
    size_t pitch;
    OK(fk_cuda_malloc(NULL, sizeof host, &allocated, &error));
    gpu = allocated;
    INVALID(fk_cuda_add_i32(NULL, NULL, 4, gpu, host, gpu, &error), "device memory");
    INVALID(fk_cuda_add_i32(NULL, NULL, minus_one, gpu, gpu, gpu, &error), "larger than any memory");
    INVALID(fk_cuda_add_i32(NULL, NULL, (size_t)1 << 30, gpu, gpu, gpu, &error), "");
    INVALID(fk_cuda_add_i32(NULL, NULL, 3, gpu, gpu, gpu + 1, &error), "overlaps");
    INVALID(fk_cuda_mean_i32(NULL, NULL, 2, 2, gpu, 0, FK_ALL, &mean, &error), "out: ");
    INVALID(fk_cuda_floyd_warshall_i32(NULL, NULL, 2, host, 0, NULL, &error), "dist: ");
    INVALID(fk_cuda_floyd_warshall_i32(NULL, NULL, 2, gpu, 0, host, &error), "predecessors: ");
    INVALID(fk_cuda_floyd_warshall_batch_i32(NULL, NULL, 1, 2, gpu, NULL, host, &error), "statuses: ");
    INVALID(fk_cuda_copy(NULL, NULL, 3, 1, 4, host, 0, gpu, 0, &error), "direction is 3");
    INVALID(fk_cuda_copy(NULL, NULL, FK_DEVICE_TO_HOST, 1, 4, host, 0, gpu, 0, &error), "from: ");
    INVALID(fk_cuda_free(host, &error), "did not come from");
    INVALID(fk_cuda_malloc(NULL, minus_one, &refused, &error), "larger than any memory");
    INVALID(fk_cuda_malloc_pitch(NULL, minus_one, 4, &refused, &pitch, &error), "larger than any memory");
    FAILS(fk_cuda_malloc(NULL, (size_t)1 << 44, &refused, &error), FK_OUT_OF_MEMORY, "");
    CHECK(refused == NULL);

    OK(fk_cuda_copy(NULL, NULL, FK_HOST_TO_DEVICE, 1, sizeof host, host, 0, gpu, 0, &error));
    OK(fk_cuda_add_i32(NULL, NULL, 4, gpu, gpu, gpu, &error));
    OK(fk_cuda_copy(NULL, NULL, FK_DEVICE_TO_HOST, 1, sizeof host, gpu, 0, host, 0, &error));
    CHECK(host[0] == 2 && host[3] == 8);
    OK(fk_cuda_free(gpu, &error));
    INVALID(fk_cuda_free(gpu, &error), "already freed");
    OK(fk_cuda_free(NULL, &error));
}

int main(void) {
    add_and_mean();
    paths();
    contexts();
    if (have_gpu()) device();
    return failures != 0;
}
