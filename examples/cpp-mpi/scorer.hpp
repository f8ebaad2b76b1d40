// How well a set of routes serves a city's trips.
//
// A set's graph has a vertex for each stop. Two stops that share a route are joined by the quickest
// ride between them plus the cost of a change. A shortest path then pays for one change too many,
// which is taken off at the end.
#pragma once

#include "routes.hpp"

#include <ferrokern.hpp>

#include <array>
#include <optional>
#include <tuple>

struct Score {
    // The share of all trips that cannot be made.
    double unserved;
    // The demand-weighted mean travel time of the others, and 0 if there are none.
    double minutes;

    bool operator<(const Score &other) const {
        return std::tie(unserved, minutes) < std::tie(other.unserved, other.minutes);
    }
};

class Scorer {
public:
    static constexpr float change_minutes = 5;

    // It scores up to `sets` route sets in one batch, on the context's GPU if there is one.
    Scorer(const ferrokern::Context &context, const City &city, std::size_t sets);

    std::vector<Score> score(const std::vector<RouteSet> &sets);

    // The shares of all trips that are made with 0, 1, and 2 or more changes. Of equally quick ways,
    // people take the one with the fewest.
    std::array<double, 3> shares_by_changes(const RouteSet &set) const;

    bool on_gpu() const { return device_.has_value(); }

private:
    // The demand stays on the GPU, and a batch is solved and averaged there: only two numbers for
    // each set come back.
    struct DeviceArrays {
        ferrokern::DeviceBuffer<float> graphs;
        ferrokern::DeviceBuffer<double> demand, means, served;
    };

    void open_device();
    void write_graph(const RouteSet &set, float *weights) const;
    void average_on_host(std::size_t count);
    void average_on_device(std::size_t count);

    const std::size_t stops_, cells_, batch_;
    ferrokern::Context context_;
    // The city's links as a matrix, which is quicker to look up.
    std::vector<float> link_minutes_;
    // The trips from each stop to each other, and their sum.
    std::vector<double> demand_;
    double trips_ = 0;
    // For each set of a batch: its graph, the mean of its distances, and the trips that it serves.
    std::vector<float> graphs_;
    std::vector<double> means_, served_;
    std::optional<DeviceArrays> device_;
};
