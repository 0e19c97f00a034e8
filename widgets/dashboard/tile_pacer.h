#pragma once

#include <QDeadlineTimer>
#include <QTimer>

#include "dashboard/tile_view.h"
#include "sheets/time_travel_sync.h"

namespace tideline::widgets {

/// Keeps all the tiles of a timeline at one time, though each has a subscription of its own.
///
/// A frame has three parts. First each timeline gets a limit, the least of its tiles' frontiers, and every
/// sheet applies its changes up to there. Then every tile takes a snapshot, in one event, and gets ready to
/// show it, which may take several. Last, again in one event, they all show them.
class TilePacer : public QObject {
    Q_OBJECT

public:
    explicit TilePacer(PanelContext& context);

    /// It is left out again when it is destroyed.
    void add(TileView& tile);
    /// Out of sight, the sheets keep up and nothing is drawn.
    void set_in_sight(bool is_in_sight);
    /// Of the frame that is shown, by timeline.
    const std::map<std::string, api::Time>& shown_times() const { return shown_times_; }

signals:
    void frame_shown();

private:
    enum class Phase : std::uint8_t { Idle, Applying, Preparing };

    std::vector<ResultSource*> sources() const;
    void follow_source(const TileView& tile);
    void start_over();
    void request_frame(bool has_changes);
    void start_frame();
    api::Time limit_of(const std::string& timeline) const;
    void prepare_if_applied();
    std::optional<api::Time> time_of(ResultSource& source) const;
    void finish_frame();

    PanelContext& context_;
    std::vector<TileView*> tiles_;
    TimeTravelSync sync_;
    bool is_in_sight_ = false;

    Phase phase_ = Phase::Idle;
    std::uint64_t frames_ = 0;
    std::size_t unprepared_ = 0;
    std::map<std::string, api::Time> limits_, prepared_times_, shown_times_;
    std::map<const ResultSource*, std::weak_ptr<const Sheet>>
        snapshots_;               ///< The sheets of the latest frame.
    std::optional<bool> wanted_;  ///< Whether a frame that was asked for meanwhile has changes to show.
    QTimer timer_;
    QDeadlineTimer next_frame_allowed_, next_idle_frame_allowed_;
};

}  // namespace tideline::widgets
