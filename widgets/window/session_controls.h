#pragma once

#include "bridge/lookup.h"
#include "bridge/statement_queue.h"
#include "time/link.h"

class QToolButton;

namespace tideline::widgets {

/// The toolbar's cluster and isolation. They show what the editor's session reports, however it was set.
class SessionControls : public QObject {
public:
    SessionControls(Link& link, StatementQueue& queue);

    QToolButton* cluster_chip() const { return cluster_.chip; }
    QToolButton* isolation_chip() const { return isolation_.chip; }

private:
    struct Setting {
        std::string name;
        QString value;
        QToolButton* chip = nullptr;
        Lookup reading;
    };

    void make_chip_for(Setting& setting, const QString& label, std::function<QStringList()> choices);
    void read_settings();

    StatementQueue& queue_;
    Setting cluster_{"cluster"};
    Setting isolation_{"transaction_isolation"};
};

}  // namespace tideline::widgets
