#include "connectors/postgres/result_table.h"

#include <fmt/ranges.h>

#include <future>

#include "connectors/postgres/server.h"
#include "core/spelling.h"
#include "core/values/text_form.h"
#include "core/values/type_oids.h"

namespace tideline::connectors::postgres {
namespace {

constexpr std::chrono::milliseconds kFirstLockedDelay{20};
constexpr std::chrono::milliseconds kLastLockedDelay{1000};
constexpr std::size_t kBlocksPerCopier = 16;
constexpr std::size_t kBytesPerMessage = std::size_t{256} << 10;
constexpr std::size_t kRemovalsPerStatement = 10'000;

/// A trigger runs with the rights of whoever writes the table. So one is suspect if a lesser role may create
/// triggers there, unless it only calls a function of the owner's or a superuser's.
constexpr const char* kFindSuspectTrigger = R"(
    SELECT tgname, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_class c JOIN pg_trigger ON tgrelid = c.oid JOIN pg_proc p ON p.oid = tgfoid, aclexplode(relacl)
    WHERE privilege_type = 'TRIGGER' AND (grantee = 0 OR NOT pg_has_role(grantee, relowner, 'MEMBER'))
      AND NOT tgisinternal AND (tgqual IS NOT NULL OR NOT pg_has_role(proowner, relowner, 'MEMBER'))
      AND c.oid = )";

Fingerprint fingerprint_of(const Block& block, std::size_t row) {
    return fingerprint(encode_row(block.row(row)));
}

Error changed_by_others(const std::string& table) {
    return Error(sqlstate::kSerializationFailure, "rows of table {} were changed or moved by something else",
                 table);
}

}  // namespace

ResultTable::ResultTable(SinkSettings settings, const std::stop_token& stop)
    : settings_(std::move(settings)),
      stop_(stop),
      pool_(WriterPool::of(settings_.endpoint.conninfo())),
      rights_{settings_.role, settings_.role},
      destination_(lease().connection(), settings_.table),
      lock_(pool_, destination_.staging(),
            Error(sqlstate::kObjectInUse, "table {} is being written by another sink", destination_.name),
            stop) {
    const Lease first = lease();
    locate(first);
    if (settings_.role.empty()) rights_.confined_to = destination_.owner;
    destination_.take(first.connection(), settings_.claim);
    settings_.claim.is_new = false;
    first.connection().run("DROP TABLE IF EXISTS " + destination_.staging());
    for (const Field& column : settings_.claim.columns)
        column_list_ += (column_list_.empty() ? "" : ", ") + quote_identifier(column.name);
}

void ResultTable::locate(const Lease& lease) {
    destination_ = Destination(lease.connection(), destination_.table());
    const std::string renaming = destination_.renaming_from(lease.connection(), settings_.former);
    if (renaming.empty()) return;
    lease.connection().run(renaming);
    destination_ = Destination(lease.connection(), destination_.table());
}

/// The table keeps its indexes and its grants, unless its old values do not convert.
void ResultTable::widen(const std::string& statement) try {
    const Lease writer = begin();
    writer.connection().run(writer.confinement().confine(statement, ""));
    writer.confinement().commit();
    locate(writer);
} catch (const Error& error) {
    if (!error.state.code.starts_with("22")) throw;
}

void ResultTable::populate(const Blocks& rows) {
    locate(lease());
    if (const std::string widening = destination_.widening_for(settings_.claim.columns);
        !widening.empty() && destination_.is_own(settings_.claim))
        widen(widening);
    destination_.check(settings_.claim);
    if (!destination_.exists ||
        (destination_.is_own(settings_.claim) && !destination_.can_hold(settings_.claim.columns))) {
        stage(rows);
        audited_ = read_traces();
        places_ = read_places();
        return;
    }
    audited_ = read_traces();
    Places surplus = read_places();
    std::vector<Addition> additions;
    for (const BlockPtr& block : rows) {
        for (std::size_t row = 0; row < block->size(); ++row) {
            const Fingerprint key = fingerprint_of(*block, row);
            Diff missing = block->diffs()[row];
            for (auto there = surplus.find(key);
                 there != surplus.end() && !there->second.empty() && missing > 0; --missing) {
                places_[key].push_back(there->second.back());
                there->second.pop_back();
            }
            if (missing > 0) additions.push_back({block.get(), row, missing});
        }
    }
    std::vector<Removal> removals;
    for (const auto& [key, places] : surplus) {
        for (const Place place : places) removals.push_back({place, key});
    }
    write(removals, additions);
}

