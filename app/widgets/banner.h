// An error or some warnings, shown in place. It is hidden while it has nothing to say.
#pragma once

#include "agent/common/util/failure.h"
#include "app/widgets/widgets.h"

#include <optional>
#include <vector>

namespace latlab::app {

class Banner : public QFrame {
public:
    explicit Banner(const char* name);

    void showFailure(const std::optional<Failure>& failure);
    /// A callback that shows the failure here.
    [[nodiscard]] OnFailure onFailure();
    /// Shows the first warning, and the rest on request. The virtual machine warning comes last.
    void showWarnings(std::vector<Warning> warnings);
    /// Shows why a run has no verdict, in the same way as warnings.
    void showReasons(const std::vector<std::string>& messages);

    /// Only the warning of the lowest rank is shown at once.
    static int rankOf(const Warning& warning);

private:
    void showMessages(const std::vector<std::string>& messages, const char* role);

    QLabel* m_first = makeParagraph({});
    QLabel* m_rest = makeParagraph({});
    QString m_moreText;
    QPushButton* m_more = makeButton({}, "moreWarnings", "link");
};

} // namespace latlab::app
