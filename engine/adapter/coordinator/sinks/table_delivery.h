// Keeps a table elsewhere equal to an object.
//
// The writer gets whole times only, and all that gathered while it was busy at once. After any failure it
// starts again from a new snapshot, so there is nothing to save, and nothing that a crash could leave out of
// step.
#pragma once

#include "adapter/coordinator/sinks/delivery.h"

namespace tideline::adapter {

class TableDelivery final : public Delivery {
public:
    TableDelivery(Coordinator& coordinator, ObjectId id, connectors::PreparedSink prepared)
        : Delivery(coordinator, id, std::move(prepared)) {}

    Time upper() const override;
    bool has_populated() const override { return Delivery::has_populated() && !needs_audit_; }
    void note_saved() override;
    void inherit_frontier() override;

private:
    Async deliver() override;
    void on_interruption() override;
    std::optional<ObjectId> dataflow() const override;

    void start_dataflow();
    void receive(const Batch& batch);
    Async write(bool is_first);
    Async audit();

    Delta unwritten_;  ///< Its time is the latest in it, and its errors are all that stand.
    std::size_t unwritten_bytes_ = 0;
    Time started_ = 0, received_ = 0, written_ = 0;
    bool is_writing_ = false;
    bool needs_audit_ = false;  ///< An audit renews the table's mark, and a flush waits for that.
    std::optional<Error> interruption_;
    std::optional<ReaderHandle> reader_;
};

}  // namespace tideline::adapter
