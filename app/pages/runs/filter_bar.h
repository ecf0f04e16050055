// The search field, and a choice each for the target, the test, the kernel and the tag.
#pragma once

#include "app/widgets/widgets.h"
#include "core/model/run_list.h"

namespace latlab::app {

class FilterBar : public QWidget {
public:
    explicit FilterBar(const std::function<void()>& changed);

    /// Offers the values that occur in these runs.
    void offer(const std::vector<RunSummary>& runs);
    [[nodiscard]] RunFilter filter() const;
    void reset();

private:
    QLineEdit* m_search = named(new QLineEdit, "search", "Search");
    std::array<QComboBox*, 4> m_boxes{};
};

} // namespace latlab::app
