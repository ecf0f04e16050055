#include "app/widgets/banner.h"

#include "core/util/lists.h"

namespace latlab::app {

Banner::Banner(const char* name) {
    setObjectName(name);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    auto* texts = makeColumn(nullptr, 0, 4, {m_first, m_rest});
    makeRow(this, {10, 6, 6, 6}, 8, {{texts, 1}, {m_more, 0, Qt::AlignTop}});
    m_more->setCheckable(true);
    connect(m_more, &QPushButton::toggled, this, [this](bool open) {
        m_rest->setVisible(open);
        m_more->setText(open ? "Fewer" : m_moreText);
    });
    hide();
}

void Banner::showFailure(const std::optional<Failure>& failure) {
    setVisible(failure.has_value());
    if (!failure) {
        return;
    }
    setRole(this, "error");
    m_first->setFont(boldFont(QFont()));
    m_first->setText(qs(failure->message));
    m_rest->setText(qs(failure->fix));
    m_rest->setVisible(!failure->fix.empty());
    m_more->hide();
}

OnFailure Banner::onFailure() {
    return [this](const Failure& failure) { showFailure(failure); };
}

int Banner::rankOf(const Warning& warning) {
    return warning.id == "load-died" ? 0 : warning.id == "virtual-machine" ? 2 : 1;
}

void Banner::showWarnings(std::vector<Warning> warnings) {
    std::ranges::stable_sort(warnings, {}, rankOf);
    auto messages = transformed(warnings, &Warning::message);
    showMessages(messages, "warning");
}

void Banner::showReasons(const std::vector<std::string>& messages) {
    showMessages(messages, "reasons");
}

void Banner::showMessages(const std::vector<std::string>& messages, const char* role) {
    constexpr std::size_t maxShown = 8;
    setVisible(!messages.empty());
    if (messages.empty()) {
        return;
    }
    setRole(this, role);
    m_first->setFont(QFont());
    QStringList rest;
    for (std::size_t i = 1; i < std::min(messages.size(), maxShown); ++i) {
        rest << qs(messages[i]);
    }
    if (messages.size() > maxShown) {
        rest << QString("And %1 more.").arg(messages.size() - maxShown);
    }
    m_first->setText(qs(messages.front()));
    m_rest->setText(rest.join('\n'));
    m_rest->setVisible(!rest.isEmpty() && m_more->isChecked());
    m_moreText = QString("%1 more").arg(messages.size() - 1);
    m_more->setText(m_more->isChecked() ? "Fewer" : m_moreText);
    m_more->setVisible(!rest.isEmpty());
}

} // namespace latlab::app
