// The functions that take an fk_array and a struct of options, on host and on device memory.
#include "arrays.h"

#include <math.h>

static void product(void) {
    // a is the left two columns, and c the right two, of one matrix.
    int32_t both[2][4] = {{1, INT32_MAX, 9, 2}, {-3, 5, INT32_MAX, INT32_MAX}}, b[2][2] = {{4, 7}, {0, INT32_MAX}};
    const int32_t lowered[2][4] = {{1, INT32_MAX, 5, 2}, {-3, 5, 1, 4}};
    fk_array whole = placed(both, FK_I32, 2, 4), right = placed(b, FK_I32, 2, 2), a = whole, c;
    const fk_minplus_options options = {.size = sizeof options};
    a.cols = 2;
    a.pitch_bytes = sizeof both[0];
    c = a;
    c.data = (int32_t *)a.data + 2;
    OK(fk_minplus(NULL, &a, &right, &c, &options, &error));
    CHECK(HOLDS(whole, lowered));

    INVALID(fk_minplus(NULL, &a, &right, &a, NULL, &error), "c overlaps a");
    INVALID(fk_minplus(NULL, &a, NULL, &c, NULL, &error), "b: the pointer is null");
    right.rows = 1;
    INVALID(fk_minplus(NULL, &a, &right, &c, NULL, &error), "1 x 2");
    right.element = FK_F32;
    INVALID(fk_minplus(NULL, &a, &right, &c, NULL, &error), "b: the element is FK_F32: use FK_I32");
    a.element = 0;
    INVALID(fk_minplus(NULL, &a, &right, &c, NULL, &error), "a: the element is 0: use FK_I32 or FK_F32 or FK_F64");
    CHECK(HOLDS(whole, lowered));
}

static void solve(void) {
    double weights[] = {0, 4, 9, INFINITY, 0, 3, INFINITY, INFINITY, 0};
    const double solved[] = {0, 4, 7, INFINITY, 0, 3, INFINITY, INFINITY, 0};
    int32_t before[9] = {0};
    const int32_t trees[] = {-1, 0, 1, -1, -1, 1, -1, -1, -1};
    watcher seen = {0};
    fk_array dist = placed(weights, FK_F64, 3, 3);
    fk_solve_options options = {.size = sizeof options, .progress = watch, .progress_data = &seen};
    options.predecessors = placed(before, FK_I32, 3, 3);

    seen.cancels = 1;
    FAILS(fk_floyd_warshall(NULL, &dist, &options, &error), FK_CANCELLED, "cancelled");
    CHECK(seen.calls == 1 && (memory == FK_DEVICE || weights[2] == 9));
    dist = placed(weights, FK_F64, 3, 3);
    seen = (watcher){0};
    OK(fk_floyd_warshall(NULL, &dist, &options, &error));
    CHECK(seen.fraction == 1 && HOLDS(dist, solved) && HOLDS(options.predecessors, trees));

    options.predecessors.memory = FK_HOST + FK_DEVICE - memory;
    INVALID(fk_floyd_warshall(NULL, &dist, &options, &error), "both be in host memory");
    options.predecessors.memory = 2;
    INVALID(fk_floyd_warshall(NULL, &dist, &options, &error), "predecessors: the memory is 2");
    dist.rows = 2;
    INVALID(fk_floyd_warshall(NULL, &dist, NULL, &error), "square");
}

static void batch(void) {
    float weights[] = {0, 1, 1, -1, /* and */ 8, 3, INFINITY, 0};
    int32_t listed[2] = {-1, -1};
    const int32_t statuses[] = {FK_NEGATIVE_CYCLE, FK_OK};
    fk_array dist = placed(weights, FK_F32, 4, 2);
    fk_solve_options options = {.size = sizeof options, .statuses = placed(listed, FK_I32, 1, 2)};
    FAILS(fk_floyd_warshall(NULL, &dist, &options, &error), FK_NEGATIVE_CYCLE, "graph 0");
    CHECK(HOLDS(options.statuses, statuses));
    options.statuses.cols = 1;
    INVALID(fk_floyd_warshall(NULL, &dist, &options, &error), "1 statuses need 1 x 2 rows");
}

static void ragged_batch(void) {
    int32_t weights[] = {0, 1, 9, 9, 0, 1, 1, 9, 0, /* and */ -1, /* and */ 0, 5, 7, 0};
    const int32_t solved[] = {0, 1, 2, 2, 0, 1, 1, 2, 0}, trees[] = {-1, 0, 1, 2, -1, 1, 2, 0, -1};
    int32_t listed[3] = {-1, -1, -1}, before[14] = {0};
    const int32_t statuses[] = {FK_OK, FK_NEGATIVE_CYCLE, FK_OK};
    size_t sizes[] = {3, 1, 2};
    const fk_array dist = placed(weights, FK_I32, 1, 14);
    fk_solve_options options = {.size = sizeof options, .sizes = sizes, .overwrite_on_error = 1};
    INVALID(fk_floyd_warshall(NULL, &dist, &options, &error), "needs `statuses`");
    options.statuses = placed(listed, FK_I32, 1, 3);
    options.predecessors = placed(before, FK_I32, 1, 14);
    FAILS(fk_floyd_warshall(NULL, &dist, &options, &error), FK_NEGATIVE_CYCLE, "graph 1");
    CHECK(HOLDS(options.statuses, statuses) && HOLDS(dist, solved) && HOLDS(options.predecessors, trees));
    sizes[1] = 2;
    INVALID(fk_floyd_warshall(NULL, &dist, &options, &error), "need 17 elements");
}

