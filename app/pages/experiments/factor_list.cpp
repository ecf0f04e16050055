#include "app/pages/experiments/factor_list.h"

#include "agent/common/catalog/catalog.h"
#include "core/experiment/boots.h"
#include "core/model/check_texts.h"
#include "core/util/lists.h"

namespace latlab::app {
namespace {

constexpr std::size_t maxFactors = 5;

} // namespace

FactorList::FactorList(std::function<void()> edited)
    : m_edited(std::move(edited)), m_test(&allTests().front()),
      m_layout(makeLayout<QVBoxLayout>(this, 0, 8)) {
    m_layout->addWidget(m_add);
    connect(m_add, &QPushButton::clicked, this, [this] {
        const std::vector<Factor> used = factors();
        for (const char* key : {"load", "policy", allFixes, "preempt", "test"}) {
            if (std::ranges::count(used, key, &Factor::key) == 0) {
                addRow(suggestionFor(key));
                break;
            }
        }
        m_edited();
    });
}

void FactorList::fillKeys(QComboBox* box, const std::string& chosen) const {
    box->clear();
    const auto add = [&](const std::string& title, const std::string& key) {
        box->addItem(qs(title), qs(key));
    };
    for (const auto& [title, key] : {std::pair("Load", "load"),
                                     {"Test", "test"},
                                     {"Target", "target"},
                                     {"Preemption mode", "preempt"},
                                     {"Boot parameters", "boot"},
                                     {"Kernel", "kernel"}}) {
        add(title, key);
    }
    box->insertSeparator(box->count());
    for (const Parameter& parameter : m_test->parameters) {
        add(parameter.label, parameter.name);
    }
    box->insertSeparator(box->count());
    add("All fixes without a risk", allFixes);
    for (const CheckText& check : allCheckTexts()) {
        if (check.canChange && (check.step != CheckStep::Devices || check.id == chosen ||
                                std::ranges::count(m_findings, check.id) > 0)) {
            add("Fix: " + check.title, check.id);
        }
    }
    if (box->findData(qs(chosen)) < 0) { // another test's setting; Start will report it
        add(chosen, chosen);
    }
    box->setCurrentIndex(box->findData(qs(chosen)));
}

Factor FactorList::suggestionFor(const std::string& key) const {
    const std::map<std::string, std::vector<std::string>> usual{
        {"load", {"idle", "scheduler"}},
        {"test", {"timer", "thread-switch"}},
        {"target", m_targets},
        {"preempt", {"none", "voluntary", "full"}},
        {"policy", {"other", "fifo"}},
        {"priority", {"40", "80"}},
        {"interval", {"1ms", "200us"}},
        {"cpus", {"0", "1"}},
        {"boot", {unchangedLevel, suggestedLevel}},
        {"kernel", {unchangedLevel, ""}}};
    if (usual.contains(key)) {
        return {key, usual.at(key)};
    }
    if (!m_test->has(key) || m_test->parameter(key).type == Parameter::Type::Flag) {
        return {key, {"off", "on"}};
    }
    const Parameter& parameter = m_test->parameter(key);
    return {key, parameter.choices.empty()
                     ? std::vector<std::string>{valueText(parameter.initial), ""}
                     : parameter.choices};
}

void FactorList::addRow(const Factor& factor) {
    const Row row = m_rows.emplace_back(
        Row{new QWidget, makeComboBox(), new QLineEdit, makeParagraph({}, "caution")});
    row.key->setAccessibleName("What to vary");
    row.key->setToolTip(tip("What changes from trial to trial. Everything else stays the same."));
    row.key->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    fillKeys(row.key, factor.key);
    row.values->setAccessibleName("Its values");
    row.values->setText(qs(levelsText(factor)));
    row.values->setCursorPosition(0);
    row.values->setToolTip(
        tip("Two or more values with commas between them. The others are compared "
            "with the first. Put a value with commas in brackets, and join "
            "loads with a plus: idle,memory+disk. A boot has its parameters with spaces between "
            "them, or suggested for those of the checklist. A kernel is a release in /boot, or on "
            "a practice board none, voluntary, full or rt."));
    QPushButton* remove = makeButton("×", "removeFactor", "link");
    remove->setAccessibleName("Do not vary this");
    remove->setToolTip(tip("Do not vary this"));
    auto* grid = makeLayout<QGridLayout>(row.box, 0, 3);
    grid->addWidget(row.key, 0, 0);
    grid->addWidget(remove, 0, 1);
    grid->addWidget(row.values, 1, 0, 1, 2);
    grid->addWidget(row.risk, 2, 0, 1, 2);
    grid->setColumnStretch(0, 1);
    const auto showRisk = [row] {
        const std::string risk = textOfCheck(row.key->currentData().toString().toStdString()).risk;
        row.risk->setText("Risk: " + qs(risk));
        row.risk->setVisible(!risk.empty());
    };
    showRisk();
    connect(row.key, &QComboBox::currentIndexChanged, this, showRisk);
    m_layout->insertWidget(m_layout->count() - 1, row.box);
    renumber();
    connect(row.key, &QComboBox::activated, this, [this, row] {
        row.values->setText(
            qs(levelsText(suggestionFor(row.key->currentData().toString().toStdString()))));
        m_edited();
    });
    connect(row.values, &QLineEdit::textEdited, this, m_edited);
    connect(remove, &QPushButton::clicked, this, [this, box = row.box] {
        std::erase_if(m_rows, [&](const Row& other) { return other.box == box; });
        box->hide();
        box->deleteLater();
        renumber();
        m_edited();
    });
}

void FactorList::renumber() {
    for (std::size_t i = 0; i < m_rows.size(); ++i) {
        m_rows[i].key->setObjectName(QString("factor.%1").arg(i));
        m_rows[i].values->setObjectName(QString("levels.%1").arg(i));
    }
    m_add->setVisible(m_rows.size() < maxFactors);
}

std::vector<Factor> FactorList::factors() const {
    return transformed(m_rows, [&](const Row& row) {
        return parseFactor(
            (row.key->currentData().toString() + '=' + row.values->text()).toStdString());
    });
}

void FactorList::fill(const std::vector<Factor>& factors) {
    for (const Row& row : std::exchange(m_rows, {})) {
        delete row.box;
    }
    for (const Factor& factor : factors) {
        addRow(factor);
    }
}

void FactorList::offer(const TestDescription& test, std::vector<std::string> targets,
                       std::vector<std::string> findings) {
    const bool hasNewFindings = m_findings != findings;
    m_findings = std::move(findings);
    m_targets = std::move(targets);
    if (std::exchange(m_test, &test) != &test || hasNewFindings) {
        for (const Row& row : m_rows) {
            fillKeys(row.key, row.key->currentData().toString().toStdString());
        }
    }
}

} // namespace latlab::app
