// The formats that runs can leave in, and writing a file without risk to the one it replaces.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace latlab {

enum class ExportFormat {
    Png,
    Svg,
    Pdf,
    Html,
    ReportPdf,
    Csv,
    Json,
    Cyclictest,
    Junit,
    Perfetto,
    Archive
};

struct ExportFormatInfo {
    ExportFormat format;
    const char* name; ///< For --format.
    const char* extension;
    const char* title;
};

inline constexpr std::array<ExportFormatInfo, 11> exportFormats{{
    {ExportFormat::Png, "png", "png", "Plot as PNG"},
    {ExportFormat::Svg, "svg", "svg", "Plot as SVG"},
    {ExportFormat::Pdf, "pdf", "pdf", "Plot as PDF"},
    {ExportFormat::Html, "html", "html", "Report as HTML"},
    {ExportFormat::ReportPdf, "report-pdf", "pdf", "Report as PDF"},
    {ExportFormat::Csv, "csv", "csv", "Data as CSV"},
    {ExportFormat::Json, "json", "json", "Data as JSON"},
    {ExportFormat::Cyclictest, "cyclictest", "txt", "cyclictest histogram"},
    {ExportFormat::Junit, "junit", "xml", "JUnit result for CI"},
    {ExportFormat::Perfetto, "perfetto", "trace", "Spikes for Perfetto"},
    {ExportFormat::Archive, "latlab", "latlab", "Whole runs (.latlab)"},
}};

inline bool isPicture(ExportFormat format) {
    return format <= ExportFormat::Pdf;
}
inline bool isReport(ExportFormat format) {
    return format == ExportFormat::Html || format == ExportFormat::ReportPdf;
}

/// The format with that name, or if there is no name, the first with the path's extension.
const ExportFormatInfo& exportFormatFor(const std::string& name, const std::string& path);

/// Replaces a file only once the new one is whole.
void saveFile(const std::string& path, std::string_view bytes);

} // namespace latlab
