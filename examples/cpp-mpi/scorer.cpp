#include "scorer.hpp"

#include <algorithm>

namespace fk = ferrokern;

namespace {

constexpr float no_edge = fk::no_edge<float>;

// A larger population is scored in several batches.
constexpr std::size_t max_batch_cells = std::size_t{1} << 26;

// Solves `count` graphs and takes the mean of each, on a Context or on a Stream. Each graph is one
// row of the mean, and all rows share the demand as their weights.
template <class Runner, class Graphs, class Numbers>
void solve_and_average(const Runner &runner, std::size_t count, std::size_t stops, Graphs &graphs,
                       const Numbers &demand, Numbers &means, Numbers &served) {
    const auto rows = fk::view(graphs, count, stops * stops);
    const fk::BatchReport batch = runner.floyd_warshall_batch(count, stops, rows);
    if (batch.first_failure) throw *batch.first_failure;
    runner.mean(rows, FK_EACH_ROW, fk::view(means, 1, count), demand, fk::Cells::finite, fk::view(served, 1, count));
}

}  // namespace

Scorer::Scorer(const fk::Context &context, const City &city, std::size_t sets)
    : stops_(city.names.size()), cells_(stops_ * stops_),
      batch_(std::clamp<std::size_t>(max_batch_cells / cells_, 1, sets)), context_(context), link_minutes_(cells_),
      demand_(cells_), graphs_(batch_ * cells_), means_(batch_), served_(batch_) {
    for (std::size_t from = 0; from < stops_; from++) {
        for (const auto &[to, minutes] : city.links[from]) link_minutes_[from * stops_ + to] = minutes;
    }
    for (const Demand &wish : city.demand) {
        demand_[wish.from * stops_ + wish.to] += wish.trips;
        trips_ += wish.trips;
    }
    const fk_backend backend = context_.settings().backend;
    try {
        if (backend != FK_BACKEND_CPU) open_device();
    } catch (const fk::Error &) {
        if (backend == FK_BACKEND_CUDA) throw;
        context_ = fk::Context(FK_BACKEND_CPU, FK_DEFAULT_DEVICE, context.settings().threads);
    }
}

void Scorer::open_device() {
    DeviceArrays arrays{{context_, graphs_.size()}, {context_, cells_}, {context_, batch_}, {context_, batch_}};
    fk::Stream(context_).copy(demand_, arrays.demand);
    device_ = std::move(arrays);
}

void Scorer::write_graph(const RouteSet &set, float *weights) const {
    std::fill_n(weights, cells_, no_edge);
    // The minutes from a route's first stop to each of its stops, and back from there.
    std::vector<double> out, back;
    for (const Route &route : set) {
        out.assign(1, 0);
        back.assign(1, 0);
        for (std::size_t at = 1; at < route.size(); at++) {
            out.push_back(out.back() + link_minutes_[route[at - 1] * stops_ + route[at]]);
            back.push_back(back.back() + link_minutes_[route[at] * stops_ + route[at - 1]]);
        }
        for (std::size_t from = 0; from < route.size(); from++) {
            float *row = weights + route[from] * stops_;
            const auto join = [&](std::size_t to, double ride) {
                row[route[to]] = std::min(row[route[to]], static_cast<float>(ride + change_minutes));
            };
            for (std::size_t to = 0; to < from; to++) join(to, back[from] - back[to]);
            for (std::size_t to = from + 1; to < route.size(); to++) join(to, out[to] - out[from]);
        }
    }
}

void Scorer::average_on_host(std::size_t count) {
    solve_and_average(context_, count, stops_, graphs_, demand_, means_, served_);
}

void Scorer::average_on_device(std::size_t count) {
    const fk::Stream stream(context_);
    stream.copy(fk::view(graphs_, count, cells_), fk::view(device_->graphs, count, cells_));
    solve_and_average(stream, count, stops_, device_->graphs, device_->demand, device_->means, device_->served);
    stream.copy(device_->means, means_);
    stream.copy(device_->served, served_);
}

std::vector<Score> Scorer::score(const std::vector<RouteSet> &sets) {
    std::vector<Score> scores;
    while (scores.size() < sets.size()) {
        const std::size_t first = scores.size(), count = std::min(batch_, sets.size() - first);
        for (std::size_t set = 0; set < count; set++) write_graph(sets[first + set], &graphs_[set * cells_]);
        on_gpu() ? average_on_device(count) : average_on_host(count);
        for (std::size_t set = 0; set < count; set++) {
            scores.push_back({std::max(0.0, 1 - served_[set] / trips_), served_[set] > 0 ? means_[set] - change_minutes : 0});
        }
    }
    return scores;
}

std::array<double, 3> Scorer::shares_by_changes(const RouteSet &set) const {
    std::vector<float> one_ride(cells_);
    write_graph(set, one_ride.data());
    std::vector<float> two_rides = one_ride, any_rides = one_ride;
    const auto square = [&](std::vector<float> &cells) { return fk::view(cells, stops_, stops_); };
    context_.minplus(square(one_ride), square(one_ride), square(two_rides));
    context_.floyd_warshall(square(any_rides));

    std::array<double, 3> shares{};
    for (std::size_t cell = 0; cell < cells_; cell++) {
        if (any_rides[cell] == no_edge) continue;
        // Times that differ only by rounding are equally quick.
        const float quick = any_rides[cell] * (1 + 1e-6f);
        shares[one_ride[cell] <= quick ? 0 : two_rides[cell] <= quick ? 1 : 2] += demand_[cell] / trips_;
    }
    return shares;
}
