// A program that links cudart, beside the static library, and hands over its memory and stream.
#include "check.h"

// Declared here, so that the test needs no CUDA header. Each returns 0 for success.
int cudaStreamCreateWithFlags(void **stream, unsigned flags);
int cudaStreamSynchronize(void *stream);
int cudaMallocPitch(void **start, size_t *pitch, size_t row_bytes, size_t rows);
int cudaMallocManaged(void **start, size_t bytes, unsigned flags);
int cudaMallocAsync(void **start, size_t bytes, void *stream);
int cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,
                      size_t rows, int kind, void *stream);
int cudaGetLastError(void);

enum { cudaStreamNonBlocking = 1, cudaMemAttachGlobal = 1, cudaMemcpyHostToDevice = 1 };
#define cudaStreamPerThread ((void *)2)

int main(void) {
    float rows[2][3] = {{1, 2, 3}, {4, 5, 6}};
    void *stream = NULL, *matrix = NULL, *managed = NULL, *pooled = NULL;
    size_t pitch = 0;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaMallocPitch(&matrix, &pitch, sizeof rows[0], 2));
    OK(cudaMallocManaged(&managed, 2 * sizeof(double), cudaMemAttachGlobal));
    OK(cudaMallocAsync(&pooled, 2 * sizeof(double), stream));
    if (failures) return 1;

    OK(cudaMemcpy2DAsync(matrix, pitch, rows, sizeof rows[0], sizeof rows[0], 2, cudaMemcpyHostToDevice, stream));
    OK(fk_cuda_mean_f32(NULL, stream, 2, 3, matrix, pitch, FK_EACH_ROW, pooled, &error));
    OK(fk_cuda_add_f64(NULL, stream, 2, pooled, pooled, managed, &error));
    OK(cudaStreamSynchronize(stream));
    const double *doubled = managed;
    CHECK(doubled[0] == 4 && doubled[1] == 10);

    OK(fk_cuda_add_f64(NULL, cudaStreamPerThread, 2, managed, managed, managed, &error));
    OK(fk_cuda_synchronize(NULL, cudaStreamPerThread, &error));
    CHECK(doubled[0] == 8 && doubled[1] == 20);
    OK(cudaGetLastError());
    return failures != 0;
}
