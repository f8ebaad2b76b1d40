// Writes a skim, the travel times between all stops of a network, as one .npy file. Each MPI rank
// finds the times to its share of the targets, and writes those columns.
#include "city.hpp"
#include "rank_context.hpp"

#include <cstdio>
#include <filesystem>
#include <numeric>

namespace fk = ferrokern;

namespace {

// With every link turned round, the row of a source is the column of a target in the real network.
fk::Network<float> reversed_network(const fk::Context &context, const City &city) {
    std::vector<std::int32_t> tails, heads;
    std::vector<float> weights;
    for (std::size_t from = 0; from < city.links.size(); from++) {
        for (const auto &[to, minutes] : city.links[from]) {
            tails.push_back(to);
            heads.push_back(static_cast<std::int32_t>(from));
            weights.push_back(minutes);
        }
    }
    return fk::Network<float>::from_arcs(context, city.links.size(), tails, heads, weights);
}

// The cells follow column by column, so each rank's share is one stretch of the file.
std::string npy_header(std::size_t n) {
    constexpr char length = 118;
    const std::string side = std::to_string(n);
    std::string fields = "{'descr': '<f4', 'fortran_order': True, 'shape': (" + side + ", " + side + ")}";
    fields.resize(length - 1, ' ');
    return std::string("\x93NUMPY\1\0", 8) + length + '\0' + fields + '\n';
}

void check(int status, const std::string &path) {
    if (status == MPI_SUCCESS) return;
    char message[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(status, message, &length);
    throw std::runtime_error("cannot write " + path + ": " + message);
}

void write_skim(const fk::Network<float> &reversed, const std::string &path, int rank, int ranks) {
    const std::size_t n = reversed.vertices(), first = n * rank / ranks, end = n * (rank + 1) / ranks;
    std::vector<std::int32_t> targets(end - first);
    std::iota(targets.begin(), targets.end(), static_cast<std::int32_t>(first));

    MPI_File file;
    check(MPI_File_open(MPI_COMM_WORLD, path.c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file), path);
    check(MPI_File_set_size(file, 0), path);
    // No rank may write before all have emptied the file.
    MPI_Barrier(MPI_COMM_WORLD);
    const auto write = [&](std::size_t offset, const void *data, std::size_t count, MPI_Datatype type) {
        MPI_Status status;
        int written;
        check(MPI_File_write_at(file, offset, data, static_cast<int>(count), type, &status), path);
        MPI_Get_count(&status, type, &written);
        check(written == static_cast<int>(count) ? MPI_SUCCESS : MPI_ERR_IO, path);
    };
    const std::string header = npy_header(n);
    if (rank == 0) write(0, header.data(), header.size(), MPI_CHAR);
    reversed.rows(fk::Query().sources(targets), [&](const fk::Rows<float> &block) {
        const auto &[cells, columns, length, pitch_bytes] = block.distances;
        const std::size_t step = pitch_bytes ? pitch_bytes / sizeof(float) : length;
        for (std::size_t column = 0; column < columns; column++) {
            const std::size_t target = first + block.first + column;
            write(header.size() + target * n * sizeof(float), cells + column * step, n, MPI_FLOAT);
        }
        return true;
    });
    check(MPI_File_close(&file), path);
    MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char **argv) {
    if (argc != 3 || std::filesystem::path(argv[2]).extension() != ".npy") {
        std::puts("usage: skim LINKS.csv OUT.npy\nIt prints the stops in the order of the rows and columns.");
        return argc == 2 && argv[1] == std::string("--help") ? 0 : 2;
    }
    // ferrokern has threads of its own, which never call MPI.
    int threading, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    // A file under the real name is always whole.
    const std::string out = argv[2], draft = out + ".part";
    try {
        const fk::Context context = context_for_rank(MPI_COMM_WORLD);
        const City city = read_links(argv[1]);
        write_skim(reversed_network(context, city), draft, rank, ranks);
        if (rank == 0) {
            std::filesystem::rename(draft, out);
            for (const std::string &name : city.names) std::puts(name.c_str());
        }
    } catch (const std::exception &error) {
        std::fprintf(stderr, "skim: %s\n", error.what());
        std::remove(draft.c_str());
        // The other ranks may be waiting for this one.
        if (ranks > 1) MPI_Abort(MPI_COMM_WORLD, 1);
        MPI_Finalize();
        return 1;
    }
    MPI_Finalize();
}
