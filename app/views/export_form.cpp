#include "app/views/export_form.h"

#include "agent/common/util/text.h"
#include "app/widgets/widgets.h"

namespace latlab::app {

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

ExportForm::ExportForm(std::span<const Run> runs, const SheetOptions& start,
                       std::function<void()> changed)
    : m_start(start), m_compared(runs.size() > 1), m_format(makeComboBox()),
      m_plot(makeComboBox()) {
    for (const ExportFormatInfo& info : exportFormats) {
        m_format->addItem(info.title);
    }
    m_plot->addItems({"Histogram", "Tail", "Timeline", "OSADL's latency plot"});
    if (!m_compared && !runs.front().spikes.empty()) {
        m_plot->addItem(runs.front().followsProgram() ? "Schedule" : "Spike");
    }
    m_plot->setCurrentIndex(start.plot == SheetOptions::Plot::Spike ? m_plot->count() - 1 : 0);
    m_title->setPlaceholderText(m_compared ? "Automatic" : qs(runs.front().name));
    m_title->setMaxLength(200);
    m_size->setPlaceholderText("1920x1080");
    m_dpi->setPlaceholderText("144");
    m_linear->setChecked(start.linear);
    m_normalised->setChecked(start.normalised);
    m_stacked->setChecked(start.stacked);
    m_reference->setCurrentIndex(start.reference == nullptr
                                     ? 0
                                     : static_cast<int>(start.reference - allReferences().data()) +
                                           1);
    auto* layout = makeLayout<QVBoxLayout>(this, 0, 4);
    const auto follow = [this, changed = std::move(changed)] {
        arrange();
        changed();
    };
    for (const auto& [label, name, field] :
         std::initializer_list<std::tuple<const char*, const char*, QWidget*>>{
             {"Format", "format", m_format},
             {"Plot", "plot", m_plot},
             {"", "linear", m_linear},
             {"", "normalised", m_normalised},
             {"", "stacked", m_stacked},
             {"", "dark", m_dark},
             {"Reference marks", "reference", m_reference},
             {"Title", "title", m_title},
             {"Size in pixels", "size", m_size},
             {"DPI", "dpi", m_dpi}}) {
        field->setObjectName(QString("export.") + name);
        field->setAccessibleName(label); // a check box has its own text
        if (*label != '\0') {
            layout->addWidget(m_labels[field] = makeLabel(label, "section"));
        }
        layout->addWidget(field);
        if (auto* box = qobject_cast<QComboBox*>(field)) {
            connect(box, &QComboBox::currentIndexChanged, this, follow);
        } else if (auto* line = qobject_cast<QLineEdit*>(field)) {
            connect(line, &QLineEdit::textChanged, this, follow);
        } else {
            connect(qobject_cast<QCheckBox*>(field), &QCheckBox::toggled, this, follow);
        }
    }
    layout->addStretch();
    arrange();
}

void ExportForm::arrange() {
    const bool picture = isPicture(format().format);
    const bool drawn = picture || isReport(format().format);
    const SheetOptions::Plot plot = options().plot;
    const bool histogram = drawn && (!picture || plot == SheetOptions::Plot::Histogram);
    for (const auto& [field, shown] : std::initializer_list<std::pair<QWidget*, bool>>{
             {m_plot, picture},
             {m_linear, histogram},
             {m_normalised, histogram},
             {m_stacked, histogram && m_compared},
             {m_dark, picture},
             {m_reference, drawn && (!picture || (plot != SheetOptions::Plot::Timeline &&
                                                  plot != SheetOptions::Plot::Spike))},
             {m_title, picture},
             {m_size, picture},
             {m_dpi, picture}}) {
        field->setVisible(shown);
        if (m_labels.contains(field)) {
            m_labels[field]->setVisible(shown);
        }
    }
}

const ExportFormatInfo& ExportForm::format() const {
    return exportFormats.at(m_format->currentIndex());
}

void ExportForm::setFormat(ExportFormat format) {
    m_format->setCurrentIndex(
        static_cast<int>(std::ranges::find(exportFormats, format, &ExportFormatInfo::format) -
                         exportFormats.begin()));
}

SheetOptions ExportForm::options() const {
    SheetOptions options = m_start;
    options.plot = isPicture(format().format)
                       ? static_cast<SheetOptions::Plot>(m_plot->currentIndex())
                       : SheetOptions::Plot::Histogram;
    options.linear = m_linear->isChecked();
    options.normalised = m_normalised->isChecked() && options.plot == SheetOptions::Plot::Histogram;
    options.stacked = m_stacked->isChecked();
    options.dark = m_dark->isChecked();
    options.title = printable(m_title->text().trimmed().toStdString());
    options.reference = chosenReference(m_reference);
    options.zoom = options.linear == m_start.linear ? m_start.zoom : std::nullopt;
    return options;
}

PictureSize ExportForm::pictureSize() const {
    return isPicture(format().format)
               ? PictureSize::parse(m_size->text().toStdString(), m_dpi->text().toStdString())
               : PictureSize();
}

} // namespace latlab::app
