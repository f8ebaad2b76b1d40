// Reads route sets that someone has drawn up.
#pragma once

#include "routes.hpp"

struct RouteFile {
    // A set with no title has an empty one.
    std::vector<std::string> titles;
    std::vector<RouteSet> sets;
};

// A line is a route: the names of its stops, with hyphens, commas, semicolons, tabs or spaces between
// them. In a file of several sets, each starts with a title line and a line with its number of routes.
RouteFile read_routes(const std::string &path, const City &city);
