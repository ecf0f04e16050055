// An experiment as a file, for the window and the command line alike.
#pragma once

#include "core/experiment/experiment.h"
#include "core/experiment/qualification_store.h"
#include "core/export/export_format.h"
#include "core/export/first_page.h"

namespace latlab::app {

enum class ExperimentPlot { Histograms, Effects };

/// Throws for a format that only runs have.
void requireExperimentFormat(const ExportFormatInfo& format);

std::string exportExperiment(const Experiment& experiment, ExportFormat format, ExperimentPlot plot,
                             bool dark, const ReportCover& cover = {});

/// The format is that of a report.
std::string exportPlanReport(PlanRun run, ExportFormat format, const ReportCover& cover = {});

} // namespace latlab::app
