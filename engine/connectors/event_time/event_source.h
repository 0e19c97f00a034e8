// A source with a WATERMARK, RETAIN ROWS or TIMESTAMP BY is an ordinary one inside another, which stands in
// for its feed. So no connector knows of event time, and what the rows' times decide is saved in the same
// commit as the rows.
#pragma once

#include "connectors/event_time/watermark.h"

namespace tideline::connectors {

/// Its commits have the times that storage gives them.
std::unique_ptr<Source> make_stamped_source(std::unique_ptr<Source> inner,
                                            std::vector<SourceRelation> relations);
/// Its rows have the times of a column.
std::unique_ptr<Source> make_timeline_source(std::unique_ptr<Source> inner,
                                             std::vector<SourceRelation> relations);

/// What those two share: the passing on of calls, the judging of rows, and commits that time alone calls for.
class EventSource : public Source, Feed {
public:
    EventSource(std::unique_ptr<Source> inner, std::vector<SourceRelation> relations);

    void start(Feed& feed, const std::optional<Resumption>& resumption) final;
    void set_pace(const catalog::Pace& pace) final { inner_->set_pace(pace); }

protected:
    /// Reads what `pass_on` saved. It must call `restore_state`.
    virtual void restore(const std::optional<Resumption>& resumption) = 0;
    /// Commits the inner source's updates, of which there may be none, and all that follows from them.
    virtual void pass_on(SourceUpdates updates, const Provenance& provenance, Task accepted) = 0;
    /// When it will have something to commit without any new row.
    virtual Time next_due() const { return kEndOfTime; }

    /// With no watermark, all are on time.
    JudgedRows judge(Delta& rows, const Provenance& provenance);
    void save_state(PositionWriter& position) const;
    void restore_state(PositionReader& position);

    Feed& feed() const { return *feed_; }
    const std::vector<SourceRelation>& relations() const { return relations_; }
    /// The relation that has the WATERMARK or TIMESTAMP BY, if either is there.
    std::optional<std::size_t> timed() const { return timed_; }
    const catalog::EventTime& terms() const { return relations_[timed_.value()].event_time; }
    Word watermark() const { return judge_ ? judge_->watermark() : kInfinitePast; }
    std::string held_by() const { return judge_ && !has_ended_ ? judge_->held_by() : ""; }
    bool has_ended() const { return has_ended_; }

private:
    void commit(SourceUpdates updates, std::string position, Task accepted) final;
    void commit_batches(std::vector<Batch> batches, std::string position, bool is_addendum,
                        Task accepted) final;
    void read_back(std::size_t relation, std::function<void(Delta)> then) final {
        feed_->read_back(relation, std::move(then));
    }
    void report(SourceStatus status, std::string message) final;
    void report_progress(SourceProgress progress) final;
    Time now() const final { return feed_->now(); }
    bool is_clock_frozen() const final { return feed_->is_clock_frozen(); }
    void wake_at(Time time, Task task) final { feed_->wake_at(time, std::move(task)); }
    void post(Task task) final { feed_->post(std::move(task)); }
    void await_memory(std::size_t bytes) final { feed_->await_memory(bytes); }
    std::stop_token stop_token() const final { return feed_->stop_token(); }

    void send(SourceUpdates updates, const Provenance& provenance, Task accepted);
    void set_alarm();

    std::vector<SourceRelation> relations_;
    std::optional<std::size_t> timed_;
    std::optional<Judge> judge_;
    Feed* feed_ = nullptr;
    std::string inner_position_;
    bool has_ended_ = false;
    bool is_running_ = false;
    Time stopped_running_ = 0;
    SourceProgress progress_;
    std::size_t unaccepted_ = 0;
    Time alarm_ = kEndOfTime;
    std::unique_ptr<Source> inner_;
};

}  // namespace tideline::connectors
