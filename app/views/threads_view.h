// A followed program's threads: their periods and misses, where their time went, and the estimates.
#pragma once

#include "core/model/run.h"
#include <QScrollArea>

namespace latlab::app {

class FactList;
class TextTableView;

class ThreadsView : public QScrollArea {
public:
    ThreadsView();

    void showRun(const Run& run);

private:
    TextTableView* m_threads;
    TextTableView* m_split;
    FactList* m_lines;
};

} // namespace latlab::app
