#include "connectors/postgres/table_copy.h"

#include "connectors/postgres/text_rows.h"
#include "core/spelling.h"

namespace tideline::connectors::postgres {
namespace {

constexpr std::size_t kRowsBetweenReports = 100'000;

std::string row_filter_of(Connection& connection, const UpstreamTable::Leaf& leaf) {
    if (leaf.row_filter == 0) return "true";
    return connection
        .run(fmt::format("SELECT pg_get_expr(prqual, prrelid) FROM pg_publication_rel WHERE oid = {}",
                         leaf.row_filter))
        .text(0, 0);
}

/// A query is planned, which runs functions from the table's indexes with the reader's rights. So the tables
/// that hold the rows are copied directly, wherever that can be done.
std::vector<std::string> copy_statements(Connection& connection, const UpstreamTable& table,
                                         const std::vector<const UpstreamColumn*>& columns) {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const UpstreamColumn* column : columns) names.push_back(quote_identifier(column->name));
    const auto query = [&](const std::string& from, const std::string& condition) {
        return fmt::format("COPY (SELECT {} FROM {} WHERE {}) TO STDOUT", fmt::join(names, ", "), from,
                           condition);
    };
    if (!std::ranges::all_of(table.leaves, &UpstreamTable::Leaf::is_readable)) {
        std::string condition = "true";
        for (const UpstreamTable::Leaf& leaf : table.leaves) {
            if (leaf.row_filter != 0)
                condition +=
                    fmt::format(" AND (tableoid <> {} OR {})", leaf.oid, row_filter_of(connection, leaf));
        }
        return {query(table.shown(), condition)};
    }
    const bool needs_query = columns.empty() || std::ranges::any_of(columns, &UpstreamColumn::is_generated);
    std::vector<std::string> statements;
    statements.reserve(table.leaves.size());
    for (const UpstreamTable::Leaf& leaf : table.leaves) {
        statements.push_back(needs_query || leaf.row_filter != 0
                                 ? query(leaf.name, row_filter_of(connection, leaf))
                                 : fmt::format("COPY {} ({}) TO STDOUT", leaf.name, fmt::join(names, ", ")));
    }
    return statements;
}

/// A snapshot does not protect against TRUNCATE, or an ALTER TABLE that rewrites.
void check_not_rewritten(Connection& connection, const UpstreamTable& table) {
    const std::string rewritten = fmt::format(
        "SELECT FROM pg_class WHERE oid = ANY ({}) AND relkind = 'r' AND relfilenode IS DISTINCT FROM "
        "pg_relation_filenode(oid)",
        oid_array(table.members));
    if (connection.run(rewritten).size() > 0)
        throw Error(sqlstate::kSerializationFailure, "table {} was rewritten while it was being copied",
                    table.shown());
}

Delta copy_rows(Connection& connection, const FollowedTable& table, const UpstreamTable& upstream,
                const CopyProgress& report) {
    std::vector<const UpstreamColumn*> copied;
    std::vector<std::optional<std::size_t>> places;
    for (const Field& column : table.columns) {
        places.push_back(upstream.problem_for(column) ? std::nullopt : std::optional(copied.size()));
        if (places.back()) copied.push_back(upstream.find(column.name));
    }
    BlockWriter rows(types_of(table.columns));
    ErrorCounts errors;
    std::string scratch;
    Cells cells;
    const auto add_row = [&] {
        ensure(cells.size() >= copied.size(), "PostgreSQL sends the columns that were asked for");
        Block& block = rows.next();
        std::size_t i = 0;
        try {
            for (; i < places.size(); ++i) {
                const std::optional<std::string_view> cell = places[i] ? cells[*places[i]] : std::nullopt;
                cell ? push_cell(table.columns[i].type, *cell, block.column(i)) : block.column(i).push_null();
            }
            block.diffs().push_back(1);
        } catch (const Error& error) {
            for (Column& column : block.columns()) column.truncate(block.size());
            errors.add(unholdable(upstream.shown(), table.columns[i].name, error), 1);
        }
    };
    std::size_t count = 0;
    for (const std::string& statement : copy_statements(connection, upstream, copied)) {
        connection.run(statement);
        for (; const auto line = connection.read_copy(); ++count) {
            if (count % kRowsBetweenReports == 0)
                report(fmt::format("copying {}: {} rows so far", table.name, count));
            split_copy_line(*line, scratch, cells);
            add_row();
        }
    }
    check_not_rewritten(connection, upstream);
    return {0, rows.take(), std::move(errors)};
}

}  // namespace

std::vector<TableCopy> copy_tables(UpstreamCatalog& catalog, const std::vector<FollowedTable>& tables,
                                   const CopyProgress& report) {
    Connection& connection = catalog.connection();
    const std::vector<UpstreamTable> described = catalog.tables_named(tables);
    std::vector<TableCopy> copies;
    for (const FollowedTable& table : tables) {
        TableCopy& copy = copies.emplace_back();
        const UpstreamTable* upstream = find_table(described, table.schema, table.name);
        copy.failure = upstream != nullptr ? upstream->problem_for(table) : no_such_table(table);
        if (upstream == nullptr || copy.failure) continue;
        copy.upstream = *upstream;
        for (std::size_t i = 0; i < table.columns.size(); ++i) {
            if (upstream->problem_for(table.columns[i])) copy.blank_columns.push_back(i);
        }
        connection.run("SAVEPOINT copying");
        try {
            copy.rows = copy_rows(connection, table, *upstream, report);
        } catch (const Error& error) {
            // These classes are for lost connections, memory, and shutting down or stopping.
            const std::string_view code(error.state.code);
            if (code.starts_with("08") || code.starts_with("53") || code.starts_with("57")) throw;
            copy.failure =
                Error(error.state, "table {} could not be copied: {}", upstream->shown(), error.message)
                    .with_hint(error.hint);
        }
        // Going back lets go of the table's lock, which would keep its owner from altering it.
        connection.run("ROLLBACK TO copying; RELEASE copying");
    }
    return copies;
}

}  // namespace tideline::connectors::postgres
