#include "app/widgets/questions.h"

#include "app/widgets/widgets.h"

#include <QCheckBox>
#include <QDialog>
#include <QFileDialog>
#include <QFontDatabase>
#include <QRegularExpression>

namespace latlab::app {
namespace {

class QuestionDialog : public QDialog {
public:
    QuestionDialog(QWidget* parent, const QString& title, const QString& text, const QString& yes)
        : QDialog(parent), m_yes(makeButton(yes, "accept", "primary")) {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle(title);
        setMinimumWidth(480);
        auto* buttons = makeRow(nullptr, 0, 8, {Stretch{}, m_no, m_yes});
        addItems(m_layout, {makeHeading(title, 1.3), makeParagraph(text), buttons});
        m_no->setDefault(true);
        connect(m_no, &QPushButton::clicked, this, &QDialog::reject);
        connect(m_yes, &QPushButton::clicked, this, &QDialog::accept);
    }

    void add(QWidget* widget) { m_layout->insertWidget(m_layout->count() - 1, widget); }
    [[nodiscard]] QPushButton* yes() const { return m_yes; }

private:
    QVBoxLayout* m_layout = makeLayout<QVBoxLayout>(this, 20, 12);
    QPushButton* m_no = makeButton("Cancel", "reject");
    QPushButton* m_yes;
};

QuestionDialog* hostKeyDialog(QWidget* parent, const Question& question) {
    const bool changed = question.kind == Question::Kind::ChangedHostKey;
    auto* dialog = new QuestionDialog(parent, changed ? "The host key has changed" : "A new board",
                                      qs(question.text), changed ? "Replace the key" : "Trust it");
    QLabel* fingerprint = makeLabel(qs(question.fingerprint));
    fingerprint->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    fingerprint->setTextInteractionFlags(Qt::TextSelectableByMouse);
    dialog->add(fingerprint);
    dialog->add(
        makeParagraph("Compare this fingerprint with the one that \"ssh-keygen -lf\" or "
                      "\"dropbearkey -y -f\" prints for the host key on the board's console.",
                      "muted"));
    if (changed) {
        auto* sure = new QCheckBox("I reflashed this board, or changed its key");
        dialog->add(sure);
        dialog->yes()->setEnabled(false);
        QObject::connect(sure, &QCheckBox::toggled, dialog->yes(), &QWidget::setEnabled);
    }
    return dialog;
}

QuestionDialog* secretDialog(QWidget* parent, const Question& question) {
    auto* dialog =
        new QuestionDialog(parent, "Prompt from the target", qs(question.text), "Continue");
    auto* input = new QLineEdit;
    input->setAccessibleName(qs(question.text));
    input->setEchoMode(question.kind == Question::Kind::Secret ? QLineEdit::Password
                                                               : QLineEdit::Normal);
    dialog->add(input);
    dialog->add(makeLabel("It is used once and never stored.", "muted"));
    dialog->yes()->setDefault(true);
    input->setFocus();
    return dialog;
}

} // namespace

void askUser(QWidget* parent, Connection& connection, const Question& question) {
    QuestionDialog* dialog = question.fingerprint.empty() ? secretDialog(parent, question)
                                                          : hostKeyDialog(parent, question);
    QObject::connect(dialog, &QDialog::finished, &connection, [dialog, &connection](int result) {
        const auto* input = dialog->findChild<QLineEdit*>();
        const std::string text = input != nullptr ? input->text().toStdString() : "yes";
        connection.answer(result == QDialog::Accepted ? Answer(text) : std::nullopt);
    });
    QObject::connect(&connection, &Connection::changed, dialog, &QObject::deleteLater);
    dialog->open();
}

void askForName(QWidget* parent, const QString& title, const QString& text, const QString& proposal,
                std::function<void(const std::string&)> chosen) {
    auto* dialog = new QuestionDialog(parent, title, text, "Save");
    auto* input = named(new QLineEdit(proposal), "newName", "Name");
    input->selectAll();
    dialog->add(input);
    dialog->yes()->setDefault(true);
    input->setFocus();
    QObject::connect(dialog, &QDialog::accepted, parent,
                     [input, chosen = std::move(chosen)] { chosen(input->text().toStdString()); });
    dialog->open();
}

void askForFolder(QWidget* parent, const QString& title,
                  const std::function<void(const QString&)>& chosen) {
    auto* dialog = new QFileDialog(parent, title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::Directory);
    dialog->setOption(QFileDialog::ShowDirsOnly);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
    dialog->open();
}

void askForFile(QWidget* parent, const QString& title, const QString& filter,
                const std::function<void(const QString&)>& chosen) {
    auto* dialog = new QFileDialog(parent, title, {}, filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
    dialog->open();
}

void askWhereToSave(QWidget* parent, const QString& title, const QString& proposal,
                    const QString& filters, const std::function<void(const QString&)>& chosen) {
    auto* dialog = new QFileDialog(parent, title, proposal, filters);
    const auto follow = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(QRegularExpression(R"(\*\.(\w+))").match(filter).captured(1));
    };
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    follow(filters);
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, follow);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
    dialog->open();
}

void confirmDeletion(QWidget* parent, const QString& text, std::function<void()> confirmed) {
    confirmLoss(parent, "Delete permanently?", text, "Delete", std::move(confirmed));
}

void confirmLoss(QWidget* parent, const QString& title, const QString& text, const QString& yes,
                 std::function<void()> confirmed) {
    auto* dialog = new QuestionDialog(parent, title, text, yes);
    setRole(dialog->yes(), "stop");
    QObject::connect(dialog, &QDialog::accepted, parent, std::move(confirmed));
    dialog->open();
}

} // namespace latlab::app
