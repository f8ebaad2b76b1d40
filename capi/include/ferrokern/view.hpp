// Borrowed arrays in C++, and the checks of their sizes. Include <ferrokern.hpp>.
#ifndef FERROKERN_VIEW_HPP
#define FERROKERN_VIEW_HPP

#include "outcome.hpp"

#include <iterator>

namespace ferrokern {

// A row-major matrix that someone else owns. A plain array is one row.
template <class T, bool OnDevice = false>
struct View {
    T *data = nullptr;
    std::size_t rows = 0;
    std::size_t cols = 0;
    // From one row to the next; 0 means no padding.
    std::size_t pitch_bytes = 0;

    using Element = std::remove_const_t<T>;

    std::size_t size() const { return rows * cols; }
    bool dense() const { return rows <= 1 || pitch_bytes == 0 || pitch_bytes == cols * sizeof(T); }
};

template <class T>
using DeviceView = View<T, true>;

template <class T, bool OnDevice>
View<T, OnDevice> view(View<T, OnDevice> whole) {
    return whole;
}

// A vector, array, span or the like, as one row.
template <class Container>
auto view(Container &&container) -> View<std::remove_pointer_t<decltype(std::data(container))>> {
    return {std::data(container), 1, static_cast<std::size_t>(std::size(container))};
}

// A DeviceBuffer.
template <class Owner>
auto view(Owner &&owner) -> decltype(owner.view()) {
    return owner.view();
}

// A matrix at the start of an array, which is checked to hold it.
template <class Array>
auto view(Array &&array, std::size_t rows, std::size_t cols, std::size_t pitch_bytes = 0) {
    const auto whole = view(array);
    const std::size_t step = pitch_bytes ? pitch_bytes / sizeof *whole.data : cols;
    detail::require(step >= cols && pitch_bytes % sizeof *whole.data == 0,
                    "the pitch is in bytes: it must be whole elements, and at least a row");
    const bool fits =
        rows == 0 || cols == 0 || (cols <= whole.size() && rows - 1 <= (whole.size() - cols) / step);
    detail::require(whole.dense() && fits, "the array is too small for the matrix, or is padded");
    return decltype(view(array)){whole.data, rows, cols, pitch_bytes};
}

namespace detail {

template <bool OnDevice, class T, bool Where>
View<T, Where> located(View<T, Where> array) {
    static_assert(OnDevice == Where, "ferrokern: a Context takes host memory, a Stream device memory");
    return array;
}

template <class Array>
auto on_host(Array &&array) {
    return located<false>(view(array));
}

template <class Array>
auto on_device(Array &&array) {
    return located<true>(view(array));
}

// A plain array of the right size takes on the shape. The C library judges any other.
template <class Array>
auto shaped(Array &&array, std::size_t rows, std::size_t cols) {
    auto whole = view(array);
    const bool fits = cols == 0 ? whole.size() == 0 : whole.size() % cols == 0 && whole.size() / cols == rows;
    if (whole.rows == 1 && fits) whole = {whole.data, rows, cols};
    return whole;
}

// Whether an array is exactly `count` dense n x n matrices. No product here can overflow.
template <class Array>
bool holds_graphs(const Array &array, std::size_t count, std::size_t n) {
    const std::size_t size = array.size();
    if (count == 0 || n == 0) return size == 0;
    return array.dense() && size / n / n == count && size == count * n * n;
}

template <class A, class B, class Out>
void check_add(const A &a, const B &b, const Out &out) {
    require(a.size() == out.size() && b.size() == out.size() && a.dense() && b.dense() && out.dense(),
            "add needs three arrays of one length, with no padding");
}

template <class Matrix, class Out>
void check_mean(const Matrix &a, fk_over over, const Out &out) {
    const std::size_t means = over == FK_EACH_ROW ? a.rows : over == FK_EACH_COLUMN ? a.cols : 1;
    require(out.dense() && out.size() == means, "the output must hold one value for each mean");
}

template <class Matrix>
void check_square(const Matrix &dist) {
    require(dist.rows == dist.cols, "the distances must be a square matrix: use view(array, n, n)");
}

template <class Array>
void check_batch(const Array &dist, std::size_t count, std::size_t n) {
    require(holds_graphs(dist, count, n), "the distances must be count x n x n, with no padding");
}

// An optional array is left out by passing nullptr.
template <class Array>
inline constexpr bool is_left_out = std::is_null_pointer_v<std::decay_t<Array>>;

// Where predecessors go, or null if they are left out.
template <bool OnDevice, class Array>
auto predecessors_in([[maybe_unused]] Array &&array, [[maybe_unused]] std::size_t count,
                     [[maybe_unused]] std::size_t n) {
    if constexpr (is_left_out<Array>) {
        return nullptr;
    } else {
        const auto predecessors = located<OnDevice>(view(array));
        require(holds_graphs(predecessors, count, n),
                "the predecessors must be n x n for each graph, with no padding");
        return predecessors.data;
    }
}

}  // namespace detail
}  // namespace ferrokern

#endif
