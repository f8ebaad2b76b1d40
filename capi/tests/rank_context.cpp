// Prints the GPU and the threads of each rank, on a node that seems to have two GPUs.
#include "rank_context.hpp"

#include <cstdio>

extern "C" std::size_t fk_gpu_count() { return 2; }

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const ferrokern::Settings settings = context_for_rank(MPI_COMM_WORLD).settings();
    std::printf("rank %d: GPU %zu, %zu thread(s)\n", rank, settings.device, settings.threads);
    MPI_Finalize();
}
