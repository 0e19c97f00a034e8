// Tables that have a WATERMARK or RETAIN ROWS. Each commit to one starts from the watermark that the one
// before left, so it waits until that has been saved.
#pragma once

#include "adapter/coordinator/coordinator.h"
#include "connectors/event_time/forgetter.h"

namespace tideline::adapter {

/// As the last commit left it. The relation may be a source, or have yet to be committed.
connectors::Watermark watermark_of(const Coordinator& coordinator, const catalog::Object& relation);

/// Moves a commit's late rows for the table to its companion, and raises its watermark. Gives how many there
/// were.
Diff judge_writes(const Coordinator& coordinator, const catalog::Object& table,
                  std::map<ObjectId, TableWrites>& writes);

/// Retracts a table's rows as they fall due, in commits of its own.
class Retainer {
public:
    Retainer(Coordinator& coordinator, const catalog::Object& table);

    /// Call it with each commit's updates to the table.
    void note(const Delta& updates);
    void wake() const { wake_(); }

private:
    const catalog::Object& table() const { return coordinator_.catalog().get(id_); }
    Word reading() const;
    Async run();
    Async await_due_rows();
    Async forget_due_rows();

    Coordinator& coordinator_;
    ObjectId id_;
    connectors::Forgetter forgetter_;
    Task wake_ = [] {};
    Async running_;
};

}  // namespace tideline::adapter
