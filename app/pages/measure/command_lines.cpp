#include "app/pages/measure/command_lines.h"

#include "agent/common/util/text.h"
#include "app/widgets/parts.h"
#include "core/model/target_facts.h"
#include "core/text/cyclictest_line.h"
#include "core/text/run_line.h"

#include <QClipboard>
#include <QGuiApplication>

namespace latlab::app {

CommandLines::CommandLines() : m_own(new CodeBlock), m_cyclictest(new CodeBlock) {
    setObjectName("commandLines");
    setProperty("role", "card");
    m_own->setObjectName("latlabLine");
    m_cyclictest->setObjectName("cyclictestLine");
    m_paste->setPlaceholderText("Paste a cyclictest line here to fill in the settings");
    m_paste->setToolTip(tip("Command lines of older versions work too. Options that are not given "
                            "take cyclictest's defaults."));
    m_outcome->hide();
    makeColumn(this, 10, 5, {m_own, m_cyclictest, m_remark, m_paste, m_outcome});
    // Read only pasted text at once. A half-typed line can differ, such as -p 9 before -p 90.
    connect(m_paste, &QLineEdit::textEdited, this, [this](const QString& text) {
        const auto wasPasted = [&](QClipboard::Mode mode) {
            const QString copied = QGuiApplication::clipboard()->text(mode).simplified();
            return !copied.isEmpty() && text.simplified() == copied;
        };
        if (wasPasted(QClipboard::Clipboard) || wasPasted(QClipboard::Selection)) {
            return readPasted();
        }
        m_outcome->setText("Press Enter to fill in the settings.");
        m_outcome->setVisible(!text.isEmpty());
        setRole(m_outcome, "muted");
    });
    connect(m_paste, &QLineEdit::returnPressed, this, &CommandLines::readPasted);
}

void CommandLines::showRequest(const std::function<RunRequest()>& request, const Target& target,
                               const Facts& facts) {
    m_targetCpus = usableCpusOf(facts);
    std::vector<std::string> own;
    CyclictestLine peer;
    try {
        const RunRequest asked = request();
        own.push_back(
            runLine(asked, target.name, target.isLocal() && target.rootAccess != RootAccess::None));
        peer = cyclictestLine(asked.plan);
    } catch (const Failure& failure) {
        peer.remark = failure.message;
    }
    m_own->showLines(own);
    m_cyclictest->showLines(peer.line.empty() ? std::vector<std::string>()
                                              : std::vector{peer.line});
    m_remark->setText(qs(peer.remark));
    m_remark->setVisible(!peer.remark.empty());
}

void CommandLines::setEditable(bool editable) {
    m_paste->setEnabled(editable);
}

void CommandLines::readPasted() {
    m_outcome->setVisible(!m_paste->text().trimmed().isEmpty());
    try {
        PastedLine line = parseCyclictestLine(m_paste->text().toStdString(), m_targetCpus);
        line.remarks.insert(line.remarks.begin(), "The settings are filled in.");
        m_outcome->setText(qs(join(line.remarks, " ")));
        setRole(m_outcome, "good");
        emit pasted(line.settings);
    } catch (const Failure& failure) {
        m_outcome->setText(qs(failure.message + ' ' + failure.fix));
        setRole(m_outcome, "bad");
    }
}

} // namespace latlab::app
