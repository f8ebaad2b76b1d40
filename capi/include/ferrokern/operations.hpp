// The operations that a Context and a Stream share. Include <ferrokern.hpp>.
#ifndef FERROKERN_OPERATIONS_HPP
#define FERROKERN_OPERATIONS_HPP

#include "describe.hpp"

#include <utility>

namespace ferrokern {

// Which cells a mean counts. `finite` leaves out NaN, the infinities and no_edge<int32_t>.
enum class Cells { all, finite };

namespace detail {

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

template <class T, class Out, bool OnDevice, class Weights, class Counted>
Report mean(Place place, View<T, OnDevice> a, fk_over over, View<Out, OnDevice> out,
            [[maybe_unused]] const Weights &weights, Cells cells, [[maybe_unused]] Counted &counted) {
    using Element = std::remove_const_t<T>;
    static_assert(element<Element> != 0 && element<Element> != FK_I64, "ferrokern: mean does not take this element type");
    check_mean(a, over, out);
    auto options = default_options<fk_mean_options>();
    options.stream = place.stream;
    options.finite_only = cells == Cells::finite;
    if constexpr (!is_left_out<Weights>) {
        const auto given = located<OnDevice>(shaped(weights, a.rows, a.cols));
        using Weight = typename decltype(given)::Element;
        static_assert(is_weight<Weight>, "ferrokern: weights are int32_t, float or double");
        options.weights = input<Weight>(given);
    }
    if constexpr (!is_left_out<Counted>) options.counted = output<double>(located<OnDevice>(view(counted)));
    const fk_array matrix = input<Element>(a), means = output<double>(out);
    return report(call<fk_mean>(place.context, &matrix, over, &means, &options));
}

}  // namespace detail
}  // namespace ferrokern

#endif
