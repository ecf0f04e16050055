#include "core/model/run_list.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"

#include <QString>
#include <algorithm>

namespace latlab {

bool RunFilter::passes(const RunSummary& run) const {
    const auto fits = [](const std::string& wanted, const std::string& value) {
        return wanted.empty() || wanted == value;
    };
    if (!fits(target, run.target) || !fits(test, run.test) || !fits(kernel, run.kernel) ||
        (!tag.empty() && std::ranges::count(run.labels.tags, tag) == 0)) {
        return false;
    }
    if (search.empty()) {
        return true;
    }
    const QString all = QString::fromStdString(
        join({run.labels.name, run.labels.notes, join(run.labels.tags, " "), run.target, run.test,
              run.kernel, run.imported ? "imported" : stateName(run.state), run.warningIds},
             " "));
    return std::ranges::all_of(wordsOf(search), [&](const std::string& word) {
        return word == std::to_string(run.id) ||
               all.contains(QString::fromStdString(word), Qt::CaseInsensitive);
    });
}

} // namespace latlab
