#include "search.hpp"

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <exception>

namespace {

// The first and the last temperature, as shares of the mean travel time over the number of routes.
constexpr double hottest = 0.004, coldest = 0.0002;
// Changes that are applied together spoil each other, so there is about one for so many routes.
constexpr unsigned routes_for_a_change = 6;

// One thread proposes changes more slowly than a GPU scores them. The number is fixed, so that the
// search does not depend on the threads.
constexpr int planners_for_a_gpu = 30;

// A change that has passed, as numbers to send: its merit, and then twice a place, a length and stops.
struct Offer {
    std::vector<double> &numbers;
    std::size_t start;

    void write(double merit, const Change &change) const {
        double *number = &numbers[start];
        *number++ = merit;
        for (int side : {0, 1}) {
            const std::size_t length = change.places[side] < 0 ? 0 : change.routes[side].size();
            *number++ = change.places[side];
            *number++ = static_cast<double>(length);
            number = std::copy_n(change.routes[side].begin(), length, number);
        }
    }

    Change read() const {
        Change change;
        const double *number = &numbers[start + 1];
        for (int side : {0, 1}) {
            const auto length = static_cast<std::size_t>(number[1]);
            change.places[side] = static_cast<int>(number[0]);
            change.routes[side].assign(number + 2, number + 2 + length);
            number += 2 + length;
        }
        return change;
    }
};

// The places of the merits that are above 0, with the highest first.
std::vector<std::size_t> ranked(const std::vector<double> &merits, std::size_t step) {
    std::vector<std::size_t> order;
    for (std::size_t at = 0; at < merits.size(); at += step) {
        if (merits[at] > 0) order.push_back(at);
    }
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return merits[a] > merits[b]; });
    return order;
}

// Shares each rank's best changes, and applies up to `most` of them. None may split the stops further.
void apply_best(RouteSet &set, std::size_t stops, const std::vector<Change> &changes, const std::vector<double> &merits,
                std::size_t most, std::size_t longest, int ranks) {
    const std::size_t length = 5 + 2 * longest, offers = 2 * most;
    std::vector<double> own(offers * length), all(own.size() * ranks);
    const std::vector<std::size_t> order = ranked(merits, 1);
    for (std::size_t at = 0; at < std::min(offers, order.size()); at++) {
        Offer{own, at * length}.write(merits[order[at]], changes[order[at]]);
    }
    const int count = static_cast<int>(own.size());
    MPI_Allgather(own.data(), count, MPI_DOUBLE, all.data(), count, MPI_DOUBLE, MPI_COMM_WORLD);

    const bool was_whole = count_pieces(set, stops) == 1;
    std::vector<bool> is_changed(set.size());
    for (const std::size_t start : ranked(all, length)) {
        Change change = Offer{all, start}.read();
        const auto [first, second] = change.places;
        if (first < 0 || is_changed[first] || (second >= 0 && is_changed[second])) continue;
        change.exchange_with(set);
        // The merit of a change to a set in pieces counts them, but holds only for that change alone.
        if (!was_whole) return;
        if (count_pieces(set, stops) > 1) {
            change.exchange_with(set);
            continue;
        }
        is_changed[first] = is_changed[second < 0 ? first : second] = true;
        if (--most == 0) return;
    }
}

}  // namespace

Found search(Planner &planner, Scorer &scorer, const Settings &settings) {
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const double start = MPI_Wtime();
    planner.seed(settings.seed);
    RouteSet set = planner.random_set(settings.routes);
    planner.seed(settings.seed * ranks + rank + 1);
    const int count = scorer.on_gpu() ? planners_for_a_gpu : 1;
    std::vector<Planner> planners(count, planner);
    for (Planner &each : planners) each.seed(static_cast<unsigned>(planner.fraction() * 4e9));

    // The first changes nothing, and so gives the set's own score.
    std::vector<Change> changes(1 + settings.population_on(scorer.on_gpu())), next = changes;
    const auto propose = [&](int part, std::vector<Change> &all) {
        const auto start_of = [&](int index) { return 1 + (all.size() - 1) * index / count; };
        for (std::size_t at = start_of(part); at < start_of(part + 1); at++) planners[part].propose(set, all[at]);
    };
    std::vector<double> merits(changes.size());
    const std::size_t stops = scorer.stops(), most = 1 + settings.routes / routes_for_a_change;
    Found best{};
    double lowest = HUGE_VAL, done = 0;
    for (unsigned generation = 0;; generation++) {
        // While a GPU scores, the next changes are proposed. They are then a generation old, but are
        // scored against the set as it is.
        if (generation > 0 && scorer.on_gpu()) changes.swap(next);
        else for (int part = 0; part < count; part++) propose(part, changes);
        std::vector<Score> scores;
        std::exception_ptr failure;
#pragma omp parallel if (scorer.on_gpu()) num_threads(std::min(count + 1, scorer.threads()))
        {
#pragma omp master
            try {
                scores = scorer.score(set, changes);
            } catch (...) {
                failure = std::current_exception();
            }
#pragma omp for schedule(dynamic)
            for (int part = 0; part < (scorer.on_gpu() ? count : 0); part++) propose(part, next);
        }
        if (failure) std::rethrow_exception(failure);
        best.sets_scored += static_cast<double>(changes.size() - 1);

        // Trips and stops with no service outweigh any travel time.
        const auto cost = [&](const Score &score, int pieces) {
            return score.minutes + scorer.longest_trip() * (score.unserved * 1e6 + pieces - 1);
        };
        const int pieces = count_pieces(set, stops);
        const double own = cost(scores[0], pieces);
        if (own < lowest) lowest = own, best.set = set, best.score = scores[0];
        if (settings.generations) done = *settings.generations ? generation / double(*settings.generations) : 1;
        if (settings.seconds) done = std::max(done, (MPI_Wtime() - start) / *settings.seconds);
        MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (done >= 1) break;

        const double temperature = scores[0].minutes / settings.routes * hottest * std::pow(coldest / hottest, done);
        for (std::size_t at = 1; at < changes.size(); at++) {
            int changed_pieces = 1;
            if (pieces > 1) {
                changes[at].exchange_with(set);
                changed_pieces = count_pieces(set, stops);
                changes[at].exchange_with(set);
            }
            merits[at] = own - cost(scores[at], changed_pieces) - temperature * std::log1p(-planner.fraction());
        }
        apply_best(set, stops, changes, merits, most, std::min<std::size_t>(settings.stops, stops), ranks);
    }
    MPI_Allreduce(MPI_IN_PLACE, &best.sets_scored, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return best;
}
