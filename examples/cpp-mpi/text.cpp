#include "text.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <stdexcept>

std::string trimmed(const std::string &text) {
    const auto first = text.find_first_not_of(" \t");
    return first == text.npos ? "" : text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

Fields split(const std::string &line, const std::string &separator) {
    Fields fields(1);
    bool quoted = false;
    for (std::size_t at = 0; at < line.size(); at++) {
        if (quoted && line.compare(at, 2, "\"\"") == 0) fields.back() += line[at++];
        else if (line[at] == '"') quoted = !quoted;
        else if (quoted || line.compare(at, separator.size(), separator) != 0) fields.back() += line[at];
        else {
            fields.emplace_back();
            at += separator.size() - 1;
        }
    }
    std::transform(fields.begin(), fields.end(), fields.begin(), trimmed);
    return fields;
}

std::vector<std::string> read_lines(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error(path + ": " + std::strerror(errno));
    std::string text(std::istreambuf_iterator<char>(file), {});
    if (text.find('\0') != text.npos) throw std::runtime_error(path + " is not UTF-8: save it as CSV UTF-8");
    if (text.rfind("\xEF\xBB\xBF", 0) == 0) text.erase(0, 3);
    std::vector<std::string> lines(1);
    for (std::size_t at = 0; at < text.size(); at++) {
        if (text.compare(at, 2, "\r\n") == 0) continue;
        if (text[at] == '\n' || text[at] == '\r') lines.emplace_back();
        else lines.back() += text[at];
    }
    return lines;
}
