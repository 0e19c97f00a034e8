// FROM SQLITE. Another program's changes leave no log to follow, so after each the tables are read and
// compared.
#include <fmt/ranges.h>

#include "connectors/connectors.h"
#include "connectors/definition.h"
#include "connectors/sqlite/sqlite_file.h"
#include "core/spelling.h"
#include "core/values/ascii.h"

namespace tideline::connectors {

namespace {

constexpr Word kDefaultLookIntervalMs = 100;

struct SqliteSettings {
    std::string path;
    std::vector<SqliteTable> tables;
    Time interval = 0;
    bool is_nonvolatile = false;
};

/// It needs no position: what was committed is itself the state to compare with.
class SqliteSource final : public Source {
public:
    explicit SqliteSource(SqliteSettings settings)
        : settings_(std::move(settings)), mirrors_(settings_.tables.size()) {}

    void start(Feed& feed, const std::optional<Resumption>& resumption) override {
        feed_ = &feed;
        has_committed_ = resumption.has_value();
        for (std::size_t i = 0; resumption && i < mirrors_.size(); ++i) {
            const Delta& contents = resumption->contents[i];
            mirrors_[i] = {net_rows(contents),
                           contents.errors.empty() ? std::nullopt : std::optional(contents.errors.first())};
        }
        look();
    }

private:
    void look() {
        SourceUpdates updates;
        try {
            updates = read_changes();
        } catch (const Error& error) {
            file_.reset();
            proceed(SourceStatus::Stalled, error.message);
            return;
        }
        if (feed_->stop_token().stop_requested()) return;
        const auto broken = std::ranges::find_if(
            mirrors_, [](const TableContents& mirror) { return mirror.error.has_value(); });
        const Task next = [this, cause = broken == mirrors_.end() ? "" : broken->error->message] {
            proceed(cause.empty() ? SourceStatus::Running : SourceStatus::Stalled, cause);
        };
        if (std::exchange(has_committed_, true) && std::ranges::all_of(updates, &Delta::empty)) {
            next();
        } else {
            feed_->commit(std::move(updates), {}, next);
        }
    }

    void proceed(SourceStatus status, const std::string& message) {
        if (std::exchange(reported_, {status, message}) != std::pair(status, message))
            feed_->report(status, message);
        feed_->wake_at(feed_->now() + settings_.interval, [this] { look(); });
    }

    SourceUpdates read_changes() {
        if (!file_ || file_->is_replaced()) {
            version_.reset();
            file_.emplace(settings_.path);
        }
        // Asked first, so that a commit during the reading is noticed at the next look.
        const Word version = file_->data_version();
        if (std::exchange(version_, version) == version) return {};
        std::vector<TableContents> latest = file_->read(settings_.tables, feed_->stop_token());
        SourceUpdates updates;
        for (std::size_t i = 0; i < latest.size(); ++i)
            updates.push_back(catch_up(settings_.tables[i], mirrors_[i], std::move(latest[i])));
        return updates;
    }

    /// A table with an error keeps its last good rows beneath it.
    Delta catch_up(const SqliteTable& table, TableContents& mirror, TableContents latest) const {
        const auto copies = [](const TableContents& contents, const std::string& row) {
            const auto found = contents.rows.find(row);
            return found == contents.rows.end() ? 0 : found->second;
        };
        const auto is_lost = [&](const auto& row) { return copies(latest, row.first) < row.second; };
        if (settings_.is_nonvolatile && !latest.error && std::ranges::any_of(mirror.rows, is_lost)) {
            latest.error =
                Error(sqlstate::kObjectNotInPrerequisiteState,
                      "SQLite table \"{}\" is declared nonvolatile, but a row was changed or removed",
                      table.upstream);
        }
        Delta delta;
        if (mirror.error) delta.errors.add(*mirror.error, -1);
        mirror.error = latest.error;
        if (latest.error) {
            delta.errors.add(*latest.error, 1);
            return delta;
        }
        BlockWriter rows(types_of(schema_of(table.columns)));
        for (const auto& [row, count] : mirror.rows) {
            if (!latest.rows.contains(row)) rows.push(decode_row(row), -count);
        }
        for (const auto& [row, count] : latest.rows) {
            if (const Diff diff = count - copies(mirror, row); diff != 0) rows.push(decode_row(row), diff);
        }
        mirror.rows = std::move(latest.rows);
        delta.blocks = rows.take();
        return delta;
    }

