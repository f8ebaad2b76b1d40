// Contexts, and the operations on host memory. Include <ferrokern.hpp>.
#ifndef FERROKERN_CONTEXT_HPP
#define FERROKERN_CONTEXT_HPP

#include "operations.hpp"

#include <limits>
#include <memory>

namespace ferrokern {

// No edge in the input, and unreachable in the result.
template <class T>
inline constexpr T no_edge = std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                                  : std::numeric_limits<T>::max();

// The number of GPUs that the driver sees, and 0 if there is no working driver.
inline std::size_t gpu_count() { return fk_gpu_count(); }

// A context's settings, with the defaults filled in.
struct Settings {
    fk_backend backend;
    std::size_t device, threads;
};

// Runs operations on host memory, and returns when they are done. Copies share one fk_context, and
// any number of threads may use it.
class Context {
public:
    // The process's default context, which the FERROKERN_ variables set up.
    Context() = default;

    explicit Context(fk_backend backend, std::size_t device = FK_DEFAULT_DEVICE, std::size_t threads = 0) {
        fk_context *created = nullptr;
        detail::call<fk_context_create>(backend, device, threads, &created);
        handle_.reset(created, fk_context_destroy);
    }

    const fk_context *get() const { return handle_.get(); }

    Settings settings() const {
        std::int32_t backend = 0;
        std::size_t device = 0, threads = 0;
        detail::call<fk_context_settings>(get(), &backend, &device, &threads);
        return {static_cast<fk_backend>(backend), device, threads};
    }

    template <class A, class B, class Out>
    Report add(const A &a, const B &b, Out &&out) const {
        const auto first = detail::on_host(a);
        const auto second = detail::on_host(b);
        const auto sum = detail::on_host(out);
        detail::check_add(first, second, sum);
        return detail::report(detail::call<fk_add_u8, fk_add_i32, fk_add_i64, fk_add_f32, fk_add_f64>(
            get(), sum.size(), first.data, second.data, sum.data));
    }

    // There is a weight for each cell, or one row or column of them for all. counted gets the weight
    // that each mean counted.
    template <class A, class Out, class Weights = std::nullptr_t, class Counted = std::nullptr_t>
    Report mean(const A &a, fk_over over, Out &&out, const Weights &weights = nullptr, Cells cells = Cells::all,
                Counted &&counted = nullptr) const {
        return detail::mean(place(), detail::on_host(a), over, detail::on_host(out), weights, cells, counted);
    }

    // The mean of every element.
    template <class A>
    double mean(const A &a) const {
        double out[1];
        mean(a, FK_ALL, out);
        return out[0];
    }

    // Lowers each c[i][j] to the least a[i][k] + b[k][j].
    template <class A, class B, class C>
    Report minplus(const A &a, const B &b, C &&c) const {
        return detail::minplus(place(), detail::on_host(a), detail::on_host(b), detail::on_host(c));
    }

    template <class Dist, class Predecessors = std::nullptr_t>
    Report floyd_warshall(Dist &&dist, Predecessors &&predecessors = nullptr, const Progress &progress = {}) const {
        return detail::solve(place(), detail::on_host(dist), predecessors, progress);
    }

    template <class Dist, class Predecessors = std::nullptr_t>
    BatchReport floyd_warshall_batch(std::size_t count, std::size_t n, Dist &&dist,
                                     Predecessors &&predecessors = nullptr, const Progress &progress = {}) const {
        return detail::solve_batch(place(), count, n, detail::on_host(dist), predecessors, progress);
    }

private:
    detail::Place place() const { return {get(), nullptr}; }

    std::shared_ptr<fk_context> handle_;
};

// The vertices of a shortest path, `from` and `to` included; empty if there is none.
template <class Predecessors>
std::vector<std::int32_t> shortest_path(const Predecessors &predecessors, std::size_t n,
                                        std::size_t from, std::size_t to) {
    const auto tree = detail::predecessors_in<false>(predecessors, 1, n);
    std::vector<std::int32_t> path(n);
    std::size_t length = 0;
    detail::call<fk_shortest_path>(n, tree, from, to, path.data(), &length);
    path.resize(length);
    return path;
}

}  // namespace ferrokern

#endif