void ResultTable::stage(const Blocks& rows) {
    std::vector<std::string> columns;
    columns.reserve(settings_.claim.columns.size());
    for (const Field& column : settings_.claim.columns)
        columns.push_back(quote_identifier(column.name) + " " + portable_type(column.type).short_name());
    const Lease writer = lease();
    Connection& connection = writer.connection();
    // Other connections must see the table to fill it, but then a confined role could give it a trigger.
    const bool is_shared = !writer.confinement().is_in_force() && rows.size() > kBlocksPerCopier;
    // A publication of all tables would otherwise forbid deletes.
    connection.run(fmt::format(
        "BEGIN; CREATE TABLE {0} ({1}); ALTER TABLE {0} REPLICA IDENTITY FULL; COMMENT ON TABLE {0} IS {2}",
        destination_.staging(), fmt::join(columns, ", "), quote_literal(settings_.claim.mark.comment())));
    if (is_shared) {
        connection.run("COMMIT");
        copy_in_parallel(connection, rows);
        connection.run("BEGIN");
    } else {
        copy_into_staging(connection, rows);
    }
    connection.run(fmt::format("{}ALTER TABLE {} RENAME TO {}",
                               destination_.exists ? "DROP TABLE " + destination_.table() + "; " : "",
                               destination_.staging(), quote_identifier(destination_.name)));
    lock_.check();
    connection.run("COMMIT");
    locate(writer);
}

void ResultTable::copy_in_parallel(Connection& connection, const Blocks& rows) const {
    std::vector<Lease> helpers;
    while ((helpers.size() + 1) * kBlocksPerCopier < rows.size()) {
        std::optional<Lease> helper = pool_->spare_lease(rights_, stop_);
        if (!helper) break;
        helpers.push_back(std::move(*helper));
    }
    const std::size_t share = rows.size() / (helpers.size() + 1);
    std::span<const BlockPtr> rest = rows;
    std::vector<std::future<void>> copiers;
    for (const Lease& helper : helpers) {
        copiers.push_back(std::async(std::launch::async, [this, &helper, part = rest.first(share)] {
            copy_into_staging(helper.connection(), part);
        }));
        rest = rest.subspan(share);
    }
    copy_into_staging(connection, rest);
    for (std::future<void>& copier : copiers) copier.get();
}

void ResultTable::copy_into_staging(Connection& connection, std::span<const BlockPtr> rows) const {
    connection.run(fmt::format("COPY {} FROM STDIN", destination_.staging()));
    std::string lines;
    for (const BlockPtr& block : rows) {
        for (std::size_t row = 0; row < block->size(); ++row) {
            for (Diff copy = 0; copy < block->diffs()[row]; ++copy) {
                append_copy_line(settings_.claim.columns, *block, row, lines);
                if (lines.size() < kBytesPerMessage) continue;
                connection.write_copy(lines);
                lines.clear();
            }
        }
    }
    connection.write_copy(lines);
    connection.end_copy();
}

