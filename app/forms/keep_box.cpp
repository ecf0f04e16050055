#include "app/forms/keep_box.h"

#include "app/widgets/widgets.h"
#include "core/session/detaching.h"

namespace latlab::app {

KeepBox::KeepBox(const char* name) : QCheckBox("Keep running if I disconnect") {
    setObjectName(name);
    connect(this, &QCheckBox::clicked, this, [this](bool on) { m_chosen = on; });
    follow({}, {});
}

void KeepBox::follow(const RunRequest& request, const Target& target) {
    const auto obstacle = whyNotDetached({request.plan, {}, {}}, target);
    setEnabled(!obstacle);
    setChecked(!obstacle && m_chosen.value_or(isLong(request.plan)));
    setToolTip(tip(
        obstacle ? obstacle->message
                 : "The run continues on the target if the link drops or this window closes, and "
                   "the lab fetches every sample later. Without a length, such a run ends after " +
                       exactTime(detachedLength) + "."));
}

} // namespace latlab::app
