// Labels and values in two columns.
#pragma once

#include <QGridLayout>
#include <QLabel>

namespace latlab::app {

class FactList : public QWidget {
public:
    using Lines = std::vector<std::pair<std::string, std::string>>;

    FactList();
    void showLines(const Lines& lines);

private:
    QGridLayout* m_grid; ///< A form layout would clip the last line of some wrapped values.
    std::vector<std::pair<QLabel*, QLabel*>> m_rows;
};

} // namespace latlab::app
