#include "app/forms/load_list.h"

#include "agent/common/catalog/catalog.h"
#include "app/forms/parameter_form.h"
#include "core/analysis/conditions.h"

#include <QCheckBox>

namespace latlab::app {

LoadList::LoadList() {
    makeLayout<QVBoxLayout>(this, 0, 1);
    m_stallNow->setToolTip(tip("Blocks the measured CPUs once, for the length that is set up here. "
                               "Tick the box to repeat it."));
    connect(m_stallNow, &QPushButton::clicked, this, &LoadList::stallRequested);
    for (const LoadDescription& load : allLoads()) {
        addRow(load);
    }
    setMeasuring(false);
}

void LoadList::addRow(const LoadDescription& load) {
    auto* form = new ParameterForm(load, false);
    form->form()->setContentsMargins(0, 2, 0, 8);
    const Row row{&load, new QCheckBox(qs(load.label)), makeLabel({}, "muted"),
                  makeFold("Set up", ("setUp." + load.name).c_str(), form), form};
    row.box->setObjectName(qs("load." + load.name));
    row.box->setToolTip(tip(load.help));
    row.rate->setObjectName(qs("rate." + load.name));
    row.rate->setToolTip(tip("What the load achieved in the last second."));
    row.rate->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    row.rate->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* line = makeRow(nullptr, 0, 0, {row.box, {row.rate, 1}});
    if (load.traits.holdsMeasuredCpus) {
        line->addWidget(m_stallNow);
    }
    line->addWidget(row.fold);
    static_cast<QVBoxLayout*>(layout())->addLayout(line);
    layout()->addWidget(form);
    m_rows.push_back(row);
    connect(row.fold, &QPushButton::toggled, this, [this, form](bool open) {
        if (open) {
            emit unfolded(form);
        }
    });
    connect(form, &ParameterForm::edited, this, &LoadList::edited);
    connect(row.box, &QCheckBox::clicked, this, [this, row](bool on) {
        if (on && row.load->traits.runsCommand && row.form->typed().at(key::run.name).empty()) {
            row.fold->setChecked(true); // the load needs a command, so show that field
        }
        setMeasuring(m_measuring);
        emit edited();
        emit switched(row.load->name, on);
    });
}

const LoadList::Row& LoadList::rowOf(const std::string& name) const {
    return *std::ranges::find(m_rows, &findLoad(name), &Row::load);
}

LoadPlan LoadList::load(const std::string& name) const {
    try {
        return {name, parseSettings(findLoad(name), rowOf(name).form->typed())};
    } catch (Failure& failure) {
        failure.message = rowOf(name).load->label + " load: " + failure.message;
        throw;
    }
}

LoadPlan LoadList::singleStall() const {
    TypedSettings typed = rowOf("stall").form->typed();
    typed["count"] = "1";
    typed["delay"] = "0";
    return {"stall", parseSettings(findLoad("stall"), typed)};
}

std::vector<LoadPlan> LoadList::ticked() const {
    std::vector<LoadPlan> loads;
    for (const Row& row : m_rows) {
        if (row.box->isChecked()) {
            loads.push_back(load(row.load->name));
        }
    }
    return loads;
}

void LoadList::fill(const std::vector<LoadPlan>& loads) {
    for (const Row& row : m_rows) {
        const auto planned = std::ranges::find(loads, row.load->name, &LoadPlan::name);
        row.box->setChecked(planned != loads.end());
        if (planned != loads.end()) { // the others keep what was typed, such as a command
            row.form->fill(changedSettings(*row.load, planned->settings));
        }
    }
}

void LoadList::setMeasuring(bool measuring) {
    m_measuring = measuring;
    m_stallNow->setVisible(measuring && !rowOf("stall").box->isChecked());
    for (const Row& row : m_rows) {
        const bool running = measuring && row.box->isChecked();
        row.form->setEnabled(!running);
        if (!running) {
            row.rate->clear();
        }
    }
}

void LoadList::showRates(const Run& run) {
    const auto recent =
        run.readings.rbegin() + std::min(std::ssize(run.readings), 2 * std::ssize(m_rows));
    for (const Row& row : m_rows) {
        const std::string name = std::string(loadReadingPrefix) + row.load->name;
        const auto reading = std::ranges::find(run.readings.rbegin(), recent, name, &Reading::name);
        if (m_measuring && row.box->isChecked() && reading != recent) {
            row.rate->setText(qs(conditionText(name, reading->value)));
        }
    }
}

void LoadList::untick(const std::string& name) {
    if (loadNamed(name) != nullptr && rowOf(name).box->isChecked()) {
        rowOf(name).box->setChecked(false);
        setMeasuring(m_measuring);
        emit edited();
    }
}

} // namespace latlab::app
