// What the C++ tests share.
#include <ferrokern.hpp>

#include "check.h"

namespace fk = ferrokern;
using std::vector;

template <class Call>
static bool throws(fk_status status, const char *words, Call call) {
    try {
        call();
    } catch (const fk::Error &thrown) {
        return thrown.status() == status && strstr(thrown.what(), words);
    }
    return false;
}

#define INVALID(words, ...) CHECK(throws(FK_INVALID_INPUT, words, [&] { (void)(__VA_ARGS__); }))

// Runs a call that takes a Progress: followed to its end, cancelled, and ended by an exception.
template <class Call>
static void check_watched(Call call) {
    double last = -1;
    call([&](double fraction) { return (last = fraction) >= 0; });
    CHECK(last == 1);
    CHECK(throws(FK_CANCELLED, "cancelled", [&] { call([](double) { return false; }); }));
    int caught = 0;
    try {
        call([](double) -> bool { throw 7; });
    } catch (int thrown) {
        caught = thrown;
    }
    CHECK(caught == 7);
}