/// The table's lock keeps triggers from being added until the commit. The advisory one waits for the last
/// transaction of a writer that has died. The statistics are to have this one's writes as soon as it ends,
/// for the audit.
ResultTable::Lease ResultTable::begin() {
    const std::string table = destination_.table();
    for (auto delay = kFirstLockedDelay;; delay = std::min(2 * delay, kLastLockedDelay)) {
        lock_.check();
        {
            Lease writer = lease();
            try {
                check_no_suspect(writer.connection().run(fmt::format(
                    "BEGIN; LOCK TABLE {0} IN ROW EXCLUSIVE MODE NOWAIT; SELECT "
                    "pg_advisory_xact_lock(hashtextextended({1}, 1)){2}; {3}{1}::regclass",
                    table, quote_literal(table),
                    writer.connection().server_version() >= 150'000 ? ", pg_stat_force_next_flush()" : "",
                    kFindSuspectTrigger)));
                return writer;
            } catch (const Error& error) {
                if (error.state != sqlstate::kLockNotAvailable) throw;
                writer.connection().run("ROLLBACK");
            }
        }
        std::mutex unshared;
        std::unique_lock waiting(unshared);
        std::condition_variable_any().wait_for(waiting, stop_, delay, [] { return false; });
    }
}

void ResultTable::check_no_suspect(const Result& suspect) const {
    if (suspect.size() == 0) return;
    throw Error(sqlstate::kInsufficientPrivilege,
                "trigger {} of table {} would run with the sink's rights, and {} may have made it",
                suspect.text(0, 0), destination_.name, suspect.text(0, 1))
        .with_hint(run_upstream(fmt::format("REVOKE TRIGGER ON {} FROM {};  -- if the trigger can be trusted",
                                            destination_.table(), suspect.text(0, 1))));
}

std::string ResultTable::confined(const Lease& lease, const std::string& statement) const {
    std::string columns = "place tid";
    for (std::size_t i = 0; i < destination_.type_names.size(); ++i)
        columns += fmt::format(", c{} {}", i, destination_.type_names[i]);
    return lease.confinement().confine(statement, columns);
}

ResultTable::Places ResultTable::read_places() {
    Places places;
    const Lease lease = begin();
    lease.connection().run(fmt::format(
        "COPY ({}) TO STDOUT",
        confined(lease, fmt::format("SELECT ctid, {} FROM {}", column_list_, destination_.table()))));
    std::string scratch;
    Cells cells;
    while (const auto line = lease.connection().read_copy()) {
        split_copy_line(*line, scratch, cells);
        const auto [place, key] = identify(cells);
        places[key].push_back(place);
    }
    lease.confinement().commit();
    return places;
}

ResultTable::Traces ResultTable::read_traces() {
    const Result found =
        lock_.ask(fmt::format(R"(
        SELECT relfilenode, pg_stat_get_tuples_updated(c.oid) + pg_stat_get_tuples_inserted(c.oid) + pg_stat_get_tuples_deleted(c.oid)
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = {} AND relname = {})",
                              quote_literal(destination_.schema), quote_literal(destination_.name)));
    if (found.size() == 0) throw changed_by_others(destination_.name);
    return {found.text(0, 0), found.number(0, 1) - own_writes_};
}

void ResultTable::audit() {
    if (settings_.claim.mark.maker_of(destination_.comment) == Maker::ThisWorkspace &&
        destination_.comment != settings_.claim.mark.comment()) {
        destination_.take(lease().connection(), settings_.claim);
        destination_.comment = settings_.claim.mark.comment();
    }
    const Traces traces = read_traces();
    if (traces.file == audited_.file && traces.foreign_writes <= audited_.foreign_writes) return;
    audited_ = traces;
    Places found = read_places();
    for (Places* places : {&found, &places_}) {
        for (auto& [row, copies] : *places) std::ranges::sort(copies);
    }
    if (found != places_) throw changed_by_others(destination_.name);
}

