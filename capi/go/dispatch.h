// cgo cannot call through a function pointer, so these pick the C function for an element type and
// a kind of memory.
#include <ferrokern.h>
#include <stdbool.h>

typedef enum { U8, U16, I32, I64, F32, F64 } element;

#define CALL(name, ...)                                            \
    (on_device ? fk_cuda_##name(context, NULL, __VA_ARGS__, error) \
               : fk_##name(context, __VA_ARGS__, error))

static inline int32_t add(const fk_context *context, bool on_device, element type, size_t n,
                          const void *a, const void *b, void *out, fk_error *error) {
    switch (type) {
    case U8: return CALL(add_u8, n, a, b, out);
    case I32: return CALL(add_i32, n, a, b, out);
    case I64: return CALL(add_i64, n, a, b, out);
    case F32: return CALL(add_f32, n, a, b, out);
    default: return CALL(add_f64, n, a, b, out);
    }
}

static inline int32_t mean(const fk_context *context, bool on_device, element type, size_t rows,
                           size_t cols, const void *a, size_t pitch, int32_t over, void *out,
                           fk_error *error) {
    switch (type) {
    case U8: return CALL(mean_u8, rows, cols, a, pitch, over, out);
    case U16: return CALL(mean_u16, rows, cols, a, pitch, over, out);
    case I32: return CALL(mean_i32, rows, cols, a, pitch, over, out);
    case F32: return CALL(mean_f32, rows, cols, a, pitch, over, out);
    default: return CALL(mean_f64, rows, cols, a, pitch, over, out);
    }
}

static inline int32_t solve(const fk_context *context, bool on_device, element type, size_t n,
                            void *dist, size_t pitch, void *predecessors, fk_error *error) {
    switch (type) {
    case I32: return CALL(floyd_warshall_i32, n, dist, pitch, predecessors);
    case F32: return CALL(floyd_warshall_f32, n, dist, pitch, predecessors);
    default: return CALL(floyd_warshall_f64, n, dist, pitch, predecessors);
    }
}

static inline int32_t solve_batch(const fk_context *context, bool on_device, element type,
                                  size_t count, size_t n, void *dist, void *predecessors,
                                  void *statuses, fk_error *error) {
    switch (type) {
    case I32: return CALL(floyd_warshall_batch_i32, count, n, dist, predecessors, statuses);
    case F32: return CALL(floyd_warshall_batch_f32, count, n, dist, predecessors, statuses);
    default: return CALL(floyd_warshall_batch_f64, count, n, dist, predecessors, statuses);
    }
}
