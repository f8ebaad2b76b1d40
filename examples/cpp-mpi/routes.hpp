// Sets of bus routes: how they are made, changed and scored.
#pragma once

#include "city.hpp"

#include <ferrokern.hpp>

#include <random>
#include <tuple>

// Different stops, each linked to the next. Buses run both ways.
using Route = std::vector<int>;
using RouteSet = std::vector<Route>;

struct Score {
    // The share of all trips that cannot be made.
    double unserved;
    // The demand-weighted mean travel time of the others.
    double minutes;

    bool operator<(const Score &other) const {
        return std::tie(unserved, minutes) < std::tie(other.unserved, other.minutes);
    }
};

class Planner {
public:
    static constexpr float transfer_minutes = 5;

    Planner(const City &city, std::size_t routes, std::size_t max_stops, unsigned seed)
        : city_(city), routes_(routes), max_stops_(max_stops), random_(seed) {}

    RouteSet random_set();
    RouteSet mutated(RouteSet set);

    // One batched call for the whole population.
    std::vector<Score> score(const std::vector<RouteSet> &population);

    // Where the last scores were worked out.
    fk_backend backend() const { return backend_; }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }
    void extend(Route &route);

    // A set's graph has a vertex for each stop of each route.
    std::size_t vertices() const { return routes_ * max_stops_; }
    using StopVertices = std::vector<std::vector<std::size_t>>;
    StopVertices vertices_of_stops(const RouteSet &set) const;
    void write_graph(const RouteSet &set, float *weights) const;
    Score read_score(const RouteSet &set, const float *distances) const;

    const City &city_;
    std::size_t routes_, max_stops_;
    std::mt19937 random_;
    ferrokern::Context context_;
    std::vector<float> graphs_;
    fk_backend backend_ = FK_BACKEND_DEFAULT;
};
