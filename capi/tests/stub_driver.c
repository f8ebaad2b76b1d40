// Run where NVIDIA's stub is the libcuda.so.1 that is found.
#include "check.h"

// Large enough that FK_BACKEND_AUTO prefers a GPU to one CPU thread.
enum { N = 3072, CUDA_ERROR_STUB_LIBRARY = 34 };

int main(void) {
    static float dist[N][N];
    fk_context *context = NULL;
    FAILS(fk_context_create(FK_BACKEND_CUDA, 0, 0, &context, &error), FK_UNAVAILABLE, "stub");
    CHECK(error.driver_code == CUDA_ERROR_STUB_LIBRARY);

    OK(fk_context_create(FK_BACKEND_AUTO, 0, 1, &context, &error));
    dist[0][1] = 5;
    OK(fk_floyd_warshall_f32(context, N, dist[0], 0, NULL, &error));
    CHECK(dist[0][1] == 0 && fk_detail(&error, FK_DETAIL_BACKEND) == FK_BACKEND_CPU);
    CHECK(strstr(error.message, "stub") != NULL);
    FAILS(fk_cuda_synchronize(context, NULL, &error), FK_UNAVAILABLE, "stub");
    fk_context_destroy(context);
    return failures != 0;
}
