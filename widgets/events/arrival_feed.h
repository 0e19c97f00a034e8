#pragma once

#include <QDeadlineTimer>
#include <QTimer>

#include "bridge/background.h"
#include "bridge/statement.h"
#include "events/event_scene.h"
#include "time/panel_context.h"

namespace tideline::widgets {

/// Subscribes to a relation's arrivals and a view's windows, from the earliest time that is kept, and makes
/// scenes of them on a pooled thread.
class ArrivalFeed : public QObject {
    Q_OBJECT

public:
    /// There may be no view.
    ArrivalFeed(PanelContext& context, const api::Object& relation, const api::Object* view);

    void request(const SceneRequest& request);
    /// Whether anything that was received, or asked for, is still to be shown.
    bool behind() const { return is_stale_ || composing_.busy() || !has_snapshot_; }

signals:
    void composed(const tideline::widgets::EventScene& scene);
    void failed(const QString& message);

private:
    struct Subscription {
        std::unique_ptr<Statement> statement;
        std::vector<api::Changes>
            backlog;  ///< Holds their receipts, so the engine knows if this falls behind.
        api::Time upper = 0;
    };

    void subscribe(Subscription& subscription, const std::string& query, const std::vector<api::Id>& inputs);
    void schedule();
    bool is_early() const;
    void compose();

    PanelContext& context_;
    Subscription rows_, windows_;
    /// Only the job that is running touches it.
    std::shared_ptr<ArrivalLog> log_ = freed_in_background(std::make_unique<ArrivalLog>());
    SceneRequest request_;
    bool is_stale_ = false;
    bool has_snapshot_ = false;
    Background composing_;
    QTimer timer_;
    QDeadlineTimer next_allowed_;
};

}  // namespace tideline::widgets
