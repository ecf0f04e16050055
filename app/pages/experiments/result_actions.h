// What can be done with an experiment's result: exporting it, and keeping a search's tuning.
#pragma once

#include "app/widgets/widgets.h"
#include "core/experiment/experiment_target.h"

namespace latlab::app {

/// Asks for a file name and exports. `saved` receives a message for the user.
void askToExport(QWidget* parent, const Experiment& experiment,
                 const std::function<void(const QString&)>& saved, const OnFailure& failed);

class TuningOffer : public QWidget {
public:
    /// Gives the connection to the search's target, or throws if that is busy.
    using Reach = std::function<std::shared_ptr<Connection>(const Experiment&)>;
    TuningOffer(Reach reach, const std::function<void(const Experiment&)>& tryBoots,
                OnFailure failed);

    /// It hides itself unless this is a search that has confirmed a tuning.
    void offer(const Experiment& experiment);

private:
    void adopt(const Adoption& wanted);

    Reach m_reach;
    OnFailure m_failed;
    Experiment m_search;
    std::shared_ptr<Connection> m_connection;
    QLabel* m_status = named(makeParagraph({}, "muted"), "tuningStatus");
};

} // namespace latlab::app
