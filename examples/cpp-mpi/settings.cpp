#include "settings.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <stdexcept>

const char usage[] =
    "usage: transit [LINKS.csv DEMAND.csv] [--routes 6] [--stops 10] [--population 100]\n"
    "               [--generations 200] [--seed 1]\n"
    "       transit [LINKS.csv DEMAND.csv] --score ROUTES.txt\n"
    "Searches for good bus routes, or scores those in ROUTES.txt: one route a line, such as 1-2-3.\n"
    "LINKS.csv has from,to,travel_time and DEMAND.csv has from,to,demand. Without them a city is made.";

bool asks_for_help(int argc, char **argv) {
    return std::any_of(argv + 1, argv + argc, [](const std::string &word) { return word == "--help" || word == "-h"; });
}

Settings parse_settings(int argc, char **argv) {
    Settings settings;
    struct Option { unsigned &value, least, most; };
    const std::map<std::string, Option> options = {
        {"--routes", {settings.routes, 1, 1000}},
        {"--stops", {settings.stops, 2, 1000}},
        {"--population", {settings.population, 1, 1000000}},
        {"--generations", {settings.generations, 0, 1000000000}},
        {"--seed", {settings.seed, 0, 1000000000}},
    };
    for (int at = 1; at < argc; at++) {
        if (argv[at][0] != '-') {
            settings.files.push_back(argv[at]);
            continue;
        }
        if (argv[at] == std::string("--score")) {
            if (++at == argc) throw std::runtime_error("--score takes a file of routes");
            settings.score = argv[at];
            continue;
        }
        const auto found = options.find(argv[at]);
        if (found == options.end()) throw std::runtime_error(argv[at] + std::string(" is no option\n") + usage);
        const auto &[name, option] = *found;
        const char *text = ++at < argc ? argv[at] : "";
        const auto [end, failure] = std::from_chars(text, text + std::strlen(text), option.value);
        if (failure != std::errc() || *end || option.value < option.least || option.value > option.most) {
            throw std::runtime_error(name + " takes a number from " + std::to_string(option.least) + " to " +
                                     std::to_string(option.most));
        }
    }
    if (!settings.files.empty() && settings.files.size() != 2) throw std::runtime_error(usage);
    return settings;
}
