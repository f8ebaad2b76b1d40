// Sets of bus routes, and how a search makes and changes them.
#pragma once

#include "city.hpp"

#include <random>

// Stops, each linked to the next. Buses run both ways.
using Route = std::vector<int>;
using RouteSet = std::vector<Route>;

// Makes routes that pass no stop twice.
class Planner {
public:
    Planner(const City &city, std::size_t routes, std::size_t max_stops, unsigned seed)
        : city_(city), routes_(routes), max_stops_(max_stops), random_(seed) {}

    RouteSet random_set();
    void mutate(RouteSet &set);

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }
    void extend(Route &route);

    const City &city_;
    std::size_t routes_, max_stops_;
    std::mt19937 random_;
};
