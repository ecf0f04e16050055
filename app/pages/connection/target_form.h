#pragma once

#include "app/widgets/widgets.h"
#include "core/model/target.h"

class QCheckBox;
class QFormLayout;

namespace latlab::app {

class TargetForm : public QWidget {
    Q_OBJECT

public:
    TargetForm();

    /// A target without a name is a new board.
    void fill(const Target& target);
    /// Throws a failure that names the wrong field.
    [[nodiscard]] Target target() const;

signals:
    void submitted();

private:
    QLineEdit* addLine(QFormLayout* form, const char* name, const QString& label,
                       const QString& placeholder, const std::string& help);
    QLineEdit* addFile(QFormLayout* form, const char* name, const QString& label,
                       const QString& placeholder, const std::string& help);

    enum Way { Ssh, Via, Console };
    [[nodiscard]] std::string address() const;
    void addConsoleFields(QFormLayout* form);
    void showWay();

    bool m_local = true;
    QWidget* m_boardFields = new QWidget;
    QWidget* m_boardExtras = new QWidget;
    QComboBox* m_way = named(makeComboBox(), "way");
    QLineEdit* m_command;
    QLineEdit* m_address;
    QComboBox* m_port = named(makeComboBox(), "consolePort");
    QComboBox* m_baud = named(makeComboBox(), "consoleBaud");
    QLineEdit* m_user = nullptr;
    QCheckBox* m_silent = nullptr;
    QLineEdit* m_name;
    QLineEdit* m_identity;
    QLineEdit* m_knownHosts;
    QLineEdit* m_sshConfig;
    QLineEdit* m_agent;
    QLineEdit* m_timeout;
    QComboBox* m_root = named(makeComboBox(), "rootAccess");
    QCheckBox* m_sshRsa;
};

} // namespace latlab::app
