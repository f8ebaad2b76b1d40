// Stops, the streets between them, and the trips that people want to make.
#pragma once

#include <map>
#include <string>
#include <vector>

struct Demand {
    int from, to;
    double trips;
};

struct City {
    std::vector<std::string> names;
    // links[a][b] is the minutes from stop a to its neighbour b. Every link runs both ways.
    std::vector<std::map<int, float>> links;
    std::vector<Demand> demand;
};

// A city with no demand. A link that is listed in one direction takes as long in the other.
City read_links(const std::string &path);

City read_city(const std::string &links_path, const std::string &demand_path);

// A grid of streets with random travel times and demand. It is the same for the same seed.
City make_city(unsigned seed);
