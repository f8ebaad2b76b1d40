// How a call ends in C++: with a Report, or with an Error thrown. Include <ferrokern.hpp>.
#ifndef FERROKERN_OUTCOME_HPP
#define FERROKERN_OUTCOME_HPP

#include "../ferrokern.h"

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace ferrokern {

// Every failure. what() names the cause.
class Error : public std::runtime_error {
public:
    explicit Error(const fk_error &error) : std::runtime_error(error.message), error_(error) {}

    fk_status status() const { return static_cast<fk_status>(error_.status); }
    // The CUresult behind the message, or 0.
    int driver_code() const { return error_.driver_code; }
    // The cell of an invalid weight or of an overflow. Both are the vertex of a negative cycle.
    std::optional<std::size_t> row() const { return detail(FK_DETAIL_ROW); }
    std::optional<std::size_t> column() const { return detail(FK_DETAIL_COLUMN); }

private:
    std::optional<std::size_t> detail(fk_detail_kind kind) const {
        const std::int64_t value = fk_detail(&error_, kind);
        if (value < 0) return std::nullopt;
        return static_cast<std::size_t>(value);
    }

    fk_error error_;
};

// How a call ran.
struct Report {
    // FK_BACKEND_CPU or FK_BACKEND_CUDA.
    fk_backend backend;
    // Why the CPU ran when FK_BACKEND_AUTO had chosen the GPU; otherwise empty.
    std::string fallback_reason;
};

// How a batch ran. A bad graph does not throw, since the others are solved.
struct [[nodiscard]] BatchReport : Report {
    // The fk_status of each graph.
    std::vector<std::int32_t> statuses;
    std::optional<Error> first_failure;
};

namespace detail {

inline void require(bool condition, const char *message) {
    if (condition) return;
    fk_error error{FK_INVALID_INPUT, 0, {}};
    std::snprintf(error.message, sizeof error.message, "%s", message);
    throw Error(error);
}

// Calls whichever of the C functions takes these arguments.
template <auto First, auto... Rest, class... Arguments>
fk_error try_call(Arguments... arguments) {
    if constexpr (std::is_invocable_v<decltype(First), Arguments..., fk_error *>) {
        fk_error error;
        First(arguments..., &error);
        return error;
    } else {
        static_assert(sizeof...(Rest) > 0,
                      "ferrokern: an element type that this operation does not take, mixed "
                      "element types, or a const output");
        return try_call<Rest...>(arguments...);
    }
}

inline fk_error checked(const fk_error &error) {
    if (error.status != FK_OK) throw Error(error);
    return error;
}

template <auto... Functions, class... Arguments>
fk_error call(Arguments... arguments) {
    return checked(try_call<Functions...>(arguments...));
}

inline Report report(const fk_error &error) {
    return {static_cast<fk_backend>(fk_detail(&error, FK_DETAIL_BACKEND)),
            error.status == FK_OK ? error.message : ""};
}

// Throws only if the batch failed as a whole.
inline BatchReport batch_report(const fk_error &error) {
    if (error.status == FK_OK) return {report(error), {}, std::nullopt};
    if (fk_detail(&error, FK_DETAIL_GRAPH) < 0) throw Error(error);
    return {report(error), {}, Error(error)};
}

}  // namespace detail
}  // namespace ferrokern

#endif
