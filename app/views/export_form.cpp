#include "app/views/export_form.h"

#include "agent/common/util/text.h"
#include "app/views/curve_list.h"
#include "app/widgets/parts.h"

namespace latlab::app {
namespace {

const QMap<QString, QString> placeholders{{"width", "automatic, or 89mm"},
                                          {"x-range", "automatic, or 5us..2ms"},
                                          {"y-range", "automatic, or 1..1e6"},
                                          {"deadline", "the run's, or none"},
                                          {"threshold", "none"},
                                          {"author", ""},
                                          {"serial", ""},
                                          {"logo", "a PNG or JPEG file"}};

QString choiceTitle(const std::string& choice) {
    static const QMap<std::string, QString> titles{{"auto", "Automatic"},
                                                   {"cdf", "CDF"},
                                                   {"osadl", "OSADL's latency plot"},
                                                   {"spike", "Schedule"},
                                                   {"ns", "ns"},
                                                   {"us", "µs"},
                                                   {"ms", "ms"},
                                                   {"s", "s"},
                                                   {"kernel", "By kernel"},
                                                   {"loads", "By loads"},
                                                   {"target", "By target"},
                                                   {"test", "By test"},
                                                   {"tags", "By tags"},
                                                   {"curve", "By curve"}};
    return titles.value(choice, capitalised(choice).replace('-', ' '));
}

} // namespace

QComboBox* makeReferenceBox() {
    QComboBox* box = named(makeComboBox(), "reference", "Published results");
    box->setToolTip(tip("Marks the maxima that others have published, with credit."));
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(17);
    box->addItem("No published results");
    for (const Reference& reference : allReferences()) {
        box->addItem(qs(reference.title));
        box->setItemData(box->count() - 1, tip(reference.credit), Qt::ToolTipRole);
    }
    box->view()->setMinimumWidth(box->view()->sizeHintForColumn(0) + 20);
    return box;
}

const Reference* chosenReference(const QComboBox* box) {
    return box->currentIndex() > 0 ? &allReferences().at(box->currentIndex() - 1) : nullptr;
}

ExportForm::ExportForm(std::span<const Run> runs, const TypedFigure& start,
                       std::function<void()> changed)
    : m_changed(std::move(changed)), m_isCompared(runs.size() > 1),
      m_hasSpikes(!m_isCompared && !runs.front().spikes.empty()),
      m_format(named(makeComboBox(), "export.format", "Format")),
      m_curves(new CurveList(runs, m_typed, m_changed)) {
    for (const ExportFormatInfo& info : exportFormats) {
        m_format->addItem(info.title);
    }
    m_format->setMaxVisibleItems(m_format->count());
    std::map<std::string, QVBoxLayout*> tabs;
    for (const FigureSetting& setting : figureSettings()) {
        const std::string group = setting.group == std::string("Report") ? "Figure" : setting.group;
        if (!tabs.contains(group)) {
            auto* area = new QScrollArea;
            tabs[group] = makeScrollingColumn(area, {Stretch{1}});
            tabs[group]->setContentsMargins(2, 8, 6, 2);
            area->setFocusPolicy(Qt::NoFocus);
            m_tabs->addTab(area, qs(group));
            if (group == "Curves") {
                tabs[group]->insertWidget(0, m_curves);
            }
        }
        if (group != "Curves") {
            QWidget* editor =
                named(makeEditor(setting), QString("export.") + setting.name, setting.label);
            editor->setToolTip(
                tip(std::string(setting.help) +
                    (setting.kind == FigureSetting::Kind::List ? ". One on each line." : ".")));
            QLabel* label =
                makeLabel(setting.kind == FigureSetting::Kind::Flag ? "" : setting.label, "muted");
            label->setFixedWidth(fontMetrics().horizontalAdvance("Published results") + 4);
            auto* row = new QWidget;
            makeRow(row, 0, 4,
                    {label,
                     {setting.name == std::string("logo")
                          ? withBrowseButton(qobject_cast<QLineEdit*>(editor))
                          : editor,
                      1}});
            tabs[group]->insertWidget(tabs[group]->count() - 1, row);
            m_fields.push_back({&setting, editor, row});
        }
    }
    m_tabs->setDocumentMode(true);
    m_tabs->tabBar()->setDrawBase(false);
    m_tabs->setUsesScrollButtons(false);
    makeColumn(this, 0, 8, {m_format, {m_tabs, 1}, Stretch{}});
    connect(m_format, &QComboBox::currentIndexChanged, this, [this] {
        arrange();
        m_changed();
    });
    fill(start);
}

QWidget* ExportForm::makeEditor(const FigureSetting& setting) {
    const std::string name = setting.name;
    if (name == "reference") {
        QComboBox* box = makeReferenceBox();
        box->setMinimumContentsLength(8);
        connect(box, &QComboBox::currentIndexChanged, this, [this, box](int index) {
            take("reference", {index > 0 ? chosenReference(box)->id : ""});
        });
        return box;
    }
    if (setting.kind == FigureSetting::Kind::Choice) {
        QComboBox* box = makeComboBox();
        for (const std::string& choice : setting.choices) {
            if (choice != "spike" || m_hasSpikes) {
                box->addItem(choiceTitle(choice), qs(choice));
            }
        }
        connect(box, &QComboBox::currentIndexChanged, this, [this, box, name](int index) {
            take(name, {index > 0 ? box->currentData().toString().toStdString() : ""});
        });
        return box;
    }
    if (setting.kind == FigureSetting::Kind::Flag) {
        auto* box = new QCheckBox(setting.label);
        connect(box, &QCheckBox::toggled, this,
                [this, name](bool on) { take(name, {on ? "on" : ""}); });
        return box;
    }
    if (setting.kind == FigureSetting::Kind::List) {
        auto* lines = new QPlainTextEdit;
        lines->setPlaceholderText(name == "note" ? "120us=an SMI" : "One on each line");
        lines->setTabChangesFocus(true);
        lines->setFixedHeight(4 * fontMetrics().height() + 12);
        connect(lines, &QPlainTextEdit::textChanged, this, [this, lines, name] {
            take(name, split(lines->toPlainText().toStdString(), '\n'));
        });
        return lines;
    }
    auto* line = new QLineEdit;
    line->setPlaceholderText(placeholders.value(setting.name, "automatic"));
    connect(line, &QLineEdit::textChanged, this,
            [this, name](const QString& text) { take(name, {text.toStdString()}); });
    return line;
}

QWidget* ExportForm::withBrowseButton(QLineEdit* line) {
    QPushButton* browse = named(makeButton("…", ""), "export.browseLogo", "Choose the logo");
    connect(browse, &QPushButton::clicked, this, [this, line] {
        auto* dialog = new QFileDialog(this, "Logo", {}, "Pictures (*.png *.jpg *.jpeg)");
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setFileMode(QFileDialog::ExistingFile);
        connect(dialog, &QFileDialog::fileSelected, line, &QLineEdit::setText);
        dialog->open();
    });
    auto* both = new QWidget;
    makeRow(both, 0, 4, {{line, 1}, browse});
    return both;
}

void ExportForm::take(const std::string& name, std::vector<std::string> values) {
    const auto isBlank = [](const std::string& value) { return trimmed(value).empty(); };
    while (!values.empty() && isBlank(values.back())) {
        values.pop_back();
    }
    if (name == "note") {
        std::erase_if(values, isBlank);
    }
    m_typed[name] = std::move(values);
    arrange();
    m_changed();
}

void ExportForm::fill(const TypedFigure& typed) {
    for (const auto& [setting, editor, row] : m_fields) {
        const QString text =
            qs(typed.contains(setting->name) ? join(typed.at(setting->name), "\n") : "");
        if (auto* box = qobject_cast<QComboBox*>(editor)) {
            const auto reference =
                std::ranges::find(allReferences(), text.toStdString(), &Reference::id);
            box->setCurrentIndex(reference != allReferences().end()
                                     ? static_cast<int>(reference - allReferences().begin()) + 1
                                     : std::max(box->findData(text), 0));
        } else if (auto* flag = qobject_cast<QCheckBox*>(editor)) {
            flag->setChecked(!text.isEmpty());
        } else {
            editor->setProperty(setting->kind == FigureSetting::Kind::List ? "plainText" : "text",
                                text);
        }
    }
    m_typed = typed;
    arrange();
    m_changed();
}

bool ExportForm::applies(const std::string& name) const {
    const auto isOneOf = [](const std::string& word, std::initializer_list<const char*> words) {
        return std::ranges::count(words, word) > 0;
    };
    const ExportFormat chosen = format().format;
    const bool isOfCurves = isOneOf(name, {"series", "label", "colour", "order"});
    if (name == "stacked" && !m_isCompared) {
        return false;
    }
    if (isReport(chosen)) {
        return isOfCurves ||
               isOneOf(name, {"title", "author", "serial", "logo", "linear", "normalised", "unit",
                              "reference", "threshold", "stacked"});
    }
    const std::string plot = m_typed.contains("plot") ? join(m_typed.at("plot"), "") : "";
    if (!isOfFigure(chosen) || isOneOf(name, {"author", "serial", "logo"})) {
        return false;
    }
    return plot == "spike"
               ? isOneOf(name, {"style", "plot", "width", "height", "dpi", "title", "dark"})
           : isOneOf(name, {"normalised", "stacked"}) ? isOneOf(plot, {"", "histogram"})
           : name == "y-range"                        ? !isOneOf(plot, {"box", "violin"})
           : name == "x-range"                        ? plot != "osadl"
                               : plot != "timeline" || !isOneOf(name, {"linear", "reference"});
}

void ExportForm::arrange() {
    std::set<QString> used;
    for (const auto& [setting, editor, row] : m_fields) {
        row->setVisible(applies(setting->name));
        used.insert(applies(setting->name) ? setting->group : "");
    }
    used.insert(applies("label") ? "Curves" : "");
    for (int tab = 1; tab < m_tabs->count(); ++tab) {
        m_tabs->setTabVisible(tab, used.contains(m_tabs->tabText(tab)));
    }
    m_tabs->setTabText(0, isReport(format().format) ? "Report" : "Figure");
    m_tabs->setVisible(applies("title"));
}

const ExportFormatInfo& ExportForm::format() const {
    return exportFormats.at(m_format->currentIndex());
}

void ExportForm::setFormat(ExportFormat format) {
    m_format->setCurrentIndex(
        static_cast<int>(std::ranges::find(exportFormats, format, &ExportFormatInfo::format) -
                         exportFormats.begin()));
}

TypedFigure ExportForm::typed() const {
    TypedFigure typed = m_typed;
    std::erase_if(
        typed, [this](const auto& entry) { return entry.second.empty() || !applies(entry.first); });
    return typed;
}

} // namespace latlab::app
