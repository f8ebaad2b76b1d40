// Searches for the bus routes that give a city the shortest mean travel time. Each MPI rank evolves
// a population of route sets, and the ranks share their best one every few generations.
#include "routes.hpp"

#include <mpi.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>

namespace {

const char usage[] =
    "usage: transit [LINKS.csv DEMAND.csv] [--routes 6] [--stops 10] [--population 100]\n"
    "               [--generations 200] [--seed 1]\n"
    "LINKS.csv has from,to,travel_time and DEMAND.csv has from,to,demand. Without them a city is made.";

constexpr unsigned generations_between_shares = 10;

struct Settings {
    std::vector<std::string> files;
    unsigned routes = 6, stops = 10, population = 100, generations = 200, seed = 1;
};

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

struct Candidate {
    RouteSet set;
    Score score;
};

Candidate best_of_all_ranks(const std::vector<RouteSet> &population, const std::vector<Score> &scores, int ranks) {
    const auto mine = std::min_element(scores.begin(), scores.end());
    std::vector<Score> bests(ranks);
    MPI_Allgather(&*mine, 2, MPI_DOUBLE, bests.data(), 2, MPI_DOUBLE, MPI_COMM_WORLD);
    const int winner = static_cast<int>(std::min_element(bests.begin(), bests.end()) - bests.begin());

    Candidate best{population[mine - scores.begin()], bests[winner]};
    for (Route &route : best.set) {
        int stops = static_cast<int>(route.size());
        MPI_Bcast(&stops, 1, MPI_INT, winner, MPI_COMM_WORLD);
        route.resize(stops);
        MPI_Bcast(route.data(), stops, MPI_INT, winner, MPI_COMM_WORLD);
    }
    return best;
}

Candidate search(Planner &planner, const Settings &settings, int ranks) {
    std::vector<RouteSet> population(settings.population), children(settings.population);
    for (RouteSet &set : population) set = planner.random_set();
    std::vector<Score> scores = planner.score(population);

    for (unsigned generation = 1; generation <= settings.generations; generation++) {
        for (std::size_t at = 0; at < children.size(); at++) children[at] = planner.mutated(population[at]);
        const std::vector<Score> child_scores = planner.score(children);
        for (std::size_t at = 0; at < children.size(); at++) {
            if (scores[at] < child_scores[at]) continue;
            population[at] = children[at];
            scores[at] = child_scores[at];
        }
        if (generation % generations_between_shares == 0) {
            const Candidate best = best_of_all_ranks(population, scores, ranks);
            const auto worst = std::max_element(scores.begin(), scores.end()) - scores.begin();
            population[worst] = best.set;
            scores[worst] = best.score;
        }
    }
    return best_of_all_ranks(population, scores, ranks);
}

void print_routes(const City &city, const Candidate &best) {
    std::printf("mean travel time %.3f minutes, %.2f%% of trips unserved\n", best.score.minutes,
                100 * best.score.unserved);
    for (const Route &route : best.set) {
        std::string line;
        for (const int stop : route) line += (line.empty() ? "  " : " - ") + city.names[stop];
        std::puts(line.c_str());
    }
}

}  // namespace

int main(int argc, char **argv) {
    const auto asks_for_help = [](const std::string &word) { return word == "--help" || word == "-h"; };
    if (std::any_of(argv + 1, argv + argc, asks_for_help)) {
        std::puts(usage);
        return 0;
    }
    // ferrokern has threads of its own, which never call MPI.
    int threading, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    try {
        const Settings settings = parse_settings(argc, argv);
        const City city = settings.files.empty() ? make_city(settings.seed)
                                                 : read_city(settings.files[0], settings.files[1]);
        Planner planner(city, settings.routes, settings.stops, settings.seed * ranks + rank);
        const Candidate best = search(planner, settings, ranks);
        if (rank == 0) {
            std::printf("%d rank(s) scored %llu route sets on the %s\n", ranks,
                        (settings.generations + 1ULL) * settings.population * ranks,
                        planner.backend() == FK_BACKEND_CUDA ? "GPU" : "CPU");
            print_routes(city, best);
        }
    } catch (const std::exception &error) {
        std::fprintf(stderr, "transit: %s\n", error.what());
        // The other ranks may be waiting for this one.
        if (ranks > 1) MPI_Abort(MPI_COMM_WORLD, 1);
        MPI_Finalize();
        return 1;
    }
    MPI_Finalize();
}
