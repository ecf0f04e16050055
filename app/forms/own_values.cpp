#include "app/forms/own_values.h"

#include "app/widgets/widgets.h"
#include "core/util/lists.h"

namespace latlab::app {

void OwnValues::follow(const Requirement& before, const Requirement& now, QLineEdit* deadline,
                       LoadList* loads) {
    if (before.isEmpty()) {
        m_deadline = deadline->text();
        try {
            m_loads = loads != nullptr ? loads->ticked() : m_loads;
        } catch (const Failure&) { // one of them is half typed
            m_loads.clear();
        }
    }
    deadline->setText(now.isEmpty() ? m_deadline : qs(now.deadline));
    if (loads != nullptr) {
        loads->fill(now.isEmpty() ? m_loads : transformed(now.loads, parseLoad));
    }
}

} // namespace latlab::app
