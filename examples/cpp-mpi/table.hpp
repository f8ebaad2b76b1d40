// Reads a CSV file of `from,to,VALUE`.
#pragma once

#include <string>
#include <vector>

struct Entry {
    std::string from, to;
    double value;
    // "FILE:LINE", for messages.
    std::string place;
};

// The header names the columns, in any order and letter case. Values must not be negative.
std::vector<Entry> read_table(const std::string &path, const std::string &value_column);
