#include "connectors/postgres/result_table.h"

#include <fmt/ranges.h>

#include <future>

#include "connectors/postgres/upstream.h"
#include "core/spelling.h"
#include "core/values/text_form.h"
#include "core/values/type_oids.h"

namespace tideline::connectors::postgres {
namespace {

constexpr std::size_t kMostCopiers = 4;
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
      connection_(settings_.connect(stop)),
      destination_(*connection_, settings_.table),
      confinement_(*connection_, settings_.role.empty() ? destination_.owner : settings_.role) {
    if (!try_to_lock(*connection_, destination_.staging()))
        throw Error(sqlstate::kObjectInUse, "table {} is being written by another sink", destination_.name);
    destination_ = Destination(*connection_, destination_.table());
    destination_.take(*connection_, settings_.claim);
    settings_.claim.is_new = false;
    connection_->run("SET enable_seqscan = off; DROP TABLE IF EXISTS " + destination_.staging());
    for (const Field& column : settings_.claim.columns)
        column_list_ += (column_list_.empty() ? "" : ", ") + quote_identifier(column.name);
}

void ResultTable::populate(const Blocks& rows) {
    destination_ = Destination(*connection_, destination_.table());
    destination_.check(settings_.claim);
    if (!destination_.exists || !destination_.can_hold(settings_.claim.columns)) {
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
    // Other connections must see the table to fill it, but then a confined role could give it a trigger.
    const bool is_shared = !confinement_.is_in_force();
    // A publication of all tables would otherwise forbid deletes.
    connection_->run(fmt::format(
        "BEGIN; CREATE TABLE {0} ({1}); ALTER TABLE {0} REPLICA IDENTITY FULL; COMMENT ON TABLE {0} IS {2}",
        destination_.staging(), fmt::join(columns, ", "), quote_literal(settings_.claim.mark.comment())));
    if (is_shared) {
        connection_->run("COMMIT");
        copy_in_parallel(rows);
        connection_->run("BEGIN");
    } else {
        copy_into_staging(*connection_, rows);
    }
    connection_->run(fmt::format("{}ALTER TABLE {} RENAME TO {}",
                                 destination_.exists ? "DROP TABLE " + destination_.table() + "; " : "",
                                 destination_.staging(), quote_identifier(destination_.name)));
    connection_->run("COMMIT");
    destination_ = Destination(*connection_, destination_.table());
}

void ResultTable::copy_in_parallel(const Blocks& rows) const {
    const std::size_t share = std::max(kBlocksPerCopier, (rows.size() + kMostCopiers - 1) / kMostCopiers);
    std::vector<std::future<void>> copiers;
    for (std::size_t first = 0; first < rows.size(); first += share) {
        const auto part = std::span(rows).subspan(first, std::min(share, rows.size() - first));
        copiers.push_back(std::async(std::launch::async,
                                     [this, part] { copy_into_staging(*settings_.connect(stop_), part); }));
    }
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

/// The lock keeps triggers from being added until the commit.
void ResultTable::begin() {
    const Result suspect = connection_->run(
        fmt::format("BEGIN; LOCK TABLE {} IN ROW EXCLUSIVE MODE; {}{}::regclass", destination_.table(),
                    kFindSuspectTrigger, quote_literal(destination_.table())));
    if (suspect.size() == 0) return;
    throw Error(sqlstate::kInsufficientPrivilege,
                "trigger {} of table {} would run with the sink's rights, and {} may have made it",
                suspect.text(0, 0), destination_.name, suspect.text(0, 1))
        .with_hint(run_upstream(fmt::format("REVOKE TRIGGER ON {} FROM {};  -- if the trigger can be trusted",
                                            destination_.table(), suspect.text(0, 1))));
}

std::string ResultTable::confined(const std::string& statement) {
    std::string columns = "place tid";
    for (std::size_t i = 0; i < destination_.type_names.size(); ++i)
        columns += fmt::format(", c{} {}", i, destination_.type_names[i]);
    return confinement_.confine(statement, columns);
}

ResultTable::Places ResultTable::read_places() {
    Places places;
    connection_->run("BEGIN");
    connection_->run(
        fmt::format("COPY ({}) TO STDOUT",
                    confined(fmt::format("SELECT ctid, {} FROM {}", column_list_, destination_.table()))));
    std::string scratch;
    Cells cells;
    while (const auto line = connection_->read_copy()) {
        split_copy_line(*line, scratch, cells);
        const auto [place, key] = identify(cells);
        places[key].push_back(place);
    }
    confinement_.commit();
    return places;
}

/// This connection's own latest writes are counted apart, until it reports them.
ResultTable::Traces ResultTable::read_traces() {
    const Result found = connection_->run(R"(
        SELECT relfilenode, pg_stat_get_tuples_updated(oid)
            + pg_stat_get_tuples_inserted(oid) + pg_stat_get_xact_tuples_inserted(oid)
            + pg_stat_get_tuples_deleted(oid) + pg_stat_get_xact_tuples_deleted(oid)
        FROM pg_class WHERE oid = $1::regclass)",
                                          {destination_.table()});
    return {found.text(0, 0), found.number(0, 1) - own_writes_};
}

void ResultTable::audit() {
    if (settings_.claim.mark.maker_of(destination_.comment) == Maker::ThisWorkspace &&
        destination_.comment != settings_.claim.mark.comment()) {
        destination_.take(*connection_, settings_.claim);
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
    begin();
    for (std::size_t first = 0; first < removals.size(); first += kRemovalsPerStatement)
        remove(std::span(removals).subspan(first, std::min(kRemovalsPerStatement, removals.size() - first)));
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
            insert(values);
            values.clear();
        }
    }
    if (!values.empty()) insert(values);
    confinement_.commit();
}

void ResultTable::remove(std::span<const Removal> removals) {
    absl::flat_hash_map<Place, Fingerprint> expected;
    std::string places;
    for (const auto& [place, key] : removals) {
        expected[place] = key;
        places += fmt::format(R"x({}"({},{})")x", places.empty() ? "" : ",", place >> 16, place & 0xffff);
    }
    const Result removed = connection_->run(
        confined(fmt::format("DELETE FROM {} WHERE ctid = ANY ('{{{}}}'::tid[]) RETURNING ctid, {}",
                             destination_.table(), places, column_list_)));
    for (int row = 0; row < removed.size(); ++row) {
        ++own_writes_;
        if (const auto [place, key] = identify(removed, row); expected[place] == key) expected.erase(place);
    }
    if (!expected.empty()) throw changed_by_others(destination_.name);
}

void ResultTable::insert(const std::string& values) {
    const Result added = connection_->run(
        confined(fmt::format("INSERT INTO {0} ({1}) OVERRIDING SYSTEM VALUE VALUES {2} RETURNING ctid, {1}",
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
