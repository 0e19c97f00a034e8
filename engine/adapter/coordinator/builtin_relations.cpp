// A built-in relation is an ordinary stored collection on the introspection timeline. It is brought up to
// date before a read, and ten times a second while a dataflow follows it.

#include "adapter/coordinator/coordinator.h"

namespace tideline::adapter {

Delta Coordinator::builtin_contents(ObjectId id, const catalog::Catalog& catalog) const {
    BlockWriter writer(collections_.at(id)->types());
    for (const Row& row : builtins_.at(id).rows(*this, catalog)) writer.push(row);
    return {0, writer.take()};
}

void Coordinator::refresh_builtins(const catalog::Catalog& catalog, std::span<const ObjectId> objects) {
    for (const catalog::Object* object : catalog.upstream_of(objects)) {
        if (object->is_builtin()) refresh_builtin(object->id);
    }
}

void Coordinator::refresh_builtin(ObjectId id) {
    Builtin& builtin = builtins_.at(id);
    std::map<Row, Diff> current;
    for (Row& row : builtin.rows(*this, catalog_)) ++current[std::move(row)];
    std::map<Row, Diff> changes = current;
    for (const auto& [row, count] : std::exchange(builtin.stored, std::move(current))) changes[row] -= count;

    BlockWriter writer(collections_.at(id)->types());
    for (const auto& [row, diff] : changes) {
        if (diff != 0) writer.push(row, diff);
    }
    const Time time = time_.wall_oracle_.stamp();
    append(id, {time, writer.take()});
    time_.wall_oracle_.settle(time, true);
}

void Coordinator::keep_builtins_fresh() {
    const auto is_followed = [this](const auto& builtin) { return controller_.has_readers(builtin.first); };
    if (are_builtins_followed_ || std::ranges::none_of(builtins_, is_followed)) return;
    are_builtins_followed_ = true;
    executor_->post_after(kHeartbeat, [this, is_followed] {
        are_builtins_followed_ = false;
        for (const auto& builtin : builtins_) {
            if (is_followed(builtin)) refresh_builtin(builtin.first);
        }
        keep_builtins_fresh();
    });
}

}  // namespace tideline::adapter