void ResultTable::apply(const Blocks& changes) {
    std::vector<Removal> removals;
    std::vector<Addition> additions;
    for (const BlockPtr& block : changes) {
        for (std::size_t row = 0; row < block->size(); ++row) {
            const Diff diff = block->diffs()[row];
            if (diff > 0) {
                additions.push_back({block.get(), row, diff});
                continue;
            }
            const auto there = places_.find(fingerprint_of(*block, row));
            if (there == places_.end() || std::ssize(there->second) < -diff)
                throw changed_by_others(destination_.name);
            for (Diff copy = 0; copy > diff; --copy, there->second.pop_back())
                removals.push_back({there->second.back(), there->first});
            if (there->second.empty()) places_.erase(there);
        }
    }
    write(removals, additions);
}

/// Removals go first, so that a unique index never sees a key twice.
void ResultTable::write(const std::vector<Removal>& removals, const std::vector<Addition>& additions) {
    if (removals.empty() && additions.empty()) return;
    const Lease lease = begin();
    for (std::size_t first = 0; first < removals.size(); first += kRemovalsPerStatement)
        remove(lease,
               std::span(removals).subspan(first, std::min(kRemovalsPerStatement, removals.size() - first)));
    std::string values;
    for (const auto& [block, row, copies] : additions) {
        std::vector<std::string> literals;
        for (const Field& column : settings_.claim.columns) {
            const Datum value = block->column(literals.size()).datum(row);
            literals.push_back(value.null ? "NULL" : quote_literal(format_value(column.type, value)));
        }
        for (Diff copy = 0; copy < copies; ++copy) {
            values += fmt::format("{}({})", values.empty() ? "" : ",", fmt::join(literals, ","));
            if (values.size() < kBytesPerMessage) continue;
            insert(lease, values);
            values.clear();
        }
    }
    if (!values.empty()) insert(lease, values);
    lease.confinement().commit();
}

void ResultTable::remove(const Lease& lease, std::span<const Removal> removals) {
    absl::flat_hash_map<Place, Fingerprint> expected;
    std::string places;
    for (const auto& [place, key] : removals) {
        expected[place] = key;
        places += fmt::format(R"x({}"({},{})")x", places.empty() ? "" : ",", place >> 16, place & 0xffff);
    }
    const Result removed = lease.connection().run(
        confined(lease, fmt::format("DELETE FROM {} WHERE ctid = ANY ('{{{}}}'::tid[]) RETURNING ctid, {}",
                                    destination_.table(), places, column_list_)));
    for (int row = 0; row < removed.size(); ++row) {
        ++own_writes_;
        if (const auto [place, key] = identify(removed, row); expected[place] == key) expected.erase(place);
    }
    if (!expected.empty()) throw changed_by_others(destination_.name);
}

void ResultTable::insert(const Lease& lease, const std::string& values) {
    const Result added = lease.connection().run(confined(
        lease, fmt::format("INSERT INTO {0} ({1}) OVERRIDING SYSTEM VALUE VALUES {2} RETURNING ctid, {1}",
                           destination_.table(), column_list_, values)));
    for (int row = 0; row < added.size(); ++row) {
        ++own_writes_;
        const auto [place, key] = identify(added, row);
        places_[key].push_back(place);
    }
}

std::pair<ResultTable::Place, Fingerprint> ResultTable::identify(const Cells& cells) const {
    const std::string ctid(cells.front().value_or(""));
    const Place place = std::stoull(ctid.substr(1)) << 16 | std::stoull(ctid.substr(ctid.find(',') + 1));
    Row row;
    try {
        for (const Field& column : settings_.claim.columns) {
            const auto& cell = cells.at(row.size() + 1);
            row.push_back(cell ? parse_value(column.type.without_modifiers(), *cell) : Value());
        }
    } catch (const Error&) {
        row.clear();  // It is not one of the sink's own rows, and so must equal none.
    }
    return {place, fingerprint(encode_row(row))};
}

std::pair<ResultTable::Place, Fingerprint> ResultTable::identify(const Result& result, int row) const {
    Cells cells;
    for (int column = 0; column < result.width(); ++column) cells.push_back(result.cell(row, column));
    return identify(cells);
}

}  // namespace tideline::connectors::postgres
