// A report's first page, which answers a reader who will not turn it.
#pragma once

#include "agent/common/verdict/verdict.h"
#include "core/export/html_page.h"

namespace latlab {

struct ReportCover {
    struct Logo {
        std::string png; ///< In base64.
        int width = 0;
        int height = 0;
    };

    std::string title{}; ///< In place of the usual one.
    std::string author{};
    std::string serial{};
    std::optional<Logo> logo{};
};

struct FirstPage {
    std::string title{};
    std::string subject{}; ///< What was measured, and when.
    std::optional<Verdict> verdict{};
    std::string conclusion{};
    std::string requirement{};
    std::string margin{};
    std::string measured{};
    std::vector<std::string> changes{};
    std::vector<std::string> open{}; ///< The most important first.
};

/// Of one run, or of a comparison.
FirstPage firstPageOf(std::span<const Run> runs);

/// "42 µs to spare, which is 42% of the deadline", or how far beyond the deadline the maximum is.
std::string marginText(const Judgement& judgement);

/// Long lists and texts are cut. What is added next begins a new one.
HtmlPage beginReport(const FirstPage& first, const ReportCover& cover, const std::string& plot);

} // namespace latlab
