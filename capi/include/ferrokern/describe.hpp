// C++ arrays and callbacks, as the C API takes them. Include <ferrokern.hpp>.
#ifndef FERROKERN_DESCRIBE_HPP
#define FERROKERN_DESCRIBE_HPP

#include "view.hpp"

#include <exception>
#include <functional>

namespace ferrokern {

// Is told the fraction of the work that is done, on the calling thread. It returns true to go on,
// and false to end the call with an Error of FK_CANCELLED. What it throws also ends the call, and
// reaches the caller.
using Progress = std::function<bool(double)>;

namespace detail {

template <class T>
inline constexpr std::int32_t element = std::is_same_v<T, std::uint8_t>    ? FK_U8
                                        : std::is_same_v<T, std::uint16_t> ? FK_U16
                                        : std::is_same_v<T, std::int32_t>  ? FK_I32
                                        : std::is_same_v<T, std::int64_t>  ? FK_I64
                                        : std::is_same_v<T, float>         ? FK_F32
                                        : std::is_same_v<T, double>        ? FK_F64
                                                                           : 0;

template <class T>
inline constexpr bool is_weight = element<T> == FK_I32 || element<T> == FK_F32 || element<T> == FK_F64;

// Describes an array of T that is only read.
template <class T, class Found, bool OnDevice>
fk_array input(View<Found, OnDevice> array) {
    static_assert(std::is_same_v<std::remove_const_t<Found>, T>, "ferrokern: an array has the wrong element type");
    return {const_cast<T *>(array.data), element<T>, OnDevice ? FK_DEVICE : FK_HOST,
            array.rows, array.cols, array.pitch_bytes};
}

template <class T, class Found, bool OnDevice>
fk_array output(View<Found, OnDevice> array) {
    static_assert(!std::is_const_v<Found>, "ferrokern: an output is const");
    return input<T>(array);
}

template <class Options>
Options default_options() {
    Options options{};
    options.size = sizeof options;
    return options;
}

// Carries what the caller's callbacks throw around the C library, which no exception may cross.
class Callbacks {
public:
    explicit Callbacks(const Progress &progress) : progress_(progress) {}

    template <class Options>
    void attach(Options &options) {
        if (!progress_) return;
        options.progress_data = this;
        options.progress = [](double fraction, void *data) {
            Callbacks &self = *static_cast<Callbacks *>(data);
            return self.shield([&] { return self.progress_(fraction); });
        };
    }

    // Runs a callback that returns whether to go on, and gives the answer that C expects.
    template <class Callback>
    std::int32_t shield(Callback callback) {
        try {
            return callback() ? 0 : 1;
        } catch (...) {
            thrown_ = std::current_exception();
            return 1;
        }
    }

    void rethrow() const {
        if (thrown_) std::rethrow_exception(thrown_);
    }

private:
    const Progress &progress_;
    std::exception_ptr thrown_;
};

}  // namespace detail
}  // namespace ferrokern

#endif
