// Adds an object's history to a file or a topic, in batches of whole times.
//
// A batch's bounds are saved in the workspace before any of it is written, and the inputs are held at the
// last saved bound. After a failure or a crash, exactly the same batch can so be worked out again, and the
// writer is told that it may have been written before. What could not be worked out again, such as the
// difference that a replaced view makes, is saved with those bounds.
#pragma once

#include "adapter/coordinator/sinks/delivery.h"
#include "adapter/coordinator/sinks/ledger.h"

namespace tideline::adapter {

/// Whether a sink that writes a history has a new plan, since something that it reads has been replaced.
inline bool hands_over_history(const catalog::Edit<catalog::Object>& edit) {
    const auto* sink =
        edit.before != nullptr && edit.after != nullptr ? edit.after->as<catalog::Sink>() : nullptr;
    return sink != nullptr && sink->writes_history && edit.before->revision != edit.after->revision;
}

class StreamDelivery final : public Delivery {
public:
    StreamDelivery(Coordinator& coordinator, ObjectId id, connectors::PreparedSink prepared,
                   const storage::Bookmark& saved);

    bool has_populated() const override { return ledger_.written > 0; }
    Time upper() const override;
    void hasten(Time time) override;
    storage::Bookmark bookmark() const override;

    /// Whether it has been given all times, so that none is left for a change.
    bool has_ended() const { return backlog_ && backlog_->upper() == kEndOfTime; }
    /// The time of a replacement whose difference is still being worked out, and would not survive closing.
    std::optional<Time> unsaved_seam() const;
    /// Goes on with its new plan, no earlier than `earliest`, once something that it reads has been replaced.
    void carry_on(const catalog::Object& before, Time earliest);

private:
    Async deliver() override;
    void on_interruption() override {}
    std::optional<ObjectId> dataflow() const override;
    Time assured_upper() const override;

    const connectors::StreamOutput& output() const;
    void resume(std::string_view saved);
    void start_backlog(Time origin);
    void save_difference();
    void save_unawaited();
    void fill();
    bool is_progress_due() const;
    Async open();
    Async write(bool is_retry);
    Async save();

    Ledger ledger_;
    Time saved_seam_ = 0;        ///< The last whose difference has been saved.
    std::optional<Error> lost_;  ///< Why it cannot go on from where it stood.
    Time last_saved_ = 0;        ///< In wall time.
    Time settled_ = 0;           ///< The end of the last batch that is wholly dealt with.
    Time saved_written_ = 0;     ///< The ledger's `written`, as the workspace has it.
    Time wanted_ = 0;            ///< A frontier that someone is waiting for.
    std::optional<Backlog> backlog_;
};

}  // namespace tideline::adapter
