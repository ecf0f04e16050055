// An error or some warnings, shown in place. It is hidden while it has nothing to say.
#pragma once

#include "agent/protocol/failure.h"
#include "app/window/widgets.h"

#include <optional>
#include <vector>

namespace latlab::app {

class Banner : public QFrame {
public:
    explicit Banner(const char* name);

    void showFailure(const std::optional<Failure>& failure);
    /// Shows the first, and the rest on request. That the target is virtual is no news, so it comes
    /// last.
    void showWarnings(std::vector<Warning> warnings);
    /// Why a run has no verdict, in the same way.
    void showReasons(const std::vector<std::string>& messages);

private:
    void showMessages(const std::vector<std::string>& messages, const char* role);

    QLabel* m_first = makeParagraph({});
    QLabel* m_rest = makeParagraph({});
    QString m_moreText;
    QPushButton* m_more = makeButton({}, "moreWarnings", "link");
};

} // namespace latlab::app