    SqliteSettings settings_;
    std::vector<TableContents> mirrors_;
    std::optional<SqliteFile> file_;
    std::optional<Word> version_;
    bool has_committed_ = false;
    std::pair<SourceStatus, std::string> reported_;
    Feed* feed_ = nullptr;
};

/// SQLite ignores the case of ASCII letters in names, so folding one loses nothing.
SourceColumns settle_table_columns(SqliteFile& file, const sql::ast::ChosenTable& table) {
    SourceColumns found = file.columns_of(table.upstream.name);
    if (found.empty()) {
        throw Error(sqlstate::kUndefinedTable, "the SQLite database has no table \"{}\"", table.upstream.name)
            .with_hint(suggest_near_misses(table.upstream.name, file.table_names()))
            .at(table.upstream.position);
    }
    for (SourceColumn& column : found) column.name = ascii::lowered(column.name);
    SourceColumns columns = table.columns.empty() ? found : declared_columns(table.columns);
    for (SourceColumn& column : columns) {
        const auto upstream = std::ranges::find(found, ascii::lowered(column.name), &SourceColumn::name);
        if (upstream == found.end())
            throw Error(sqlstate::kUndefinedColumn, R"(SQLite table "{}" has no column "{}")",
                        table.upstream.name, column.name);
        if (column.type.is(TypeId::Unknown)) column.type = upstream->type;
    }
    check_column_count(columns.size(), 0);
    return columns;
}

void check_name_fits(const std::string& name) {
    if (name.empty() || fold_name(name).size() != name.size()) {
        throw unsupported(fmt::format("the SQLite name \"{}\", being empty or very long,", name))
            .with_hint("Leave it out, by listing the others: FOR TABLES (t (column, …)).");
    }
}

}  // namespace

PreparedSource prepare_connector(const sql::ast::SqliteConnector& sqlite,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation) {
    refuse_decoding_clauses(statement, "a SQLite source");
    const ConnectorOptions options(statement.options, with_common_options({"poll_interval", "volatility"}),
                                   preparation);
    PreparedSource prepared{.is_local = true};
    judge_volatility(options, "SQLite database", "changed in place", prepared);
    SqliteSettings settings{
        .path = preparation.locate(sqlite.path),
        .interval = static_cast<Time>(options.milliseconds("poll_interval").value_or(kDefaultLookIntervalMs)),
        .is_nonvolatile = prepared.volatility == catalog::Volatility::Nonvolatile};
    std::optional<SqliteFile> file;
    if (!preparation.is_saved) file.emplace(settings.path);
    std::vector<sql::ast::ChosenTable> chosen = sqlite.tables;
    if (chosen.empty() && file) {
        for (const std::string& name : file->table_names())
            chosen.push_back({{.name = name}, {.name = ascii::lowered(name)}});
    }
    if (chosen.empty()) throw Error(sqlstate::kUndefinedTable, "the SQLite database has no tables");

    std::vector<std::string> listed;
    for (const sql::ast::ChosenTable& table : chosen) {
        const std::string& name = table.alias.name;
        if (std::ranges::count(prepared.relations, name, &SourceRelation::name) > 0)
            throw Error(sqlstate::kDuplicateTable, "two tables would be named \"{}\"", name)
                .at(table.alias.position);
        SourceColumns columns = file ? settle_table_columns(*file, table) : declared_columns(table.columns);
        check_name_fits(name);
        std::ranges::for_each(columns, check_name_fits, &SourceColumn::name);
        listed.push_back(fmt::format("{} AS {}{}", quote_identifier(table.upstream.name),
                                     quote_identifier(name), column_list(columns)));
        prepared.relations.push_back({name, schema_of(columns)});
        settings.tables.push_back({table.upstream.name, std::move(columns)});
    }
    prepared.definition =
        fmt::format("{} FROM SQLITE {} FOR TABLES ({}){}", definition_head(statement),
                    quote_literal(sqlite.path), fmt::join(listed, ", "), options.with_clause());
    prepared.source = std::make_unique<SqliteSource>(std::move(settings));
    return prepared;
}

}  // namespace tideline::connectors
