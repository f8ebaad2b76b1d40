// The C++ header.
#include "check.hpp"

#include <array>

// These are made before anything of the library's, so they are freed last, after main.
static std::optional<fk::Context> global_context;
static std::optional<fk::DeviceBuffer<float>> global_buffer;

template <class T, class... Rest>
static void add_and_mean(const fk::Context &context) {
    if constexpr (!std::is_same_v<T, uint16_t>) {
        vector<T> a{1, 2, 3};
        const T b[] = {10, 20, 30};
        context.add(a, b, a);
        CHECK(a == vector<T>{11, 22, 33});
    }
    if constexpr (!std::is_same_v<T, int64_t>) {
        const std::array<T, 7> padded{1, 2, 3, 99, 4, 5, 6};
        const auto matrix = fk::view(padded, 2, 3, 4 * sizeof(T));
        vector<double> means(2);
        context.mean(matrix, FK_EACH_ROW, means);
        CHECK(context.mean(matrix) == 3.5 && means == vector<double>{2, 5});
        context.mean(matrix, FK_EACH_ROW, means, vector<float>{1, 0, 0, 0, 1, 1});
        CHECK(means == vector<double>{1, 5.5});
    }
    if constexpr (sizeof...(Rest) > 0) add_and_mean<Rest...>(context);
}

template <class T>
struct Graphs {
    static constexpr T X = fk::no_edge<T>;
    vector<T> chain{0, 4, 9, X, 0, 3, X, X, 0}, solved{0, 4, 7, X, 0, 3, X, X, 0};
    // The first has a negative cycle at vertex 1.
    vector<T> batch{0, 1, 1, -1, 8, 3, X, 0};

    void check(const vector<int32_t> &predecessors, const fk::BatchReport &report) const {
        CHECK(chain == solved && fk::shortest_path(predecessors, 3, 0, 2) == vector<int32_t>{0, 1, 2});
        CHECK(fk::shortest_path(predecessors, 3, 2, 0).empty());
        CHECK(report.statuses == vector<int32_t>{FK_NEGATIVE_CYCLE, FK_OK} && batch[4] == 0);
        CHECK(report.first_failure && report.first_failure->row() == 1u);
    }
};

template <class T>
static void paths(const fk::Context &context) {
    Graphs<T> graphs;
    vector<int32_t> predecessors(9);
    context.floyd_warshall(fk::view(graphs.chain, 3, 3), predecessors);
    graphs.check(predecessors, context.floyd_warshall_batch(2, 2, graphs.batch));
    CHECK(throws(FK_NEGATIVE_CYCLE, "vertex 1", [&] { context.floyd_warshall(fk::view(graphs.batch, 2, 2)); }));
    check_watched([&](const fk::Progress &progress) { context.floyd_warshall(fk::view(graphs.chain, 3, 3), nullptr, progress); });
    CHECK(context.floyd_warshall_batch(0, 3, vector<T>()).statuses.empty());

    const Graphs<T> fresh;
    vector<double> means(3), counted(3);
    context.mean(fk::view(fresh.solved, 3, 3), FK_EACH_ROW, means, vector<int32_t>{1, 1, 2}, fk::Cells::finite, counted);
    CHECK(means == vector<double>{4.5, 2, 0} && counted == vector<double>{4, 3, 2});
    vector<T> first_row{8, 8, 8};
    context.minplus(fk::view(fresh.chain, 1, 3), fk::view(fresh.chain, 3, 3), first_row);
    CHECK(first_row == vector<T>{0, 4, 7});
}

static void bad_sizes(const fk::Context &context) {
    vector<float> six(6), five(5);
    vector<int32_t> none;
    vector<double> one(1);
    INVALID("one length", context.add(six, five, six));
    INVALID("too small", fk::view(six, 3, 3));
    INVALID("too small", fk::view(six, SIZE_MAX / 2 + 2, 4));
    INVALID("in bytes", fk::view(six, 1, 100, 4));
    INVALID("in bytes", fk::view(six, 2, 3, 13));
    INVALID("each mean", context.mean(fk::view(six, 2, 3), FK_EACH_ROW, one));
    INVALID("square", context.floyd_warshall(six));
    INVALID("predecessors", context.floyd_warshall(fk::view(six, 2, 2), none));
    INVALID("count x n x n", context.floyd_warshall_batch(SIZE_MAX, 2, six));
    INVALID("predecessors", fk::shortest_path(none, SIZE_MAX, 0, 0));
    INVALID("larger than any memory", fk::DeviceBuffer<double>(context, SIZE_MAX / 4));
}

static void device(const fk::Context &context) {
    const fk::Stream stream(context);
    fk::DeviceBuffer<float> matrix(context, 2, 3), dense(context, 6);
    fk::DeviceBuffer<double> means(context, 3);
    vector<double> columns(3);
    stream.copy(vector<float>{1, 2, 3, 4, 5, 6}, matrix);
    stream.copy(matrix, dense);
    stream.add(dense, dense, dense);
    stream.mean(fk::view(dense, 2, 3), FK_EACH_COLUMN, means);
    stream.synchronize();
    stream.copy(means, columns);
    CHECK(columns == vector<double>{5, 7, 9});
    fk::DeviceBuffer<double> counted(context, 3);
    stream.mean(matrix, FK_EACH_COLUMN, means, dense, fk::Cells::all, counted);
    stream.copy(counted, columns);
    CHECK(columns == vector<double>{10, 14, 18});
    INVALID("one shape", stream.copy(vector<float>(5), dense));

    Graphs<double> graphs;
    vector<int32_t> predecessors(9);
    fk::DeviceBuffer<double> chain(context, 3, 3), batch(context, 8);
    fk::DeviceBuffer<int32_t> trees(context, 9);
    stream.copy(graphs.chain, chain);
    stream.copy(graphs.batch, batch);
    stream.copy(vector<double>{8, 8, 8}, means);
    stream.minplus(fk::DeviceView<double>{chain.view().data, 1, 3}, chain, means);
    stream.copy(means, columns);
    CHECK(columns == vector<double>{0, 4, 7});
    check_watched([&](const fk::Progress &progress) {
        stream.copy(graphs.chain, chain);
        stream.floyd_warshall(chain, nullptr, progress);
    });
    stream.copy(graphs.chain, chain);
    stream.floyd_warshall(chain, trees);
    const fk::BatchReport report = stream.floyd_warshall_batch(2, 2, batch);
    stream.copy(chain, graphs.chain);
    stream.copy(batch, graphs.batch);
    stream.copy(trees, predecessors);
    graphs.check(predecessors, report);

    global_buffer = std::move(matrix);
}

int main() {
    const fk::Context &context = global_context.emplace(FK_BACKEND_DEFAULT);
    add_and_mean<uint8_t, uint16_t, int32_t, int64_t, float, double>(context);
    paths<int32_t>(context);
    paths<float>(context);
    paths<double>(fk::Context());
    bad_sizes(context);
    vector<float> one(1);
    CHECK(fk::Context(FK_BACKEND_CPU).add(one, one, one).backend == FK_BACKEND_CPU);
    const fk::Settings settings = fk::Context(FK_BACKEND_CPU, 2, 3).settings();
    CHECK(settings.backend == FK_BACKEND_CPU && settings.device == 2 && settings.threads == 3);
    const bool gpu = have_gpu();
    CHECK(gpu == (fk::gpu_count() > 0));
    if (gpu) device(context);
    return failures != 0;
}
