// The settings as "latlab run" and cyclictest commands, and a field for pasting one of the latter.
#pragma once

#include "core/lab/run_request.h"
#include "core/link/target.h"

#include <QFrame>

class QLabel;
class QLineEdit;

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
    QLabel* m_remark;
    QLineEdit* m_paste;
    QLabel* m_outcome;
    CpuList m_targetCpus;
};

} // namespace latlab::app
