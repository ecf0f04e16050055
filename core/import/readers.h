// One reader for each family of formats. Each goes through all lines and adds the runs it finds.
#pragma once

#include "core/import/job.h"

namespace latlab {

/// Histograms, summary lines, screens and -v; also jitterdebugger's screen.
void readCyclictest(ImportJob& job);
/// cyclictest, oslat, jitterdebugger, OSADL's datasets and the lab's own.
void readJson(ImportJob& job);
void readRtla(ImportJob& job);
void readOslat(ImportJob& job);
void readHwlatdetect(ImportJob& job);
void readXenomai(ImportJob& job);
void readLatencyHist(ImportJob& job);
/// CSV of samples or of bins, OSADL's columns and the Latency Box's file.
void readTable(ImportJob& job);
void readOwnCsv(ImportJob& job);
void readArchive(ImportJob& job);
void readLoneRuns(ImportJob& job);

/// Gives the bins, which have only their labels, a width, and takes the overflows out of the last.
void settleOslatSeries(SeriesDraft& series);

/// What a JSON reader complained of, in words.
std::string jsonProblem(const std::exception& error);
/// Whether a JSON document begins on this line.
bool beginsJson(std::string_view line);

} // namespace latlab
