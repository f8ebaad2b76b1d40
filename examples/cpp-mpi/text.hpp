// Lines and fields of text files.
#pragma once

#include <string>
#include <vector>

using Fields = std::vector<std::string>;

std::string trimmed(const std::string &text);

// A separator between double quotes belongs to its field. Each field is trimmed.
Fields split(const std::string &line, const std::string &separator);

// The lines of a UTF-8 file, however they end.
std::vector<std::string> read_lines(const std::string &path);
