#include "dashboard/tile_pacer.h"

#include <set>

namespace tideline::widgets {
namespace {

constexpr std::chrono::milliseconds kTileFrameInterval{100};
/// When there is only a later time to show.
constexpr std::chrono::milliseconds kIdleTileFrameInterval{2000};
/// On the clock, a tile that is further behind than this shows no rows, so that the others can go on.
constexpr api::Time kMostTileLag = 5000;

}  // namespace

TilePacer::TilePacer(PanelContext& context)
    : context_(context), sync_(context.cursor, [this] {
          std::vector<TimeTravelSync::Member> members;
          for (ResultSource* source : sources()) {
              if (source->has_past()) members.push_back({source, is_in_sight_});
          }
          return members;
      }) {
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &TilePacer::start_frame);
}

void TilePacer::add(TileView& tile) {
    tiles_.push_back(&tile);
    connect(&tile, &QObject::destroyed, this, [this, gone = &tile] {
        std::erase(tiles_, gone);
        start_over();
    });
    connect(&tile, &TileView::source_replaced, this, [this, &tile] { follow_source(tile); });
    connect(&tile, &TileView::outdated, this, &TilePacer::start_over);
    follow_source(tile);
}

void TilePacer::set_in_sight(bool is_in_sight) {
    is_in_sight_ = is_in_sight;
    sync_.regroup();
    start_over();
}

std::vector<ResultSource*> TilePacer::sources() const {
    std::vector<ResultSource*> all;
    for (const TileView* tile : tiles_) {
        if (ResultSource* source = tile->feed().source()) all.push_back(source);
    }
    return all;
}

void TilePacer::follow_source(const TileView& tile) {
    start_over();
    ResultSource* source = tile.feed().source();
    if (source == nullptr) return;
    source->live().limit_to(0);
    connect(&source->live(), &LiveSheet::received, this,
            [this, source] { request_frame(source->live().has_backlog()); });
    connect(&source->live(), &LiveSheet::advanced, this, &TilePacer::prepare_if_applied);
    connect(source, &ResultSource::changed, this, [this, source] {
        const bool is_new = source->moment() || source->sheet() != snapshots_[source].lock();
        if (phase_ != Phase::Applying && is_new) request_frame(true);
    });
    sync_.regroup();
}

/// A frame that is under way may be waiting for a tile that has changed, or gone.
void TilePacer::start_over() {
    ++frames_;
    phase_ = Phase::Idle;
    request_frame(true);
}

void TilePacer::request_frame(bool has_changes) {
    if (phase_ != Phase::Idle) {
        wanted_ = has_changes || wanted_.value_or(false);
        return;
    }
    const auto delay =
        static_cast<int>((has_changes ? next_frame_allowed_ : next_idle_frame_allowed_).remainingTime());
    if (!timer_.isActive() || delay < timer_.remainingTime()) timer_.start(delay);
}

void TilePacer::start_frame() {
    next_frame_allowed_.setRemainingTime(kTileFrameInterval);
    next_idle_frame_allowed_.setRemainingTime(kIdleTileFrameInterval);
    phase_ = Phase::Applying;
    wanted_.reset();
    limits_.clear();
    for (ResultSource* source : sources()) {
        const std::string& timeline = source->result().timeline;
        if (!limits_.contains(timeline)) limits_[timeline] = limit_of(timeline);
        source->live().limit_to(limits_[timeline]);
    }
    prepare_if_applied();
}

api::Time TilePacer::limit_of(const std::string& timeline) const {
    std::set<api::Time> uppers;
    api::Time applied = 0;
    for (ResultSource* source : sources()) {
        if (source->result().timeline != timeline) continue;
        // One that has yet to get its snapshot holds up nobody.
        if (source->live().received_upper() > 0) uppers.insert(source->live().received_upper());
        applied = std::max(applied, source->live().taken_upper());
    }
    if (uppers.empty()) return 0;
    if (uppers.size() > 1) uppers.erase(api::kEndOfTime);
    const api::Time leader = *uppers.rbegin();
    const api::Time least =
        follows_clock(context_.overview(), timeline) ? leader - std::min(leader, kMostTileLag) : 0;
    // No sheet can go back.
    return std::max(*uppers.lower_bound(least), applied);
}

void TilePacer::prepare_if_applied() {
    if (phase_ != Phase::Applying ||
        std::ranges::any_of(sources(), [](ResultSource* source) { return source->live().behind(); }))
        return;
    phase_ = Phase::Preparing;
    prepared_times_.clear();
    snapshots_.clear();
    unprepared_ = 1;
    const auto ready = [this, frame = ++frames_] {
        if (frame == frames_ && --unprepared_ == 0) finish_frame();
    };
    for (TileView* tile : std::vector(tiles_)) {
        ResultSource* source = tile->feed().source();
        if (source != nullptr) snapshots_[source] = source->sheet();
        if (!is_in_sight_) continue;
        const std::optional<api::Time> time = source != nullptr ? time_of(*source) : std::nullopt;
        if (time && source->sheet()->is_loaded() && !source->result().timeline.empty())
            prepared_times_[source->result().timeline] = *time;
        ++unprepared_;
        tile->prepare(time, ready);
    }
    ready();
}

std::optional<api::Time> TilePacer::time_of(ResultSource& source) const {
    if (source.moment()) return source.moment()->time;
    const std::string& timeline = source.result().timeline;
    const api::Time limit = limits_.at(timeline);
    if (limit == 0 || source.live().received_upper() < limit) return std::nullopt;
    if (limit != api::kEndOfTime) return limit - 1;
    // They have all ended, so they are all right from the last change of any.
    api::Time last = 0;
    for (ResultSource* other : sources()) {
        if (other->result().timeline == timeline) last = std::max(last, other->live().sheet()->time());
    }
    return last;
}

void TilePacer::finish_frame() {
    phase_ = Phase::Idle;
    if (const std::optional<bool> has_changes = std::exchange(wanted_, {})) request_frame(*has_changes);
    if (!is_in_sight_) return;
    shown_times_ = prepared_times_;
    for (TileView* tile : tiles_) tile->show_prepared();
    emit frame_shown();
}

}  // namespace tideline::widgets
