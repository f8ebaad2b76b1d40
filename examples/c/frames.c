// Adds two camera frames whose rows are padded, and takes the mean of the sum. Where the GPU did
// that, it takes the mean once more in pitched device memory.
#include <ferrokern.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 120, COLS = 150, STRIDE = 160, PITCH = STRIDE * sizeof(float) };

static float first[ROWS][STRIDE], second[ROWS][STRIDE], sum[ROWS][STRIDE];
static fk_error error;

static void check(int32_t status) {
    if (status == FK_OK) return;
    fprintf(stderr, "frames: %s\n", error.message);
    exit(EXIT_FAILURE);
}

static double mean_on_device(const float *frame) {
    const size_t row_bytes = COLS * sizeof(float);
    void *matrix, *result;
    size_t pitch;
    double mean;
    check(fk_cuda_malloc_pitch(NULL, ROWS, row_bytes, &matrix, &pitch, &error));
    check(fk_cuda_malloc(NULL, sizeof mean, &result, &error));
    check(fk_cuda_copy(NULL, NULL, FK_HOST_TO_DEVICE, ROWS, row_bytes, frame, PITCH, matrix, pitch, &error));
    check(fk_cuda_mean_f32(NULL, NULL, ROWS, COLS, matrix, pitch, FK_ALL, result, &error));
    check(fk_cuda_copy(NULL, NULL, FK_DEVICE_TO_HOST, 1, sizeof mean, result, 0, &mean, 0, &error));
    check(fk_cuda_free(matrix, &error));
    check(fk_cuda_free(result, &error));
    return mean;
}

int main(void) {
    for (int row = 0; row < ROWS; row++) {
        for (int col = 0; col < STRIDE; col++) {
            first[row][col] = col < COLS ? (float)row : NAN;  // the padding never counts
            second[row][col] = (float)col;
        }
    }
    check(fk_add_f32(NULL, ROWS * STRIDE, first[0], second[0], sum[0], &error));

    double mean, row_means[ROWS];
    check(fk_mean_f32(NULL, ROWS, COLS, sum[0], PITCH, FK_ALL, &mean, &error));
    check(fk_mean_f32(NULL, ROWS, COLS, sum[0], PITCH, FK_EACH_ROW, row_means, &error));
    const int on_gpu = fk_detail(&error, FK_DETAIL_BACKEND) == FK_BACKEND_CUDA;
    printf("mean %g, first row %g, last row %g, on the %s\n", mean, row_means[0], row_means[ROWS - 1],
           on_gpu ? "GPU" : "CPU");
    if (on_gpu) printf("mean in device memory %g\n", mean_on_device(sum[0]));
    return EXIT_SUCCESS;
}
