#include "routes.hpp"

#include <algorithm>

constexpr float no_edge = ferrokern::no_edge<float>;

// Walks on from the last stop, until the route is full or has nowhere new to go.
void Planner::extend(Route &route) {
    if (route.empty()) route.push_back(static_cast<int>(below(city_.links.size())));
    while (route.size() < max_stops_) {
        std::vector<int> choices;
        for (const auto &link : city_.links[route.back()]) {
            if (std::find(route.begin(), route.end(), link.first) == route.end()) choices.push_back(link.first);
        }
        if (choices.empty()) return;
        route.push_back(choices[below(choices.size())]);
    }
}

RouteSet Planner::random_set() {
    RouteSet set(routes_);
    for (Route &route : set) extend(route);
    return set;
}

// Cuts one route back from either end, and lets it grow again from either end.
RouteSet Planner::mutated(RouteSet set) {
    Route &route = set[below(set.size())];
    if (below(2)) std::reverse(route.begin(), route.end());
    route.resize(below(route.size()));
    if (below(2)) std::reverse(route.begin(), route.end());
    extend(route);
    return set;
}

Planner::StopVertices Planner::vertices_of_stops(const RouteSet &set) const {
    StopVertices stops(city_.links.size());
    for (std::size_t route = 0; route < routes_; route++) {
        std::size_t vertex = route * max_stops_;
        for (const int stop : set[route]) stops[stop].push_back(vertex++);
    }
    return stops;
}

void Planner::write_graph(const RouteSet &set, float *weights) const {
    const std::size_t n = vertices();
    for (std::size_t route = 0; route < routes_; route++) {
        for (std::size_t at = 1; at < set[route].size(); at++) {
            const std::size_t vertex = route * max_stops_ + at;
            const int before = set[route][at - 1], stop = set[route][at];
            weights[(vertex - 1) * n + vertex] = city_.links[before].at(stop);
            weights[vertex * n + vertex - 1] = city_.links[stop].at(before);
        }
    }
    for (const auto &platforms : vertices_of_stops(set)) {
        for (const std::size_t from : platforms) {
            for (const std::size_t to : platforms) weights[from * n + to] = from == to ? 0 : transfer_minutes;
        }
    }
}

Score Planner::read_score(const RouteSet &set, const float *distances) const {
    const StopVertices stops = vertices_of_stops(set);
    double served = 0, unserved = 0, minutes = 0;
    for (const Demand &wish : city_.demand) {
        float quickest = no_edge;
        for (const std::size_t from : stops[wish.from]) {
            for (const std::size_t to : stops[wish.to]) {
                quickest = std::min(quickest, distances[from * vertices() + to]);
            }
        }
        (quickest == no_edge ? unserved : served) += wish.trips;
        if (quickest != no_edge) minutes += wish.trips * quickest;
    }
    return {unserved / (served + unserved), served > 0 ? minutes / served : 0};
}

std::vector<Score> Planner::score(const std::vector<RouteSet> &population) {
    const std::size_t count = population.size(), cells = vertices() * vertices();
    graphs_.assign(count * cells, no_edge);
    for (std::size_t set = 0; set < count; set++) write_graph(population[set], &graphs_[set * cells]);

    const ferrokern::BatchReport batch = context_.floyd_warshall_batch(count, vertices(), graphs_);
    if (batch.first_failure) throw *batch.first_failure;
    backend_ = batch.backend;

    std::vector<Score> scores;
    for (std::size_t set = 0; set < count; set++) scores.push_back(read_score(population[set], &graphs_[set * cells]));
    return scores;
}
