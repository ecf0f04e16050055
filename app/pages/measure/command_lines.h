// Shows the settings as "latlab run" and cyclictest commands, and reads a pasted cyclictest line.
#pragma once

#include "app/widgets/widgets.h"
#include "core/model/run_request.h"
#include "core/model/target.h"

namespace latlab::app {

class CodeBlock;

class CommandLines : public QFrame {
    Q_OBJECT

public:
    CommandLines();

    /// `request` throws if a setting is wrong.
    void showRequest(const std::function<RunRequest()>& request, const Target& target,
                     const Facts& facts);
    void setEditable(bool editable);

signals:
    /// The timer test's settings, from a pasted line.
    void pasted(const latlab::TypedSettings& settings);

private:
    void readPasted();

    CodeBlock* m_own;
    CodeBlock* m_cyclictest;
    QLabel* m_remark = makeParagraph({}, "muted");
    QLineEdit* m_paste = named(new QLineEdit, "paste", "A cyclictest line");
    QLabel* m_outcome = named(makeParagraph({}), "pasteOutcome");
    CpuList m_targetCpus;
};

} // namespace latlab::app
