// Asks what the user plans to run on the target: which CPUs, what priority, which program.
#pragma once

#include "core/checks/report.h"

#include <QLineEdit>

namespace latlab::app {

class IntentBar : public QWidget {
    Q_OBJECT

public:
    IntentBar();

    /// Throws a failure that names what is wrong.
    [[nodiscard]] Intent intent() const;
    [[nodiscard]] QStringList typed() const;
    /// Missing entries are left empty.
    void fill(const QStringList& typed);

    void setCpus(const CpuList& cpus);
    void showSuggestion(const Report& report);

signals:
    void edited();

private:
    std::array<QLineEdit*, 4> m_fields{};
};

} // namespace latlab::app
