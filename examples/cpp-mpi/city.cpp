#include "city.hpp"

#include "table.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>

// Labels each stop with the first stop that links lead to from it.
static std::vector<int> networks(const City &city) {
    std::vector<int> labels(city.links.size(), -1);
    for (int first = 0; first < static_cast<int>(labels.size()); first++) {
        for (std::vector<int> waiting{first}; !waiting.empty();) {
            const int stop = waiting.back();
            waiting.pop_back();
            if (labels[stop] >= 0) continue;
            labels[stop] = first;
            for (const auto &link : city.links[stop]) waiting.push_back(link.first);
        }
    }
    return labels;
}

City read_links(const std::string &path) {
    City city;
    std::map<std::string, int> stops;
    const auto add_stop = [&](const std::string &name) {
        const auto [stop, is_new] = stops.emplace(name, static_cast<int>(stops.size()));
        if (is_new) {
            city.names.push_back(name);
            city.links.emplace_back();
        }
        return stop->second;
    };
    for (const Entry &link : read_table(path, "travel_time")) {
        if (link.from == link.to) continue;
        const int from = add_stop(link.from), to = add_stop(link.to);
        const auto minutes = static_cast<float>(link.value);
        float &quickest = city.links[from].emplace(to, minutes).first->second;
        quickest = std::min(quickest, minutes);
    }
    for (int from = 0; from < static_cast<int>(city.links.size()); from++) {
        for (const auto &[to, minutes] : city.links[from]) city.links[to].emplace(from, minutes);
    }
    if (city.links.empty()) throw std::runtime_error(path + " has no links");
    return city;
}

City read_city(const std::string &links_path, const std::string &demand_path) {
    City city = read_links(links_path);
    std::map<std::string, int> stops;
    for (const std::string &name : city.names) stops.emplace(name, static_cast<int>(stops.size()));
    const std::vector<int> network = networks(city);
    for (const Entry &wish : read_table(demand_path, "demand")) {
        if (wish.value == 0 || wish.from == wish.to) continue;
        for (const std::string &name : {wish.from, wish.to}) {
            if (!stops.count(name)) throw std::runtime_error(wish.place + ": no link has the stop \"" + name + '"');
        }
        if (network[stops[wish.from]] != network[stops[wish.to]]) {
            throw std::runtime_error(wish.place + ": no links lead from " + wish.from + " to " + wish.to +
                                     "; is a stop of " + links_path + " spelt in two ways?");
        }
        city.demand.push_back({stops[wish.from], stops[wish.to], wish.value});
    }
    if (city.demand.empty()) throw std::runtime_error(demand_path + " has no trips");
    return city;
}

City make_city(unsigned seed) {
    constexpr int width = 6, stops = width * 5;
    std::mt19937 random(seed);
    City city;
    city.links.resize(stops);
    const auto link = [&](int a, int b) {
        city.links[a][b] = city.links[b][a] = static_cast<float>(2 + random() % 7);
    };
    for (int stop = 0; stop < stops; stop++) {
        city.names.push_back(static_cast<char>('A' + stop / width) + std::to_string(1 + stop % width));
        if (stop % width > 0) link(stop, stop - 1);
        if (stop >= width) link(stop, stop - width);
        for (int to = 0; to < stops; to++) {
            if (to != stop) city.demand.push_back({stop, to, static_cast<double>(1 + random() % 50)});
        }
    }
    return city;
}
