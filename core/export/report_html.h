// A report on one run, or on a comparison, as a page that needs no other file.
#pragma once

#include "core/export/first_page.h"

#include <span>

namespace latlab {

/// The plots come as markup, and the first is for the first page. All other text is escaped here.
std::string reportHtml(std::span<const Run> runs, const std::vector<std::string>& plots,
                       const ReportCover& cover = {}, std::optional<Nanoseconds> threshold = {});

/// The "latlab run" command that repeats a run, or its tool's own; empty if neither is known.
std::string repeatCommand(const Run& run);

} // namespace latlab
