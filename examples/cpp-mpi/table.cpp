#include "table.hpp"

#include "text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>
#include <stdexcept>

namespace {

struct Header {
    std::string separator;
    std::array<std::size_t, 3> columns;
    std::size_t width;
};

std::optional<Header> parse_header(std::string line, const std::array<std::string, 3> &names) {
    for (char &letter : line) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    for (const char *separator : {",", ";", "\t"}) {
        Fields fields = split(line, separator);
        for (std::string &field : fields) std::replace(field.begin(), field.end(), ' ', '_');
        Header header{separator, {}, fields.size()};
        std::transform(names.begin(), names.end(), header.columns.begin(), [&](const std::string &name) {
            return std::find(fields.begin(), fields.end(), name) - fields.begin();
        });
        if (*std::max_element(header.columns.begin(), header.columns.end()) < fields.size()) return header;
    }
    return std::nullopt;
}

Entry parse_entry(Fields fields, const Header &header, const std::string &place) {
    while (fields.size() > header.width && fields.back().empty()) fields.pop_back();
    if (fields.size() > header.width) throw std::runtime_error(place + ": more fields than the header has");
    fields.resize(header.width);
    Entry entry{fields[header.columns[0]], fields[header.columns[1]], 0, place};
    if (entry.from.empty() || entry.to.empty()) throw std::runtime_error(place + ": a stop has no name");
    const std::string &text = fields[header.columns[2]];
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), entry.value);
    if (failure != std::errc() || *end != '\0' || !(entry.value >= 0 && entry.value <= 1e15)) {
        throw std::runtime_error(place + ": \"" + text + "\" is not a number from 0 to 1e15, such as 2.5");
    }
    return entry;
}

}  // namespace

std::vector<Entry> read_table(const std::string &path, const std::string &value_column) {
    std::optional<Header> header;
    std::vector<Entry> entries;
    int number = 0;
    for (const std::string &line : read_lines(path)) {
        const std::string place = path + ":" + std::to_string(++number);
        if (!header) {
            header = parse_header(line, {"from", "to", value_column});
        } else if (line.find_first_not_of(" \t,;\"") != line.npos) {
            entries.push_back(parse_entry(split(line, header->separator), *header, place));
        }
    }
    if (!header) throw std::runtime_error(path + " has no header from,to," + value_column);
    return entries;
}
