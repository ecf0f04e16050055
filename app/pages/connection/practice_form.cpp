#include "app/pages/connection/practice_form.h"

#include "app/forms/parameter_form.h"
#include "core/practice/board_cache.h"
#include "core/util/background.h"

#include <QFileDialog>

namespace latlab::app {

PracticeForm::PracticeForm() {
    for (const PracticeKernel& kernel : practiceKernels) {
        m_kernel->addItem(kernel.label);
    }
    m_machine->addItems({"One CPU, with a clock that counts instructions: no host noise",
                         "Two CPUs, in real time: for the lessons and the pendulum"});
    auto* form = makeLayout<QFormLayout>(this, 0, 8);
    addField(form, "Kernel", m_kernel,
             "Where the kernel can be preempted by a real-time thread: never, at marked points, "
             "outside locks, or almost anywhere. Add one of each to compare them.");
    addField(form, "CPUs", m_machine,
             "A clock that counts instructions keeps this computer's noise out of the results, but "
             "it runs faster or slower than yours. With two CPUs, expect maxima of milliseconds on "
             "any kernel.");
    setFocusProxy(m_kernel);
}

void PracticeForm::fill(const PracticeSpec& spec) {
    m_kernel->setCurrentText(spec.kernel->label);
    m_machine->setCurrentIndex(spec.counted ? 0 : 1);
}

Target PracticeForm::target() const {
    return PracticeSpec{&practiceKernels.at(m_kernel->currentIndex()),
                        m_machine->currentIndex() == 0}
        .target();
}

BoardFileCard::BoardFileCard() {
    setProperty("role", "card");
    m_save->setToolTip(tip("Prepares the kernels that are missing, and writes all into one file of "
                           "about 25 MB. It holds no keys."));
    m_load->setToolTip(
        tip("Takes the boards from a trainer's .latboards file. No network is needed."));
    auto* buttons = makeRow(nullptr, 0, 8, {m_load, m_save, m_cancel, Stretch{}});
    makeColumn(
        this, 16, 10,
        {makeHeading("For a classroom without a network", 1), m_status, m_bar, m_failure, buttons});
    connect(m_load, &QPushButton::clicked, this, [this] { choose(false); });
    connect(m_save, &QPushButton::clicked, this, [this] { choose(true); });
    connect(m_cancel, &QPushButton::clicked, this,
            [this] { m_working.value_or(std::stop_source()).request_stop(); });
    end(std::nullopt, {});
}

BoardFileCard::~BoardFileCard() {
    if (m_working) {
        m_working->request_stop();
    }
}

void BoardFileCard::refresh() {
    if (m_working) {
        return;
    }
    const BoardCache cache;
    const bool plain = cache.has("plain");
    const bool realTime = cache.has("rt");
    const QString size = QString("about %1 MB").arg(boardDownloadMb);
    m_status->setText(
        m_outcome +
        (plain && realTime ? "All four kernels are on this computer."
         : realTime ? "PREEMPT_RT is on this computer. The other kernels take one download of " +
                          size + '.'
         : plain
             ? "Three kernels are on this computer. PREEMPT_RT takes a download of " + size + '.'
             : "No kernel is on this computer yet. The first start downloads " + size +
                   " from "
                   "Debian, unless a file latlab-*.latboards lies beside the lab's folder."));
}

void BoardFileCard::choose(bool saving) {
    auto* dialog =
        new QFileDialog(this, saving ? "Save the practice boards" : "Load practice boards", {},
                        "Practice boards (*.latboards);;All files (*)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(saving ? QFileDialog::AcceptSave : QFileDialog::AcceptOpen);
    if (saving) {
        dialog->setDefaultSuffix("latboards");
        dialog->selectFile("latlab-practice.latboards");
    }
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, saving](const QString& path) { work(path.toStdString(), saving); });
    dialog->open();
}

void BoardFileCard::work(const std::string& path, bool saving) {
    const auto tell = [card = QPointer(this)](const Preparation& preparation) {
        QMetaObject::invokeMethod(QCoreApplication::instance(), [card, preparation] {
            if (card) {
                card->m_status->setText(qs(preparation.text) + "…");
                card->m_bar->setValue(static_cast<int>(preparation.fraction * 100));
            }
        });
    };
    const Dialogue dialogue{{}, {}, m_working.emplace().get_token(), tell};
    m_failure->hide();
    m_status->setText(saving ? "Preparing the boards…" : "Checking the file…");
    m_bar->setValue(0);
    m_bar->show();
    m_cancel->setVisible(saving);
    m_load->setEnabled(false);
    m_save->setEnabled(false);
    const auto job = [path, saving, dialogue]() -> QString {
        saving ? BoardCache().pack(path, dialogue) : BoardCache().unpack(path);
        return (saving ? "Saved " : "Loaded ") + QFileInfo(qs(path)).fileName() + ". ";
    };
    inBackground(
        this, job, [this](const QString& outcome) { end(std::nullopt, outcome); },
        [this](const Failure& failure) {
            end(failure.id == "cancelled" ? std::nullopt : std::optional(failure), {});
        });
}

void BoardFileCard::end(const std::optional<Failure>& failure, const QString& outcome) {
    m_working.reset();
    m_outcome = outcome;
    m_failure->showFailure(failure);
    m_bar->hide();
    m_cancel->hide();
    m_load->setEnabled(true);
    m_save->setEnabled(true);
    refresh();
}

} // namespace latlab::app
