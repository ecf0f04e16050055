// A table for a document or a spreadsheet. Its first row has the titles, and its first column has
// names, which stay text whatever they hold. The other cells are numbers.
#pragma once

#include "core/text/run_text.h"

namespace latlab {

std::string markdownTable(const TextTable& table);
/// It needs no package.
std::string latexTable(const TextTable& table);
std::string spreadsheetTable(const TextTable& table, char delimiter);

} // namespace latlab
