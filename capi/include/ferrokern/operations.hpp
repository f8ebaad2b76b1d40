// The operations that a Context and a Stream share. Include <ferrokern.hpp>.
#ifndef FERROKERN_OPERATIONS_HPP
#define FERROKERN_OPERATIONS_HPP

#include "describe.hpp"

#include <utility>

namespace ferrokern::detail {

// Where a call runs.
struct Place {
    const fk_context *context;
    void *stream;
};

template <class T, bool OnDevice>
fk_error try_solve(Place place, View<T, OnDevice> dist, std::int32_t *predecessors, fk_array statuses,
                   const Progress &progress) {
    static_assert(is_weight<T>, "ferrokern: distances are int32_t, float or double, and not const");
    auto options = default_options<fk_solve_options>();
    options.stream = place.stream;
    options.statuses = statuses;
    if (predecessors) {
        options.predecessors = output<std::int32_t>(View<std::int32_t, OnDevice>{predecessors, 1, dist.size()});
    }
    Callbacks callbacks(progress);
    callbacks.attach(options);
    const fk_array matrix = output<T>(dist);
    const fk_error error = try_call<fk_floyd_warshall>(place.context, &matrix, &options);
    callbacks.rethrow();
    return error;
}

template <class T, bool OnDevice, class Predecessors>
Report solve(Place place, View<T, OnDevice> dist, Predecessors &predecessors, const Progress &progress) {
    check_square(dist);
    return report(checked(try_solve(place, dist, predecessors_in<OnDevice>(predecessors, 1, dist.rows), {}, progress)));
}

template <class T, bool OnDevice, class Predecessors>
BatchReport solve_batch(Place place, std::size_t count, std::size_t n, View<T, OnDevice> dist,
                        Predecessors &predecessors, const Progress &progress) {
    check_batch(dist, count, n);
    std::vector<std::int32_t> statuses(count);
    const View<T, OnDevice> stacked{dist.data, count * n, count > 0 ? n : 0};
    BatchReport batch = batch_report(try_solve(place, stacked, predecessors_in<OnDevice>(predecessors, count, n),
                                               output<std::int32_t>(view(statuses)), progress));
    batch.statuses = std::move(statuses);
    return batch;
}

template <class A, class B, class T, bool OnDevice>
Report minplus(Place place, View<A, OnDevice> a, View<B, OnDevice> b, View<T, OnDevice> c) {
    static_assert(is_weight<T>, "ferrokern: a product is int32_t, float or double, and not const");
    auto options = default_options<fk_minplus_options>();
    options.stream = place.stream;
    const fk_array left = input<T>(a), right = input<T>(b), product = output<T>(c);
    return report(call<fk_minplus>(place.context, &left, &right, &product, &options));
}

}  // namespace ferrokern::detail

#endif