static void forced_method(void) {
    float weights[] = {0, 4, 9, INFINITY, 0, 3, INFINITY, INFINITY, 0};
    const float first_row[] = {0, 4, 7};
    const fk_array dist = placed(weights, FK_F32, 3, 3);
    fk_solve_options options = {.size = sizeof options, .method = 99};
    INVALID(fk_floyd_warshall(NULL, &dist, &options, &error), "FK_METHOD_");
    options.method = FK_METHOD_BREADTH_FIRST;
    INVALID(fk_floyd_warshall(NULL, &dist, &options, &error), "one weight");
    options.method = FK_METHOD_ELIMINATION;
    OK(fk_floyd_warshall(NULL, &dist, &options, &error));
    CHECK(HOLDS(dist, first_row));
}

static void limit_of_device_memory(void) {
    float one = 5;
    const fk_array dist = on_host(&one, FK_F32, 1, 1);
    const fk_context_options options = {.size = sizeof options, .device_memory_limit = 100};
    fk_context *context;
    OK(fk_context_create_with(FK_BACKEND_CUDA, 0, &options, &context, &error));
    FAILS(fk_floyd_warshall(context, &dist, NULL, &error), FK_OUT_OF_MEMORY, "limit of 100");
    fk_context_destroy(context);
}

static void weighted_mean(void) {
    float cells[2][3] = {{1, INFINITY, 4}, {2, 8, NAN}};
    int32_t trips[] = {1, 5, 2};
    double zeros[2] = {0}, more_zeros[2] = {0};
    const double means[] = {3, 7}, weights_counted[] = {3, 6}, plain_means[] = {2.5, 5}, cells_counted[] = {2, 2};
    const fk_array a = placed(cells, FK_F32, 2, 3), out = placed(zeros, FK_F64, 1, 2);
    fk_mean_options options = {.size = sizeof options, .counted = placed(more_zeros, FK_F64, 1, 2), .finite_only = 1};
    OK(fk_mean(NULL, &a, FK_EACH_ROW, &out, &options, &error));
    CHECK(HOLDS(out, plain_means) && HOLDS(options.counted, cells_counted));
    options.weights = placed(trips, FK_I32, 1, 3);
    OK(fk_mean(NULL, &a, FK_EACH_ROW, &out, &options, &error));
    CHECK(HOLDS(out, means) && HOLDS(options.counted, weights_counted));

    trips[2] = -1;
    options.weights = placed(trips, FK_I32, 1, 3);
    INVALID(fk_mean(NULL, &a, FK_EACH_ROW, &out, &options, &error), "weight");
    CHECK(fk_detail(&error, FK_DETAIL_COLUMN) == 2 && HOLDS(out, means));
    CHECK(fk_mean(NULL, &a, FK_EACH_COLUMN, &out, NULL, &error) == FK_INVALID_INPUT);
    options.weights = out;
    INVALID(fk_mean(NULL, &a, FK_EACH_ROW, &out, &options, &error), "out overlaps weights");
    options.counted = out;
    INVALID(fk_mean(NULL, &a, FK_EACH_ROW, &out, &options, &error), "counted overlaps out");
}

static void sizes_of_options(void) {
    float one = 5;
    const fk_array dist = {.data = &one, .element = FK_F32, .rows = 1, .cols = 1};
    struct {
        fk_solve_options known;
        size_t later;
    } newer = {{0}, 1};
    INVALID(fk_floyd_warshall(NULL, &dist, &newer.known, &error), "the size is 0");
    newer.known.size = sizeof newer;
    INVALID(fk_floyd_warshall(NULL, &dist, &newer.known, &error), "needs a newer library");
    newer.later = 0;
    OK(fk_floyd_warshall(NULL, &dist, &newer.known, &error));
    CHECK(one == 0);
}

static void settings(void) {
    fk_context *context;
    int32_t backend;
    size_t device, threads;
    OK(fk_context_create(FK_BACKEND_CPU, 2, 3, &context, &error));
    OK(fk_context_settings(context, &backend, &device, &threads, &error));
    CHECK(backend == FK_BACKEND_CPU && device == 2 && threads == 3);
    fk_context_destroy(context);

    setenv("FERROKERN_DEVICE", "5", 1);
    setenv("FERROKERN_THREADS", "7", 1);
    OK(fk_context_create(FK_BACKEND_AUTO, FK_DEFAULT_DEVICE, 0, &context, &error));
    OK(fk_context_settings(context, NULL, &device, &threads, &error));
    CHECK(device == 5 && threads == 7);
    fk_context_destroy(context);
}

static void operations(void) {
    product();
    solve();
    batch();
    ragged_batch();
    forced_method();
    if (memory == FK_DEVICE) limit_of_device_memory();
    weighted_mean();
}

int main(void) {
    in_each_memory(operations);
    CHECK((fk_gpu_count() > 0) == (memory == FK_DEVICE));
    sizes_of_options();
    settings();
    return failures != 0;
}
