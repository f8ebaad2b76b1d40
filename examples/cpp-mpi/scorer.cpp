#include "scorer.hpp"

#include "graphs.hpp"

#include <algorithm>
#include <stdexcept>

namespace fk = ferrokern;

namespace {

constexpr float no_edge = fk::no_edge<float>;

// More sets are scored in several batches.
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

Scorer::Scorer(const fk::Context &context, const City &city)
    : stops_(city.names.size()), cells_(stops_ * stops_), context_(context), link_minutes_(cells_), demand_(cells_) {
    for (std::size_t from = 0; from < stops_; from++) {
        for (const auto &[to, minutes] : city.links[from]) {
            link_minutes_[from * stops_ + to] = minutes;
            longest_trip_ += minutes + change_minutes;
        }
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
    DeviceArrays arrays{{context_, cells_}, {context_, 0}, {context_, cells_}, {context_, 0}, {context_, 0}, {context_, 0}};
    fk::Stream(context_).copy(link_minutes_, arrays.link_minutes);
    fk::Stream(context_).copy(demand_, arrays.demand);
    device_ = std::move(arrays);
}

// Gives the cell and the weight of the ride from each stop of a route to each other.
template <class Take>
void Scorer::for_each_ride(const Route &route, Take take) const {
    const int count = static_cast<int>(route.size());
    for (int from = 0; from < count; from++) {
        for (const int step : {-1, 1}) {
            double minutes = 0;
            for (int to = from + step; to >= 0 && to < count; to += step) {
                minutes += link_minutes_[route[to - step] * stops_ + route[to]];
                take(route[from] * stops_ + route[to], static_cast<float>(minutes + change_minutes));
            }
        }
    }
}

void Scorer::average_on_host(const RouteSet &set, const Change *changes, std::size_t count) {
    constexpr Ride none{no_edge, -2};
    rides_.assign(cells_, {none, none, none});
    for (int place = 0; place < static_cast<int>(set.size()); place++) {
        for_each_ride(set[place], [&](std::size_t cell, float weight) {
            Ride ride{weight, place};
            for (Ride &kept : rides_[cell]) {
                if (ride.weight < kept.weight) std::swap(ride, kept);
            }
        });
    }
    graphs_.resize(count * cells_);
    for (std::size_t cell = 0; cell < cells_; cell++) graphs_[cell] = rides_[cell][0].weight;
    // The first graph is the others' start until its own turn.
    for (std::size_t at = count; at-- > 0;) {
        float *graph = &graphs_[at * cells_];
        if (at > 0) std::copy_n(graphs_.data(), cells_, graph);
        const auto &places = changes[at].places;
        const auto stays = [&](const Ride &ride) { return ride.place != places[0] && ride.place != places[1]; };
        for (const int place : places) {
            if (place < 0) continue;
            for_each_ride(set[place], [&](std::size_t cell, float) {
                graph[cell] = std::find_if(rides_[cell].begin(), rides_[cell].end() - 1, stays)->weight;
            });
        }
        for (const int side : {0, 1}) {
            if (places[side] < 0) continue;
            for_each_ride(changes[at].routes[side], [&](std::size_t cell, float weight) { graph[cell] = std::min(graph[cell], weight); });
        }
    }
    solve_and_average(context_, count, stops_, graphs_, demand_, means_, served_);
}

void Scorer::average_on_device(const RouteSet &set, const Change *changes, std::size_t count) {
    std::size_t longest = 1;
    for (const Route &route : set) longest = std::max(longest, route.size());
    for (std::size_t at = 0; at < count; at++) longest = std::max({longest, changes[at].routes[0].size(), changes[at].routes[1].size()});
    records_.resize((set.size() + 2 * count) * (2 + longest));
    std::int32_t *record = records_.data();
    const auto write = [&](int place, const Route &route) {
        record[0] = place, record[1] = static_cast<std::int32_t>(route.size());
        std::copy(route.begin(), route.end(), record + 2);
        record += 2 + longest;
    };
    for (const Route &route : set) write(0, route);
    for (std::size_t at = 0; at < 2 * count; at++) write(changes[at / 2].places[at % 2], changes[at / 2].routes[at % 2]);

    auto &[link_minutes, graphs, demand, means, served, records] = *device_;
    if (means.view().size() < count) {
        graphs = {context_, count * cells_};
        means = {context_, count};
        served = {context_, count};
    }
    if (records.view().size() < records_.size()) records = {context_, records_.size()};
    const fk::Stream stream(context_);
    stream.copy(records_, fk::view(records, 1, records_.size()));
    const Batch batch{std::uint32_t(stops_), std::uint32_t(set.size()), std::uint32_t(2 + longest), change_minutes};
    if (!transit_build_graphs(context_.settings().device, &batch, std::uint32_t(count), records.view().data,
                              link_minutes.view().data, graphs.view().data)) {
        throw std::runtime_error("the GPU could not build the graphs");
    }
    solve_and_average(stream, count, stops_, graphs, demand, means, served);
    stream.copy(fk::view(means, 1, count), means_);
    stream.copy(fk::view(served, 1, count), served_);
}

std::vector<Score> Scorer::score(const RouteSet &set, const std::vector<Change> &changes) {
    std::vector<Score> scores;
    while (scores.size() < changes.size()) {
        const std::size_t count = std::clamp<std::size_t>(max_batch_cells / cells_, 1, changes.size() - scores.size());
        const Change *first = &changes[scores.size()];
        means_.resize(count), served_.resize(count);
        on_gpu() ? average_on_device(set, first, count) : average_on_host(set, first, count);
        for (std::size_t at = 0; at < count; at++) {
            const double unserved = 1 - served_[at] / trips_;
            // A share this small is only the rounding of the two sums.
            scores.push_back({unserved < 1e-12 ? 0 : unserved, served_[at] > 0 ? means_[at] - change_minutes : 0});
        }
    }
    return scores;
}

std::array<double, 3> Scorer::shares_by_changes(const RouteSet &set) const {
    std::vector<float> one_ride(cells_, no_edge);
    for (const Route &route : set) {
        for_each_ride(route, [&](std::size_t cell, float weight) { one_ride[cell] = std::min(one_ride[cell], weight); });
    }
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
