// The formats that runs can be exported in.
#pragma once

#include "core/export/data.h"
#include "core/export/junit.h"
#include "core/export/plan_yaml.h"

#include <array>

namespace latlab {

enum class ExportFormat {
    Png,
    Svg,
    Pdf,
    Html,
    ReportPdf,
    Csv,
    Json,
    OtherData,
    Archive,
    Samples,
    // These depend on the settings of a figure.
    Caption,
    Points,
    Markdown,
    Latex,
    Statistics,
    Tsv,
    Settings
};

struct ExportFormatInfo {
    ExportFormat format;
    const char* name; ///< For --format.
    const char* extension;
    const char* title;
    std::string (*dataOf)(std::span<const Run>) = nullptr; ///< For a format that draws nothing.
};

inline constexpr auto exportFormats = std::to_array<ExportFormatInfo>({
    {ExportFormat::Png, "png", "png", "Plot as PNG"},
    {ExportFormat::Svg, "svg", "svg", "Plot as SVG"},
    {ExportFormat::Pdf, "pdf", "pdf", "Plot as PDF"},
    {ExportFormat::Html, "html", "html", "Report as HTML"},
    {ExportFormat::ReportPdf, "report-pdf", "pdf", "Report as PDF"},
    {ExportFormat::Csv, "csv", "csv", "Data as CSV", csvOf},
    {ExportFormat::Json, "json", "json", "Data as JSON", jsonWithHistograms},
    {ExportFormat::OtherData, "cyclictest", "txt", "cyclictest histogram", cyclictestHistogramOf},
    {ExportFormat::OtherData, "junit", "xml", "JUnit result for CI", junitOf},
    {ExportFormat::OtherData, "perfetto", "trace", "Spikes for Perfetto", perfettoTraceOf},
    {ExportFormat::OtherData, "plan", "yaml", "Test plan that repeats them", planOfRuns},
    {ExportFormat::Archive, "latlab", "latlab", "Complete runs (.latlab)"},
    {ExportFormat::Samples, "samples", "csv", "Raw samples as CSV"},
    {ExportFormat::Points, "points", "csv", "Plotted points as CSV"},
    {ExportFormat::Markdown, "markdown", "md", "Statistics for Markdown"},
    {ExportFormat::Latex, "latex", "tex", "Statistics for LaTeX"},
    {ExportFormat::Statistics, "statistics", "csv", "Statistics as CSV"},
    {ExportFormat::Tsv, "tsv", "tsv", "Statistics to paste in a sheet"},
    {ExportFormat::Caption, "caption", "txt", "Caption of the plot"},
    {ExportFormat::Settings, "figure", "latfig", "Settings of the plot"},
});

inline bool isPicture(ExportFormat format) {
    return format <= ExportFormat::Pdf;
}
inline bool isOfFigure(ExportFormat format) {
    return isPicture(format) || format >= ExportFormat::Caption;
}
inline bool isReport(ExportFormat format) {
    return format == ExportFormat::Html || format == ExportFormat::ReportPdf;
}

/// The format with that name, or if there is no name, the first with the path's extension.
const ExportFormatInfo& exportFormatFor(const std::string& name, const std::string& path);

/// HTML or a PDF report, by the path's extension. Throws for any other.
inline ExportFormat reportFormatFor(const std::string& path) {
    const ExportFormat format = exportFormatFor("", path).format;
    if (format != ExportFormat::Html && format != ExportFormat::Pdf) {
        throw usageFailure("usage", "A report is written as HTML or PDF.",
                           "End its name with .html or .pdf.");
    }
    return format == ExportFormat::Html ? format : ExportFormat::ReportPdf;
}

} // namespace latlab
