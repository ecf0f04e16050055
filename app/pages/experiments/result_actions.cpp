#include "app/pages/experiments/result_actions.h"

#include "app/figures/experiment_export.h"
#include "app/widgets/questions.h"
#include "core/experiment/experiment_target.h"
#include "core/experiment/search.h"
#include "core/util/save_file.h"

#include <QFileDialog>

namespace latlab::app {
namespace {

struct ExperimentFile {
    const char* filter;
    const char* format;
    ExperimentPlot plot = ExperimentPlot::Histograms;
};

constexpr std::array<ExperimentFile, 6> experimentFiles{
    {{"Report as HTML (*.html)", "html"},
     {"Report as PDF (*.pdf)", "report-pdf"},
     {"Plot of the histograms (*.png *.svg *.pdf)", "png"},
     {"Plot of the effects (*.png *.svg *.pdf)", "png", ExperimentPlot::Effects},
     {"Data as CSV (*.csv)", "csv"},
     {"Data as JSON (*.json)", "json"}}};

} // namespace

void askToExport(QWidget* parent, const Experiment& experiment,
                 const std::function<void(const QString&)>& saved, const OnFailure& failed) {
    auto* dialog = new QFileDialog(parent, "Export", QString("experiment-%1").arg(experiment.id));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    QStringList filters;
    for (const ExperimentFile& file : experimentFiles) {
        filters << file.filter;
    }
    dialog->setNameFilters(filters);
    const auto chosen = [dialog, filters] {
        return experimentFiles.at(
            std::max<qsizetype>(filters.indexOf(dialog->selectedNameFilter()), 0));
    };
    const auto suggest = [dialog, chosen] {
        dialog->setDefaultSuffix(exportFormatFor(chosen().format, "").extension);
    };
    suggest();
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, suggest);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, [=](const QString& file) {
        try { // the format follows an extension that the user typed
            const std::string path = file.toStdString();
            const bool asChosen = QFileInfo(file).suffix() == dialog->defaultSuffix();
            const ExportFormatInfo& format = exportFormatFor(asChosen ? chosen().format : "", path);
            requireExperimentFormat(format);
            saveFile(path, exportExperiment(experiment, format.format, chosen().plot, false));
            saved("Saved " + file);
        } catch (const Failure& failure) {
            failed(failure);
        }
    });
    dialog->open();
}

TuningOffer::TuningOffer(Reach reach, OnFailure failed)
    : m_reach(std::move(reach)), m_failed(std::move(failed)) {
    QPushButton* keeping = makeButton("Keep this tuning", "keepTuning", "action");
    keeping->setToolTip(tip("Makes these fixes, until you undo them in the checklist or the target "
                            "reboots."));
    connect(keeping, &QPushButton::clicked, this, &TuningOffer::keep);
    auto* row = makeRow(this, 0, 6, {keeping});
    for (const auto& [text, name, format] :
         {std::tuple("Export a script…", "exportTuningScript", TuningFormat::Script),
          {"Export for tuned…", "exportTuningProfile", TuningFormat::Tuned}}) {
        QPushButton* button = makeButton(text, name);
        connect(button, &QPushButton::clicked, this, [this, own = format] { chooseFolder(own); });
        row->addWidget(button);
    }
    row->addWidget(m_status, 1);
    hide();
}

void TuningOffer::offer(const Experiment& experiment) {
    const bool ready = !experiment.running && hasFoundTuning(experiment);
    if (ready && m_search.id != experiment.id) {
        m_status->setText("The search left the target as it was.");
    }
    m_search = ready ? experiment : Experiment();
    setVisible(ready);
}

void TuningOffer::say(const QString& text) {
    m_status->setText(text);
    setEnabled(true);
}

OnFailure TuningOffer::failing() {
    return [this](const Failure& failure) {
        say({});
        m_failed(failure);
    };
}

void TuningOffer::withReport(const Action& action) {
    try {
        m_connection = m_reach(m_search);
        const auto act = [this, action, fixes = chosenFixes(m_search)](const Report& report) {
            try {
                action(*m_connection, report, fixes);
            } catch (const Failure& failure) {
                failing()(failure);
            }
        };
        judgeTarget(*m_connection, this, intentOf(m_search.plan), act, failing());
        m_status->setText("Working…");
        setEnabled(false);
    } catch (const Failure& failure) {
        failing()(failure);
    }
}

void TuningOffer::keep() {
    withReport([this](Connection& connection, const Report& report, const auto& fixes) {
        keepFixes(
            connection, this, report, fixes,
            [this] { say("It is in force until a reboot. The checklist can undo it."); },
            failing());
    });
}

void TuningOffer::chooseFolder(TuningFormat format) {
    askForFolder(this, "Export the tuning to a folder", [this, format](const QString& folder) {
        withReport([this, format, folder](Connection&, const Report& report, const auto& fixes) {
            const auto files = exportTuning(report, chosenTuning(report, fixes), fixes, format);
            const std::string note = writeExport(files, folder.toStdString());
            say("Wrote " + qs(files.front().name) + " to " + folder + ". " + qs(note));
        });
    });
}

} // namespace latlab::app
