#include "app/pages/guide/guide_actions.h"

#include "agent/common/util/text.h"
#include "app/figures/experiment_export.h"
#include "app/figures/figure.h"
#include "app/forms/parameter_form.h"
#include "app/widgets/questions.h"
#include "core/experiment/guide.h"
#include "core/experiment/search.h"
#include "core/model/check_texts.h"
#include "core/plans/plan_file.h"
#include "core/util/save_file.h"

#include <QFileDialog>
#include <QMenu>

namespace latlab::app {
namespace {

/// The check that would help against the first cause that has one, or empty text.
std::string fixForCause(const Experiment& guide) {
    const Trial* traced = tracedTrial(guide);
    for (const Lead& lead : traced == nullptr ? std::vector<Lead>() : traced->leads) {
        if (!lead.check.empty()) {
            return lead.check;
        }
    }
    return {};
}

} // namespace

GuideActions::GuideActions(TargetList& targets, DatabaseThread& database, OnFailure failed)
    : m_targets(targets), m_database(database), m_failed(std::move(failed)) {
    QPushButton* files = makeButton("Export tuning…", "guideExport");
    QPushButton* report = makeButton("Save the report…", "guideReport", "primary");

    m_why->setToolTip(tip("Opens the traced run, which shows what caused each delay."));
    m_keep->setToolTip(
        tip("The guide left the target as it was. This applies the target's settings until it "
            "reboots. Your program must set its own priority, memory lock and CPU."));
    m_longRun->setToolTip(tip("Sets up the confirming run for 12 hours. The worst case is rare, so "
                              "a short run can miss it."));
    files->setToolTip(tip("Writes the files that make the tuning permanent: a script with a "
                          "systemd unit, the boot parameters, and C code for your program."));
    QPushButton* more = makeButton("More ▾", "guideMore");
    more->setStyleSheet("::menu-indicator { image: none; }");
    more->setMenu(new QMenu(more));
    more->menu()->addAction("The report's title, &author and logo…", this,
                            &GuideActions::askForCover);
    more->menu()->addAction("Try the suggested &boot parameters…", this,
                            [this] { emit bootsRequested(m_guide); });
    more->menu()->addAction("Make a test &plan…", this, [this] {
        askWhereToSave(this, "Save the test plan", "plan.yaml", "Test plans (*.yaml)",
                       [this](const QString& file) { savePlan(file.toStdString()); });
    });
    makeRow(this, 0, 6, {m_why, m_fix, m_keep, m_longRun, files, more, report});
    bindKey(report, QKeySequence::Save);

    connect(m_why, &QPushButton::clicked, this,
            [this] { emit runRequested(tracedTrial(m_guide)->run); });
    connect(m_fix, &QPushButton::clicked, this,
            [this] { emit checkRequested(fixForCause(m_guide)); });
    connect(m_keep, &QPushButton::clicked, this, [this] { adopt({.keep = true}); });
    connect(m_longRun, &QPushButton::clicked, this,
            [this] { adopt({.keep = true}, [this] { prepareLongRun(); }); });
    connect(files, &QPushButton::clicked, this, [this] {
        askForFolder(this, "Export the tuning to a folder",
                     [this](const QString& folder) { adopt({.folder = folder.toStdString()}); });
    });
    connect(report, &QPushButton::clicked, this, [this] {
        askWhereToSave(this, "Save the report", "tuning-report.pdf", "Reports (*.pdf *.html)",
                       [this](const QString& file) { saveReport(file); });
    });
}

void GuideActions::offer(const Experiment& guide) {
    m_guide = guide;
    const std::string check = fixForCause(guide);
    m_why->setVisible(tracedTrial(guide) != nullptr);
    m_fix->setVisible(!check.empty());
    m_fix->setToolTip(tip("Opens this check: " + textOfCheck(check).title + "."));
    m_keep->setVisible(hasFoundTuning(guide));
    m_longRun->setText(hasFoundTuning(guide) ? "Apply and run 12 h…" : "Run for 12 h…");
}

void GuideActions::askForCover() {
    auto* dialog = named(new QDialog(this), "reportCover");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("The report's first page");
    dialog->setMinimumWidth(fontMetrics().averageCharWidth() * 56);
    auto* form = makeLayout<QFormLayout>(dialog, 16, 8);
    for (const FigureSetting& setting : figureSettings()) {
        if (const std::string name = setting.name;
            name == "title" || setting.group == std::string("Report")) {
            auto* line = named(new QLineEdit(qs(join(m_cover[name], ""))), qs("cover." + name));
            line->setPlaceholderText(name == "logo" ? "The path of a PNG or JPEG file" : "");
            addField(form, setting.label, line, setting.help);
            connect(line, &QLineEdit::textChanged, this,
                    [this, name](const QString& text) { m_cover[name] = {text.toStdString()}; });
        }
    }
    QPushButton* done = makeButton("Done", "coverDone", "primary");
    connect(done, &QPushButton::clicked, dialog, &QDialog::accept);
    form->addRow(makeRow(nullptr, 0, 0, {Stretch{}, done}));
    dialog->open();
}

void GuideActions::saveReport(const QString& file) {
    try {
        const std::string path = file.toStdString();
        saveFile(path, exportExperiment(m_guide, reportFormatFor(path), {}, false,
                                        parseFigure(m_cover).cover()));
        emit done("Saved " + file);
    } catch (const Failure& failure) {
        m_failed(failure);
    }
}

void GuideActions::adopt(const Adoption& wanted, const std::function<void()>& then) {
    m_connection = m_targets.current();
    setEnabled(false);
    adoptTuning(
        *m_connection, this, m_guide, wanted,
        [this, then](const std::string& text) {
            setEnabled(true);
            emit done(qs(text));
            if (m_connection == m_targets.current()) {
                then();
            }
        },
        [this](const Failure& failure) {
            setEnabled(true);
            m_failed(failure);
        });
}

void GuideActions::prepareLongRun() {
    if (const Trial* confirmed = confirmation(m_guide)) {
        RunRequest request = guideRequest(m_guide.plan, *confirmed);
        request.plan.settings.set(key::duration, Nanoseconds(std::chrono::hours(12)));
        emit longRunRequested(request, hasFoundTuning(m_guide));
    }
}

void GuideActions::savePlan(const std::string& path) {
    if (const Trial* confirmed = confirmation(m_guide)) {
        m_database.ask(
            this,
            [guide = m_guide, id = confirmed->run, path](RunReader store) {
                saveFile(path, planOfTuning(guide, store.loadRun(id)));
            },
            [this, path] { emit planSaved(path); }, m_failed);
    }
}

} // namespace latlab::app
