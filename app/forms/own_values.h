// The deadline and the loads that a form had before a requirement filled it.
#pragma once

#include "app/forms/load_list.h"
#include "core/model/requirement.h"

namespace latlab::app {

class OwnValues {
public:
    /// Shows the new requirement's values, or the user's own again if it is empty. `loads` is null
    /// where they must stay as they are.
    void follow(const Requirement& before, const Requirement& now, QLineEdit* deadline,
                LoadList* loads);

private:
    QString m_deadline;
    std::vector<LoadPlan> m_loads;
};

} // namespace latlab::app
