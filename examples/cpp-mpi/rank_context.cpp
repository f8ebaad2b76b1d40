#include "rank_context.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include <strings.h>

static const char *variable(const char *name) {
    const char *value = std::getenv(name);
    return value ? value : "";
}

ferrokern::Context context_for_rank(MPI_Comm ranks) {
    MPI_Comm node;
    int local_rank, local_ranks;
    MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    MPI_Comm_size(node, &local_ranks);
    MPI_Comm_free(&node);

    std::size_t device = FK_DEFAULT_DEVICE;
    if (!*variable("FERROKERN_DEVICE") && strcasecmp(variable("FERROKERN_BACKEND"), "cpu") != 0) {
        // A launcher that gives each rank a GPU of its own shows it only that one.
        device = local_rank % std::max<std::size_t>(ferrokern::gpu_count(), 1);
    }
    // By default there is a thread for each processor that the launcher lets this rank use.
    std::size_t threads = ferrokern::Context(FK_BACKEND_CPU).settings().threads;
    if (!*variable("FERROKERN_THREADS")) {
        threads = std::clamp<std::size_t>(std::thread::hardware_concurrency() / local_ranks, 1, threads);
    }
    return ferrokern::Context(FK_BACKEND_DEFAULT, device, threads);
}
