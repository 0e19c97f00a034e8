#include "connectors/postgres/recopy.h"

#include "connectors/postgres/slot.h"
#include "core/system/memory_budget.h"

namespace tideline::connectors::postgres {

std::string awaiting_slot(Connection& connection) {
    return connection.run("SELECT pg_is_in_recovery()").flag(0, 0)
               ? "waiting for the primary's next list of transactions. To hasten it, run there: SELECT "
                 "pg_log_standby_snapshot()"
               : "waiting for PostgreSQL's open transactions to end";
}

Recopy::Recopy(const UpstreamSource& source, Mirrors mirrors, const std::string& slot)
    : mirrors_(std::move(mirrors)) {
    for (const auto& mirror : mirrors_) members_.insert(mirror->members().begin(), mirror->members().end());
    thread_ = std::jthread([this, &source, tables = tables_of(mirrors_), slot](const std::stop_token& stop) {
        try {
            const GrowthWatch watch([&](std::size_t bytes) { source.await_memory(bytes); });
            copy(source, tables, slot, stop);
        } catch (const std::exception&) {
            copies_.assign(tables.size(), {.failure = current_error()});
            position_ = 0;
        }
        is_done_ = true;
    });
}

void Recopy::copy(const UpstreamSource& source, const std::vector<FollowedTable>& tables,
                  const std::string& slot, const std::stop_token& stop) {
    Connection connection(source.settings().endpoint.conninfo(), stop, Connection::Kind::Replication);
    connection.work_as();
    set_progress(awaiting_slot(connection));
    position_ = begin_at_new_slot(connection, slot, true);
    connection.run(kLimitLockWaits);
    UpstreamCatalog catalog(connection, source.settings().publication, true);
    copies_ =
        copy_tables(catalog, tables, [this](std::string progress) { set_progress(std::move(progress)); });
    connection.run("COMMIT");
}

void Recopy::set_progress(std::string progress) {
    const std::lock_guard lock(mutex_);
    progress_ = std::move(progress);
}

std::string Recopy::progress() const {
    const std::lock_guard lock(mutex_);
    return progress_;
}

void Recopy::keep(std::string_view message, const RelationPtr& relation, Lsn commit) {
    if (relation && !members_.contains(relation->oid)) return;
    kept_.push_back({messages_.size(), message.size(), relation, commit});
    std::ranges::copy(message, messages_.extend(message.size()));
}

Lsn Recopy::finish() {
    for (std::size_t i = 0; i < mirrors_.size(); ++i) {
        Mirror& mirror = *mirrors_[i];
        // A mirror that the source has let go of has no relation to read back.
        if (mirrors_[i].use_count() == 1 || !std::ranges::includes(members_, copies_[i].upstream.members))
            continue;
        const bool has_failed = copies_[i].failure.has_value();
        mirror.take_copy(std::move(copies_[i]), position_);
        if (has_failed) continue;
        for (const Kept& kept : kept_) {
            if (kept.commit < position_) continue;
            const pgoutput::Message message = pgoutput::decode({messages_.data() + kept.start, kept.size});
            if (!kept.relation) {
                mirror.apply(std::get<pgoutput::Truncate>(message), kept.commit);
                continue;
            }
            mirror.apply(std::get<pgoutput::Change>(message), kept.relation, kept.commit, true);
        }
    }
    return position_;
}

}  // namespace tideline::connectors::postgres
