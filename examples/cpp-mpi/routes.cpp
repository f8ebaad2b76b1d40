#include "routes.hpp"

#include <algorithm>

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
void Planner::mutate(RouteSet &set) {
    Route &route = set[below(set.size())];
    if (below(2)) std::reverse(route.begin(), route.end());
    route.resize(below(route.size()));
    if (below(2)) std::reverse(route.begin(), route.end());
    extend(route);
}
