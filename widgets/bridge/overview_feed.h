#pragma once

#include <QDeadlineTimer>
#include <QTimer>

#include "bridge/mailbox.h"
#include "bridge/overview_queries.h"
#include "tideline/tideline.h"

namespace tideline::widgets {

using OverviewPtr = std::shared_ptr<const api::Overview>;

/// The engine's overviews, as a signal on the window's thread. While nothing but time passes, it comes only
/// twice a second. After a few seconds of that it dozes, and asks the engine less often, until something
/// changes or the user does anything.
class OverviewFeed : public QObject {
    Q_OBJECT

public:
    explicit OverviewFeed(api::Engine& engine);

    /// Never null.
    const OverviewPtr& latest() const { return latest_; }

signals:
    void updated(const tideline::widgets::OverviewPtr& overview);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void watch();
    void wake();
    void receive(OverviewPtr overview);

    api::Engine& engine_;
    OverviewPtr latest_ = std::make_shared<api::Overview>();
    std::size_t gist_ = 0;
    QDeadlineTimer next_idle_update_, drowsy_at_;
    QTimer doze_;  ///< Runs while it dozes.
    Mailbox<OverviewPtr> mailbox_;
    std::unique_ptr<api::Handle> watch_;
};

}  // namespace tideline::widgets
