// The search field, and a choice each for the target, the test, the kernel and the tag.
#pragma once

#include "app/window/widgets.h"
#include "core/lab/run_list.h"

#include <QLineEdit>

namespace latlab::app {

class FilterBar : public QWidget {
public:
    explicit FilterBar(const std::function<void()>& changed);

    /// Offers the values that occur in these runs.
    void offer(const std::vector<RunSummary>& runs);
    [[nodiscard]] RunFilter filter() const;
    void reset();

private:
    QLineEdit* m_search = new QLineEdit;
    std::array<QComboBox*, 4> m_boxes{};
};

} // namespace latlab::app
