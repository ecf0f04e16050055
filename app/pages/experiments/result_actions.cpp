#include "app/pages/experiments/result_actions.h"

#include "app/figures/experiment_export.h"
#include "app/widgets/questions.h"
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
            const ExportFormatInfo format = exportFormatFor(asChosen ? chosen().format : "", path);
            requireExperimentFormat(format);
            saveFile(path, exportExperiment(experiment, format.format, chosen().plot, false));
            saved("Saved " + file);
        } catch (const Failure& failure) {
            failed(failure);
        }
    });
    dialog->open();
}

TuningOffer::TuningOffer(Reach reach, const std::function<void(const Experiment&)>& tryBoots,
                         OnFailure failed)
    : m_reach(std::move(reach)), m_failed(std::move(failed)) {
    QPushButton* keeping = makeButton("Keep this tuning", "keepTuning", "action");
    keeping->setToolTip(
        tip("Applies these fixes, until you undo them in the checklist or the target reboots."));
    connect(keeping, &QPushButton::clicked, this, [this] { adopt({.keep = true}); });
    auto* row = makeRow(this, 0, 6, {keeping});
    for (const auto& [text, name, format] :
         {std::tuple("Export a script…", "exportTuningScript", TuningFormat::Script),
          {"Export for tuned…", "exportTuningProfile", TuningFormat::Tuned}}) {
        QPushButton* button = makeButton(text, name);
        connect(button, &QPushButton::clicked, this, [this, own = format] {
            askForFolder(this, "Export the tuning to a folder", [this, own](const QString& folder) {
                adopt({false, folder.toStdString(), own});
            });
        });
        row->addWidget(button);
    }
    QPushButton* boots = makeButton("Try boot parameters…", "tryBoots");
    boots->setToolTip(tip("Sets up an experiment that reboots the target with the parameters that "
                          "the checklist suggests."));
    connect(boots, &QPushButton::clicked, this, [this, tryBoots] { tryBoots(m_search); });
    row->addWidget(boots);
    row->addWidget(m_status, 1);
    hide();
}

void TuningOffer::offer(const Experiment& experiment) {
    const bool ready = !experiment.running && hasFoundTuning(experiment);
    if (ready && m_search.id != experiment.id) {
        m_status->setText("The lab left the target as it was.");
    }
    m_search = ready ? experiment : Experiment();
    setVisible(ready);
}

void TuningOffer::adopt(const Adoption& wanted) {
    const auto say = [this](const std::string& text) {
        m_status->setText(qs(text));
        setEnabled(true);
    };
    const auto fail = [this, say](const Failure& failure) {
        say({});
        m_failed(failure);
    };
    try {
        m_connection = m_reach(m_search);
        adoptTuning(*m_connection, this, m_search, wanted, say, fail);
        m_status->setText("Working…");
        setEnabled(false);
    } catch (const Failure& failure) {
        fail(failure);
    }
}

} // namespace latlab::app
