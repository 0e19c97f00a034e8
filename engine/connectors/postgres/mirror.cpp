#include "connectors/postgres/mirror.h"

#include "core/rows/consolidator.h"
#include "core/spelling.h"

namespace tideline::connectors::postgres {
namespace {

constexpr std::size_t kRowsBetweenReports = 100'000;

/// A query is planned, which runs functions from the table's indexes with the reader's rights. So the tables
/// that hold the rows are copied directly, if the reader may.
std::vector<std::string> copy_statements(Connection& connection, const UpstreamTable& table,
                                         const Schema& columns) {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const Field& column : columns) names.push_back(quote_identifier(column.name));
    const Result leaves =
        connection.run(fmt::format("SELECT oid::regclass FROM pg_class WHERE oid = ANY ('{{{}}}') AND "
                                   "has_table_privilege(oid, 'SELECT') "
                                   "AND has_schema_privilege(relnamespace, 'USAGE')",
                                   fmt::join(table.leaves, ",")));
    if (leaves.size() != std::ssize(table.leaves))
        return {fmt::format("COPY (SELECT {} FROM {}) TO STDOUT", fmt::join(names, ", "),
                            qualified(table.schema, table.name))};
    std::vector<std::string> statements;
    statements.reserve(leaves.size());
    for (int row = 0; row < leaves.size(); ++row)
        statements.push_back(
            fmt::format("COPY {} ({}) TO STDOUT", leaves.text(row, 0), fmt::join(names, ", ")));
    return statements;
}

}  // namespace

Mirror::Mirror(FollowedTable table, std::string signature)
    : table_(std::move(table)),
      signature_(std::move(signature)),
      updates_(table_.schema + "." + table_.name, table_.columns) {}

void Mirror::check(const std::vector<UpstreamTable>& published, const std::string& publication) {
    const UpstreamTable* found = find_table(published, table_.schema, table_.name);
    if (signature_ != (found != nullptr ? found->signature_for(table_.columns)
                                        : not_published(table_, publication).message)) {
        signature_.clear();
    } else if (found != nullptr && !found->problem_for(table_.columns)) {
        members_ = found->members;
        leaves_ = found->leaves;
    }
}

void Mirror::start_over() {
    updates_.take();
    replaces_ = true;
}

void Mirror::copy(Connection& connection, const std::vector<UpstreamTable>& published,
                  const std::string& publication, Lsn position,
                  const std::function<void(std::size_t)>& on_progress) {
    start_over();
    members_.clear();
    copied_at_ = position;
    const UpstreamTable* found = find_table(published, table_.schema, table_.name);
    if (const auto problem =
            found != nullptr ? found->problem_for(table_.columns) : not_published(table_, publication)) {
        updates_.add_error(*problem);
        signature_ = problem->message;
        return;
    }
    std::string scratch;
    std::size_t count = 0;
    for (const std::string& statement : copy_statements(connection, *found, table_.columns)) {
        connection.run(statement);
        for (; const auto line = connection.read_copy(); ++count) {
            if (count % kRowsBetweenReports == 0) on_progress(count);
            split_copy_line(*line, scratch, cells_);
            updates_.add(cells_, 1);
        }
    }
    // A snapshot does not protect against TRUNCATE, or an ALTER TABLE that rewrites.
    const std::string rewritten = fmt::format(
        "SELECT FROM pg_class WHERE oid = ANY ('{{{}}}') AND relfilenode IS DISTINCT FROM "
        "pg_relation_filenode(oid)",
        fmt::join(found->leaves, ","));
    if (connection.run(rewritten).size() > 0)
        throw Error(sqlstate::kSerializationFailure, "table {} was rewritten while it was being copied",
                    table_.name);
    signature_ = found->signature_for(table_.columns);
    check(published, publication);
}

const std::vector<std::size_t>* Mirror::positions_in(const pgoutput::Relation& layout) {
    if (const auto known = positions_.find(layout.oid); known != positions_.end()) return &known->second;
    std::vector<std::size_t> positions;
    for (const Field& column : table_.columns) {
        const auto sent =
            std::ranges::find(layout.columns, column.name, &pgoutput::Relation::Attribute::name);
        if (sent == layout.columns.end() || local_type(sent->type, sent->modifiers) != column.type)
            return nullptr;
        positions.push_back(sent - layout.columns.begin());
    }
    return &(positions_[layout.oid] = std::move(positions));
}

/// False if a value is missing.
bool Mirror::add(const pgoutput::Tuple& tuple, const pgoutput::Tuple& earlier,
                 const std::vector<std::size_t>& positions, Diff diff) {
    using Kind = pgoutput::Cell::Kind;
    cells_.clear();
    for (const std::size_t at : positions) {
        if (at >= tuple.size()) return false;
        const pgoutput::Cell& cell =
            tuple[at].kind == Kind::Unchanged && at < earlier.size() ? earlier[at] : tuple[at];
        if (cell.kind == Kind::Unchanged) return false;
        cells_.push_back(cell.kind == Kind::Text ? std::optional(cell.text) : std::nullopt);
    }
    updates_.add(cells_, diff);
    return true;
}

bool Mirror::apply(const pgoutput::Change& change, const pgoutput::Relation& layout, Lsn commit) {
    if (!follows(change.relation, commit)) return false;
    const std::vector<std::size_t>* positions = positions_in(layout);
    const bool is_understood =
        positions != nullptr &&
        (!change.removes || (change.has_old_row && add(change.before, {}, *positions, -1))) &&
        (!change.adds || add(change.after, change.before, *positions, 1));
    if (!is_understood) signature_.clear();
    return true;
}

bool Mirror::apply(const pgoutput::Truncate& truncate, Lsn commit) {
    std::set<Oid> named;
    std::ranges::copy_if(truncate.relations, std::inserter(named, named.end()),
                         [&](Oid oid) { return follows(oid, commit); });
    if (named.empty()) return false;
    if (std::ranges::includes(named, leaves_)) {
        start_over();
    } else {
        // Which rows were in those partitions is not known here.
        signature_.clear();
    }
    return true;
}

Delta Mirror::take_updates(const std::function<Delta()>& stored) {
    Delta updates = updates_.take();
    if (!std::exchange(replaces_, false)) return updates;
    const Delta old = stored();
    updates.errors.add(old.errors, -1);
    if (old.blocks.empty()) return updates;

    const std::vector<Type> types = types_of(table_.columns);
    updates.blocks = consolidate(types, updates.blocks, old.blocks);
    return updates;
}

}  // namespace tideline::connectors::postgres
