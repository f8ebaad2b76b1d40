// The C side of the binding, which turns Go's arguments into those of the C API.
//
// Go memory reaches C only as `char *`, and never behind another pointer. cgo takes a `void *` to
// mean the whole allocation that it points into, and panics if anything there is a Go pointer.
#include <ferrokern.h>

// An fk_array whose data may be Go memory.
typedef struct {
    char *data;
    int32_t element, memory;
    size_t rows, cols, pitch_bytes;
} operand;

static inline fk_array described(operand a) {
    return (fk_array){a.data, a.element, a.memory, a.rows, a.cols, a.pitch_bytes};
}

// `watcher` is a cgo.Handle, or 0 if nobody follows the call.
extern int32_t ferrokernProgress(double fraction, uintptr_t watcher);

static inline int32_t tell_watcher(double fraction, void *watcher) {
    return ferrokernProgress(fraction, (uintptr_t)watcher);
}

#define WATCHED_BY(watcher) .progress = (watcher) ? tell_watcher : NULL, .progress_data = (void *)(watcher)

#define CALL(name, ...)                                                       \
    (a.memory == FK_DEVICE ? fk_cuda_##name(context, NULL, __VA_ARGS__, error) \
                           : fk_##name(context, __VA_ARGS__, error))

static inline int32_t add(const fk_context *context, operand a, operand b, operand out, fk_error *error) {
    const size_t n = a.rows * a.cols;
    void *first = a.data, *second = b.data, *sum = out.data;
    switch (a.element) {
    case FK_U8: return CALL(add_u8, n, first, second, sum);
    case FK_I32: return CALL(add_i32, n, first, second, sum);
    case FK_I64: return CALL(add_i64, n, first, second, sum);
    case FK_F32: return CALL(add_f32, n, first, second, sum);
    default: return CALL(add_f64, n, first, second, sum);
    }
}

static inline int32_t mean(const fk_context *context, operand a, int32_t over, operand out, operand weights,
                           _Bool finite_only, operand counted, fk_error *error) {
    const fk_array matrix = described(a), means = described(out);
    const fk_mean_options options = {.size = sizeof options, .weights = described(weights),
                                     .counted = described(counted), .finite_only = finite_only};
    return fk_mean(context, &matrix, over, &means, &options, error);
}

static inline int32_t solve(const fk_context *context, operand dist, operand predecessors, operand statuses,
                            uintptr_t watcher, fk_error *error) {
    const fk_array matrix = described(dist);
    const fk_solve_options options = {.size = sizeof options, WATCHED_BY(watcher),
                                      .predecessors = described(predecessors), .statuses = described(statuses)};
    return fk_floyd_warshall(context, &matrix, &options, error);
}

static inline int32_t minplus(const fk_context *context, operand a, operand b, operand c, fk_error *error) {
    const fk_array left = described(a), right = described(b), product = described(c);
    return fk_minplus(context, &left, &right, &product, NULL, error);
}

static inline int32_t copy_rows(const fk_context *context, int32_t direction, size_t row_bytes, operand from,
                                operand to, fk_error *error) {
    return fk_cuda_copy(context, NULL, direction, to.rows, row_bytes, from.data, from.pitch_bytes, to.data,
                        to.pitch_bytes, error);
}
