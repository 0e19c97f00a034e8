#pragma once

#include <QTimer>

#include "bridge/background.h"
#include "bridge/lookup.h"
#include "lessons/scratch_server.h"

namespace tideline::widgets {

/// A scratch server with one published table, started without holding up the window. It goes when this does.
class ScratchPostgres : public QObject {
    Q_OBJECT

public:
    ScratchPostgres();

    /// Answers with one of the signals, unless it is starting already.
    void start();
    bool is_running() const { return server_ != nullptr; }
    /// Whether employees are being hired, moved and let go, a few times a second.
    bool has_traffic() const { return traffic_.isActive(); }
    void set_traffic(bool is_on);

signals:
    void ready(const QString& conninfo);
    void failed(const QString& message);

private:
    std::shared_ptr<const lessons::ScratchServer> server_;
    Background starting_;
    std::unique_ptr<api::Session> writer_;
    Lookup writing_;
    QTimer traffic_;
};

}  // namespace tideline::widgets
