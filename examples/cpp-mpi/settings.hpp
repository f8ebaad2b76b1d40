// The command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

extern const char usage[];

struct Settings {
    // The links and the demand, or neither.
    std::vector<std::string> files;
    // A file of route sets to score, in place of a search.
    std::optional<std::string> score;
    unsigned routes = 6, stops = 10, population = 100, generations = 200, seed = 1;
};

bool asks_for_help(int argc, char **argv);

Settings parse_settings(int argc, char **argv);
