#include "app/pages/connection/target_form.h"

#include "agent/common/util/failure.h"
#include "app/forms/parameter_form.h"
#include "core/link/console_port.h"

#include <QAction>
#include <QCheckBox>
#include <QFileDialog>
#include <QStyle>

namespace latlab::app {
namespace {

std::string textOf(const QLineEdit* line) {
    return line->text().trimmed().toStdString();
}

} // namespace

TargetForm::TargetForm() : m_sshRsa(new QCheckBox("Allow SHA-1 signatures (ssh-rsa)")) {
    auto* board = makeLayout<QFormLayout>(m_boardFields, 0, 8);
    m_way->addItems({"SSH", "A command, such as adb or a container's exec", "A serial console"});
    addField(board, "Connect with", m_way,
             "Without SSH, you can use the board's serial console, or any command that gives a "
             "shell on its standard input and output.");
    addConsoleFields(board);
    m_command =
        addLine(board, "viaCommand", "Command", "adb shell -T, or docker exec -i NAME sh",
                "It runs on this computer, and must ask nothing and open no terminal. It is "
                "stored as it is, so put no password in it.");
    m_address = addLine(board, "address", "Address", "root@192.168.7.2:22, or an alias",
                        "[user@]host[:port], or a Host from ~/.ssh/config with its ProxyJump. The "
                        "board needs only an SSH server and a shell.");
    m_name = addLine(board, "targetName", "Name", "the address",
                     "What the board is called here, and after --target on the command line.");
    m_identity = addFile(board, "identity", "Key file", "your usual keys, or a password",
                         "A private key to try first. Passwords are asked for when they are "
                         "needed, and never stored.");
    auto* common = makeLayout<QFormLayout>(nullptr, 0, 8);
    addField(common, "Root access", m_root,
             "Real-time priority needs root, or limits raised for the user. Only the agent "
             "becomes root, never this window.");

    auto* more = new QWidget;
    auto* extras = makeLayout<QFormLayout>(m_boardExtras, 0, 8);
    auto* rest = makeLayout<QFormLayout>(nullptr, 0, 8);
    makeColumn(more, 0, 8, {rest, m_boardExtras});
    m_timeout = addLine(rest, "timeout", "Timeout", {},
                        "A connection with no data for this long counts as lost, and its run ends. "
                        "Increase the timeout for a board that is slow under load.");
    m_agent = addFile(extras, "agent", "Agent", "chosen for the target",
                      "Your own build of latlab-agent, for a processor other than x86-64 or ARM.");
    m_knownHosts = addFile(extras, "knownHosts", "Known hosts", "~/.ssh/known_hosts",
                           "The file of trusted host keys.");
    m_sshConfig = addFile(extras, "sshConfig", "SSH config", "~/.ssh/config",
                          "The file with aliases and jump hosts.");
    addField(extras, {}, m_sshRsa, "Dropbear before 2020.79 offers nothing stronger for RSA keys.");

    makeColumn(this, 0, 8,
               {m_boardFields,
                common,
                {makeFold("More settings", "moreTargetSettings", more), 0, Qt::AlignLeft},
                more});
    for (QLabel* label : findChildren<QLabel*>()) {
        label->setMinimumWidth(fontMetrics().horizontalAdvance("Known hosts") + 16);
    }
    setFocusProxy(m_address);
    connect(m_way, &QComboBox::currentIndexChanged, this, &TargetForm::showWay);
    showWay();
}

void TargetForm::addConsoleFields(QFormLayout* form) {
    m_baud->addItems(
        {"9600", "19200", "38400", "57600", "115200", "230400", "460800", "921600", "1500000"});
    addField(form, "Port", m_port,
             "This computer's serial port. Close any terminal program that has it open.");
    addField(form, "Speed", m_baud,
             "In baud, as in console= on the board's kernel command line. At 115200, the first "
             "upload of the agent takes two minutes.");
    for (QComboBox* box : {m_port, m_baud}) {
        box->setEditable(true);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->setCompleter(nullptr);
        box->lineEdit()->setObjectName(box->objectName() + "Text");
        box->lineEdit()->setToolTip(box->toolTip());
        box->lineEdit()->setAccessibleName(box->accessibleName());
    }
    m_port->lineEdit()->setPlaceholderText("/dev/ttyUSB0");
    m_user = addLine(form, "consoleUser", "User", "root",
                     "The lab logs in as this user if the console asks for a login, and logs out "
                     "again at the end.");
    m_silent = named(new QCheckBox("Stay silent while measuring"), "consoleSilent");
    addField(form, {}, m_silent,
             "The UART's own interrupts disturb a board. With this, nothing crosses the line "
             "during a run, and the results come at its end.");
    m_silent->setAccessibleName(m_silent->text());
}

void TargetForm::showWay() {
    const int way = m_way->currentIndex();
    const std::map<int, std::vector<QWidget*>> fields{
        {Ssh, {m_address, m_identity, m_knownHosts, m_sshConfig, m_sshRsa}},
        {Via, {m_command}},
        {Console, {m_port, m_baud, m_user, m_silent}}};
    for (const auto& [own, widgets] : fields) {
        for (QWidget* field : widgets) {
            static_cast<QFormLayout*>(field->parentWidget()->layout())
                ->setRowVisible(field, own == way);
        }
    }
    m_name->setPlaceholderText(way == Via       ? "the command"
                               : way == Console ? "the port"
                                                : "the address");
    if (way == Console) {
        const QString typed = m_port->currentText();
        m_port->clear();
        for (const std::string& port : serialPorts()) {
            m_port->addItem(qs(port));
        }
        m_port->setEditText(typed.isEmpty() ? m_port->itemText(0) : typed);
    }
}

std::string TargetForm::address() const {
    if (m_way->currentIndex() != Console) {
        return m_way->currentIndex() == Via ? std::string(viaPrefix) + textOf(m_command)
                                            : textOf(m_address);
    }
    const std::string port = textOf(m_port->lineEdit());
    if (port.empty()) {
        throw usageFailure("bad-address", "The console needs a port.",
                           "Choose one, such as /dev/ttyUSB0.");
    }
    return SerialConsole{textOf(m_user).empty() ? "root" : textOf(m_user),
                         port.starts_with('/') ? port : "/dev/" + port,
                         m_baud->currentText().remove(',').remove(' ').toInt(),
                         m_silent->isChecked()}
        .address();
}

QLineEdit* TargetForm::addLine(QFormLayout* form, const char* name, const QString& label,
                               const QString& placeholder, const std::string& help) {
    QLineEdit* line = makeLine(name, placeholder);
    addField(form, label, line, help);
    connect(line, &QLineEdit::returnPressed, this, &TargetForm::submitted);
    return line;
}

QLineEdit* TargetForm::addFile(QFormLayout* form, const char* name, const QString& label,
                               const QString& placeholder, const std::string& help) {
    QLineEdit* line = addLine(form, name, label, placeholder, help);
    QAction* browse =
        line->addAction(style()->standardIcon(QStyle::SP_DirOpenIcon), QLineEdit::TrailingPosition);
    browse->setToolTip("Browse…");
    connect(browse, &QAction::triggered, this, [this, line, label] {
        auto* dialog = new QFileDialog(this, label, QDir::homePath());
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setFilter(dialog->filter() | QDir::Hidden);
        connect(dialog, &QFileDialog::fileSelected, line, &QLineEdit::setText);
        dialog->open();
    });
    return line;
}

void TargetForm::fill(const Target& target) {
    m_local = target.name == localTargetName;
    m_boardFields->setVisible(!m_local);
    m_boardExtras->setVisible(!m_local);
    const SerialConsole console = consoleAt(target.address).value_or(SerialConsole());
    m_port->setEditText(qs(console.port));
    m_baud->setCurrentIndex(m_baud->findText(QString::number(console.baud)));
    m_baud->setEditText(QString::number(console.baud));
    m_user->setText(console.user == "root" ? "" : qs(console.user));
    m_silent->setChecked(console.silent);
    m_way->setCurrentIndex(target.isVia() ? Via : target.isConsole() ? Console : Ssh);
    m_command->setText(qs(target.viaCommand()));
    m_address->setText(target.usesSsh() ? qs(target.address) : "");
    // An empty name follows later edits of the address.
    m_name->setText(target.name == target.address ? "" : qs(target.name));
    m_identity->setText(qs(target.identityFile));
    m_knownHosts->setText(qs(target.knownHostsFile));
    m_sshConfig->setText(qs(target.sshConfigFile));
    m_agent->setText(qs(target.agentFile));
    m_timeout->setText(qs(exactTime(target.timeout)));
    m_sshRsa->setChecked(target.allowSshRsa);
    m_root->clear();
    m_root->addItems({"As the login user", "Through sudo"}); // in the order of RootAccess
    if (m_local) {
        m_root->addItem("Through pkexec");
    }
    m_root->setCurrentIndex(std::min(static_cast<int>(target.rootAccess), m_root->count() - 1));
}

Target TargetForm::target() const {
    Target target{textOf(m_name).empty() ? address() : textOf(m_name),
                  address(),
                  textOf(m_identity),
                  textOf(m_knownHosts),
                  textOf(m_sshConfig),
                  textOf(m_agent),
                  static_cast<RootAccess>(m_root->currentIndex()),
                  m_sshRsa->isChecked(),
                  parseTimeout(textOf(m_timeout))};
    if (!m_local) {
        checkBoard(target);
    }
    return target;
}

} // namespace latlab::app
