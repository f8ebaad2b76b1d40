// Device memory, and the operations on it. Include <ferrokern.hpp>.
#ifndef FERROKERN_DEVICE_HPP
#define FERROKERN_DEVICE_HPP

#include "context.hpp"

namespace ferrokern {

// Zeroed device memory. It can be moved but not copied, and may outlive its context.
template <class T>
class DeviceBuffer {
public:
    // One row.
    DeviceBuffer(const Context &context, std::size_t size) : rows_(1), cols_(size) {
        void *start = nullptr;
        detail::call<fk_cuda_malloc>(context.get(), row_bytes(), &start);
        memory_.reset(start);
    }

    // A matrix, with the pitch that suits the GPU.
    DeviceBuffer(const Context &context, std::size_t rows, std::size_t cols)
        : rows_(rows), cols_(cols) {
        void *start = nullptr;
        detail::call<fk_cuda_malloc_pitch>(context.get(), rows, row_bytes(), &start, &pitch_bytes_);
        memory_.reset(start);
    }

    DeviceView<T> view() { return {static_cast<T *>(memory_.get()), rows_, cols_, pitch_bytes_}; }

    DeviceView<const T> view() const {
        return {static_cast<const T *>(memory_.get()), rows_, cols_, pitch_bytes_};
    }

private:
    struct Free {
        void operator()(void *start) const { fk_cuda_free(start, nullptr); }
    };

    std::size_t row_bytes() const {
        detail::require(cols_ <= SIZE_MAX / sizeof(T), "the buffer is larger than any memory");
        return cols_ * sizeof(T);
    }

    std::unique_ptr<void, Free> memory_;
    std::size_t rows_, cols_, pitch_bytes_ = 0;
};

// Runs operations on device memory. add, a mean without weights and a copy within the device only
// enqueue.
class Stream {
public:
    // Borrows a CUstream or cudaStream_t; null is the default stream.
    explicit Stream(Context context = {}, void *stream = nullptr)
        : context_(std::move(context)), stream_(stream) {}

    // To, from or within the device. A dense array takes on the shape of the other one.
    template <class From, class To>
    void copy(const From &from, To &&to) const {
        copy_views(view(from), view(to));
    }

    void synchronize() const { detail::call<fk_cuda_synchronize>(context_.get(), stream_); }

    template <class A, class B, class Out>
    void add(const A &a, const B &b, Out &&out) const {
        const auto first = detail::on_device(a);
        const auto second = detail::on_device(b);
        const auto sum = detail::on_device(out);
        detail::check_add(first, second, sum);
        detail::call<fk_cuda_add_u8, fk_cuda_add_i32, fk_cuda_add_i64, fk_cuda_add_f32,
                     fk_cuda_add_f64>(context_.get(), stream_, sum.size(), first.data, second.data,
                                      sum.data);
    }

    template <class A, class Out, class Weights = std::nullptr_t, class Counted = std::nullptr_t>
    void mean(const A &a, fk_over over, Out &&out, const Weights &weights = nullptr, Cells cells = Cells::all,
              Counted &&counted = nullptr) const {
        detail::mean(place(), detail::on_device(a), over, detail::on_device(out), weights, cells, counted);
    }

    template <class A, class B, class C>
    void minplus(const A &a, const B &b, C &&c) const {
        detail::minplus(place(), detail::on_device(a), detail::on_device(b), detail::on_device(c));
    }

    template <class Dist, class Predecessors = std::nullptr_t>
    void floyd_warshall(Dist &&dist, Predecessors &&predecessors = nullptr, const Progress &progress = {}) const {
        detail::solve(place(), detail::on_device(dist), predecessors, progress);
    }

    template <class Dist, class Predecessors = std::nullptr_t>
    BatchReport floyd_warshall_batch(std::size_t count, std::size_t n, Dist &&dist,
                                     Predecessors &&predecessors = nullptr, const Progress &progress = {}) const {
        return detail::solve_batch(place(), count, n, detail::on_device(dist), predecessors, progress);
    }

private:
    detail::Place place() const { return {context_.get(), stream_}; }

    template <class Source, bool FromDevice, class T, bool ToDevice>
    void copy_views(View<Source, FromDevice> from, View<T, ToDevice> to) const {
        static_assert(std::is_same_v<std::remove_const_t<Source>, T> && (FromDevice || ToDevice),
                      "ferrokern: copy takes one element type, and at least one device array");
        const bool alike = from.rows == to.rows && from.cols == to.cols;
        detail::require(alike || (from.size() == to.size() && (from.dense() || to.dense())),
                        "copy needs arrays of one shape, or of one size if either is dense");
        if (!alike && from.dense()) from = {from.data, to.rows, to.cols};
        else if (!alike) to = {to.data, from.rows, from.cols};
        const fk_direction direction = !FromDevice ? FK_HOST_TO_DEVICE
                                       : ToDevice  ? FK_DEVICE_TO_DEVICE
                                                   : FK_DEVICE_TO_HOST;
        detail::call<fk_cuda_copy>(context_.get(), stream_, direction, to.rows, to.cols * sizeof(T),
                                   from.data, from.pitch_bytes, to.data, to.pitch_bytes);
    }

    Context context_;
    void *stream_;
};

}  // namespace ferrokern

#endif
