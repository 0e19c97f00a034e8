#pragma once

#include <QDeadlineTimer>
#include <QTimer>

#include "bridge/background.h"
#include "bridge/statement.h"
#include "sheets/sheet.h"

namespace tideline::widgets {

/// Keeps a sheet up to date with a running statement, a frame at a time. Each frame applies all the whole
/// timestamps that have come, on a pooled thread.
class LiveSheet : public QObject {
    Q_OBJECT

public:
    LiveSheet(Statement& statement, const api::Started& result);

    const SheetPtr& sheet() const { return sheet_; }
    /// The latest time at which the sheet is known to be right.
    api::Time as_of() const { return std::max(as_of_, sheet_->time()); }
    /// Whether anything that was received, or asked for, is still to be shown.
    bool behind() const;
    void arrange(const Arrangement& arrangement);

    // For keeping several sheets at one time.
    /// Every change before this has been received.
    api::Time received_upper() const { return has_ended_ ? api::kEndOfTime : upper_; }
    bool has_backlog() const { return !backlog_.empty(); }
    /// Just after the last change that has been applied, or is being.
    api::Time taken_upper() const { return taken_upper_; }
    /// Applies only the changes before that time, and keeps the rest for later.
    void limit_to(api::Time upper);

signals:
    /// Changes or progress have come, whether or not they may be applied yet.
    void received();
    /// The sheet or its time has moved on.
    void advanced();

private:
    struct Flash {
        api::Time time = 0;
        QDeadlineTimer ends;
    };

    bool has_work() const;
    api::Time reachable_upper() const { return std::min(upper_, limit_); }
    void request_frame();
    void start_frame();
    void finish_frame(SheetPtr sheet, api::Time upper);

    SheetPtr sheet_;
    api::Time as_of_ = 0;
    api::Time upper_ = 0;
    api::Time limit_ = api::kEndOfTime;
    api::Time taken_upper_ = 0;
    bool has_ended_ = false;
    Arrangement arrangement_;
    std::vector<api::Changes>
        backlog_;  ///< Holds their receipts, so the engine knows when this falls behind.
    std::vector<api::RowsPtr> result_;
    std::optional<api::Time> result_time_;  ///< Set when a query's rows have all come, until they are loaded.
    std::deque<Flash> flashes_;
    Background frame_;
    QTimer frame_timer_;
    QDeadlineTimer next_frame_allowed_, next_idle_frame_allowed_;
};

}  // namespace tideline::widgets
