// Searches for the bus routes that give a city the shortest mean travel time, or scores given ones.
// Each MPI rank evolves a population of route sets, and the ranks share their best one every few
// generations.
#include "rank_context.hpp"
#include "route_file.hpp"
#include "scorer.hpp"
#include "settings.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdio>

namespace {

constexpr unsigned generations_between_shares = 10;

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

Candidate search(Planner &planner, Scorer &scorer, const Settings &settings, int ranks) {
    std::vector<RouteSet> population(settings.population), children;
    for (RouteSet &set : population) set = planner.random_set();
    std::vector<Score> scores = scorer.score(population);

    for (unsigned generation = 1; generation <= settings.generations; generation++) {
        children = population;
        for (RouteSet &child : children) planner.mutate(child);
        const std::vector<Score> child_scores = scorer.score(children);
        for (std::size_t at = 0; at < children.size(); at++) {
            if (scores[at] < child_scores[at]) continue;
            population[at].swap(children[at]);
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

void print_score(const Scorer &scorer, const RouteSet &set, const Score &score, int decimals) {
    const auto [none, one, more] = scorer.shares_by_changes(set);
    std::printf("mean travel time %.*f minutes, %.2f%% of trips unserved\n", decimals, score.minutes,
                100 * score.unserved);
    std::printf("%.2f%% of trips with no change, %.2f%% with one, %.2f%% with two or more\n", 100 * none,
                100 * one, 100 * more);
}

void search_and_print(const ferrokern::Context &context, const City &city, const Settings &settings, int rank, int ranks) {
    Planner planner(city, settings.routes, settings.stops, settings.seed * ranks + rank);
    Scorer scorer(context, city, settings.population);
    const double start = MPI_Wtime();
    const Candidate best = search(planner, scorer, settings, ranks);
    if (rank != 0) return;

    const double sets = (settings.generations + 1.0) * settings.population * ranks;
    std::printf("%d rank(s) scored %.0f route sets on the %s, %.0f a second\n", ranks, sets,
                scorer.on_gpu() ? "GPU" : "CPU", sets / (MPI_Wtime() - start));
    print_score(scorer, best.set, best.score, 3);
    for (const Route &route : best.set) {
        std::string line;
        for (const int stop : route) line += (line.empty() ? "  " : " - ") + city.names[stop];
        std::puts(line.c_str());
    }
}

// Published scores have four decimals.
void score_and_print(const ferrokern::Context &context, const City &city, const RouteFile &file) {
    Scorer scorer(context, city, file.sets.size());
    const std::vector<Score> scores = scorer.score(file.sets);
    for (std::size_t set = 0; set < scores.size(); set++) {
        if (set > 0) std::puts("");
        if (!file.titles[set].empty()) std::puts(file.titles[set].c_str());
        print_score(scorer, file.sets[set], scores[set], 4);
    }
}

}  // namespace

int main(int argc, char **argv) {
    if (asks_for_help(argc, argv)) {
        std::puts(usage);
        return 0;
    }
    // ferrokern has threads of its own, which never call MPI.
    int threading, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    try {
        const ferrokern::Context context = context_for_rank(MPI_COMM_WORLD);
        const Settings settings = parse_settings(argc, argv);
        const City city = settings.files.empty() ? make_city(settings.seed)
                                                 : read_city(settings.files[0], settings.files[1]);
        if (!settings.score) search_and_print(context, city, settings, rank, ranks);
        else if (rank == 0) score_and_print(context, city, read_routes(*settings.score, city));
    } catch (const std::exception &error) {
        std::fprintf(stderr, "transit: %s\n", error.what());
        // The other ranks may be waiting for this one.
        if (ranks > 1) MPI_Abort(MPI_COMM_WORLD, 1);
        MPI_Finalize();
        return 1;
    }
    MPI_Finalize();
}
