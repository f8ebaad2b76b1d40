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

struct Score {
    // The share of all trips that cannot be made.
    double unserved;
    // The demand-weighted mean travel time of the others, and 0 if there are none.
    double minutes;
};

class Scorer {
public:
    static constexpr float change_minutes = 5;

    // It takes the context's GPU if there is one.
    Scorer(const ferrokern::Context &context, const City &city);

    // That of the set after each of the changes by itself.
    std::vector<Score> score(const RouteSet &set, const std::vector<Change> &changes);

    // The shares of all trips that are made with 0, 1, and 2 or more changes. Of equally quick ways,
    // people take the one with the fewest.
    std::array<double, 3> shares_by_changes(const RouteSet &set) const;

    bool on_gpu() const { return device_.has_value(); }
    int threads() const { return static_cast<int>(context_.settings().threads); }
    std::size_t stops() const { return stops_; }
    // No trip takes more minutes.
    double longest_trip() const { return longest_trip_; }

private:
    // A batch's graphs are built, solved and averaged on the GPU. Routes go up, and two numbers for each
    // set come back.
    struct DeviceArrays {
        ferrokern::DeviceBuffer<float> link_minutes, graphs;
        ferrokern::DeviceBuffer<double> demand, means, served;
        ferrokern::DeviceBuffer<std::int32_t> records;
    };

    // One of the three quickest rides between two stops, since a change takes away two routes at most.
    struct Ride {
        float weight;
        int place;
    };

    void open_device();
    template <class Take>
    void for_each_ride(const Route &route, Take take) const;
    void average_on_host(const RouteSet &set, const Change *changes, std::size_t count);
    void average_on_device(const RouteSet &set, const Change *changes, std::size_t count);

    const std::size_t stops_, cells_;
    ferrokern::Context context_;
    // The city's links as a matrix, which is quicker to look up.
    std::vector<float> link_minutes_;
    // The trips from each stop to each other, and their sum.
    std::vector<double> demand_;
    double trips_ = 0, longest_trip_ = 0;
    // For each set of a batch: its graph, the mean of its distances, and the trips that it serves.
    std::vector<float> graphs_;
    std::vector<double> means_, served_;
    std::vector<std::array<Ride, 3>> rides_;
    std::vector<std::int32_t> records_;
    std::optional<DeviceArrays> device_;
};
