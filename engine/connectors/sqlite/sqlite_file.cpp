#include "connectors/sqlite/sqlite_file.h"

#include <fmt/ranges.h>
#include <sqlite3.h>

#include "connectors/formats/decoder.h"
#include "core/spelling.h"
#include "core/system/memory_budget.h"
#include "core/values/ascii.h"
#include "core/values/numbers/floating.h"
#include "core/values/text_form.h"

namespace tideline::connectors {

namespace {

/// How long a writer's lock is waited out before the source says that it has stalled.
constexpr int kBusyWaitMs = 250;

Outage sqlite_outage(sqlite3* connection) {
    return Outage(fmt::format("could not read the SQLite database: {}", sqlite3_errmsg(connection)));
}

class Query {
public:
    /// Throws an Error if the SQL does not fit the schema.
    Query(sqlite3* connection, const std::string& sql) : connection_(connection) {
        const int outcome = sqlite3_prepare_v2(connection, sql.c_str(), -1, &statement_, nullptr);
        if (outcome == SQLITE_ERROR)
            throw Error(sqlstate::kUndefinedObject, "{}", sqlite3_errmsg(connection));
        if (outcome != SQLITE_OK) throw sqlite_outage(connection);
    }
    Query(const Query&) = delete;
    Query& operator=(const Query&) = delete;
    ~Query() { sqlite3_finalize(statement_); }

    bool step() {
        const int outcome = sqlite3_step(statement_);
        if (outcome != SQLITE_ROW && outcome != SQLITE_DONE) throw sqlite_outage(connection_);
        return outcome == SQLITE_ROW;
    }
    int storage_class(int column) const { return sqlite3_column_type(statement_, column); }
    Word integer(int column) const { return sqlite3_column_int64(statement_, column); }
    double real(int column) const { return sqlite3_column_double(statement_, column); }
    std::string bytes(int column) const {
        const void* start = storage_class(column) == SQLITE_BLOB ? sqlite3_column_blob(statement_, column)
                                                                 : sqlite3_column_text(statement_, column);
        return start == nullptr
                   ? ""
                   : std::string(static_cast<const char*>(start), sqlite3_column_bytes(statement_, column));
    }

private:
    sqlite3* connection_;
    sqlite3_stmt* statement_ = nullptr;
};

/// Follows SQLite's rules of affinity, except that only what is declared a number is taken for one.
TypeId type_for_declaration(const std::string& declaration) {
    const std::string name = ascii::uppered(declaration);
    const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
    if (has("INT")) return TypeId::BigInt;
    if (has("CHAR") || has("CLOB") || has("TEXT")) return TypeId::Text;
    if (has("BLOB")) return TypeId::Bytea;
    if (has("REAL") || has("FLOA") || has("DOUB")) return TypeId::Double;
    if (has("BOOL")) return TypeId::Boolean;
    return has("NUM") || has("DEC") ? TypeId::Numeric : TypeId::Text;
}

/// Any SQLite column can hold any kind of value.
Value read_cell(const Query& query, int index, const SourceColumn& column) {
    const int stored = query.storage_class(index);
    const Type& type = column.type;
    if (stored == SQLITE_NULL && column.not_null)
        throw Error(sqlstate::kNotNullViolation, "it is NULL, but declared NOT NULL");
    if (stored == SQLITE_NULL) return {};
    if (stored == SQLITE_INTEGER && type.is(TypeId::BigInt)) return Value(query.integer(index));
    if (stored == SQLITE_FLOAT && type.is(TypeId::Double)) return Value(to_word(query.real(index)));
    // SQLite's own text for a float has only 15 digits.
    if (stored == SQLITE_FLOAT) return parse_value(type, format_float(TypeId::Double, query.real(index)));
    if (type.is(TypeId::Bytea)) return Value(query.bytes(index));
    const std::string text = query.bytes(index);
    check_text(text);
    return parse_value(type, text);
}

Row read_row(const Query& query, const SqliteTable& table) {
    Row row;
    for (const SourceColumn& column : table.columns) {
        try {
            row.push_back(read_cell(query, static_cast<int>(row.size()), column));
        } catch (const Error& error) {
            const std::string first =
                row.empty() || row[0].is_null() ? "" : format_value(table.columns[0].type, row[0]);
            throw Error(error.state, "column \"{}\"{}: {}", column.name,
                        first.empty() ? "" : fmt::format(" where \"{}\" is {}", table.columns[0].name, first),
                        error.message);
        }
    }
    return row;
}

TableContents read_table(sqlite3* connection, const SqliteTable& table, const std::stop_token& stop) {
    std::vector<std::string> selected;
    // Unless it is qualified, SQLite takes the quoted name of a missing column for a string.
    for (const SourceColumn& column : table.columns) selected.push_back("t." + quote_identifier(column.name));
    TableContents contents;
    try {
        Query query(connection, fmt::format("SELECT {} FROM {} t", fmt::join(selected, ", "),
                                            quote_identifier(table.upstream)));
        while (!stop.stop_requested() && query.step()) {
            auto row = encode_row(read_row(query, table));
            GrowthWatch::note_entry(row.size());
            ++contents.rows[std::move(row)];
        }
    } catch (const Outage&) {
        throw;
    } catch (const Error& error) {
        contents.error =
            Error(error.state, "SQLite table \"{}\": {}", table.upstream, error.message)
                .with_hint("Correct it there, or declare the columns: FOR TABLES (t (column type, …)).");
    }
    return contents;
}

}  // namespace

SqliteFile::SqliteFile(std::string path) : path_(std::move(path)), connection_(nullptr, &sqlite3_close) {
    if (stat(path_.c_str(), &status_) != 0) {
        throw Outage(Error(errno == ENOENT ? sqlstate::kUndefinedFile : sqlstate::kIoError,
                           "could not read file \"{}\": {}", path_, std::generic_category().message(errno)));
    }
    if (!S_ISREG(status_.st_mode)) throw Outage(fmt::format("\"{}\" is not a regular file", path_));
    sqlite3* opened = nullptr;
    const int outcome = sqlite3_open_v2(path_.c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
    connection_.reset(opened);
    if (outcome != SQLITE_OK) throw sqlite_outage(opened);
    sqlite3_busy_timeout(opened, kBusyWaitMs);
}

bool SqliteFile::is_replaced() const {
    struct stat current{};
    return stat(path_.c_str(), &current) != 0 || current.st_dev != status_.st_dev ||
           current.st_ino != status_.st_ino || current.st_size != status_.st_size ||
           current.st_mtim.tv_sec != status_.st_mtim.tv_sec ||
           current.st_mtim.tv_nsec != status_.st_mtim.tv_nsec;
}

Word SqliteFile::data_version() {
    Query query(connection_.get(), "PRAGMA data_version");
    query.step();
    return query.integer(0);
}

std::vector<std::string> SqliteFile::table_names() {
    Query query(connection_.get(),
                "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT "
                "GLOB 'sqlite_*' ORDER BY name");
    std::vector<std::string> names;
    while (query.step()) check_text(names.emplace_back(query.bytes(0)));
    return names;
}

SourceColumns SqliteFile::columns_of(const std::string& table) {
    Query query(
        connection_.get(),
        fmt::format("SELECT name, type FROM pragma_table_xinfo({}) WHERE hidden <> 1", quote_literal(table)));
    SourceColumns columns;
    while (query.step())
        check_text(
            columns.emplace_back(SourceColumn{query.bytes(0), type_for_declaration(query.bytes(1))}).name);
    return columns;
}

std::vector<TableContents> SqliteFile::read(const std::vector<SqliteTable>& tables,
                                            const std::stop_token& stop) {
    const bool has_log = [&] {
        Query mode(connection_.get(), "PRAGMA journal_mode");
        return mode.step() && mode.bytes(0) == "wal";
    }();
    // Without a write-ahead log a reader holds up the writer, and copying pages is far quicker than decoding
    // rows.
    const Connection copy = has_log ? Connection(nullptr, nullptr) : copy_to_memory();
    sqlite3* connection = copy ? copy.get() : connection_.get();
    // A statement that has not finished keeps its transaction open.
    Query transaction(connection, "SELECT count(*) FROM sqlite_schema");
    transaction.step();
    std::vector<TableContents> contents;
    contents.reserve(tables.size());
    for (const SqliteTable& table : tables) contents.push_back(read_table(connection, table, stop));
    return contents;
}

SqliteFile::Connection SqliteFile::copy_to_memory() {
    GrowthWatch::note([this] {
        Query size(connection_.get(),
                   "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
        return size.step() ? std::stoull(size.bytes(0)) : 0;
    }());
    sqlite3* opened = nullptr;
    sqlite3_open(":memory:", &opened);
    Connection copy(opened, &sqlite3_close);
    sqlite3_backup* backup = sqlite3_backup_init(opened, "main", connection_.get(), "main");
    if (backup == nullptr) throw sqlite_outage(opened);
    const int outcome = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    if (outcome != SQLITE_DONE)
        throw Outage(fmt::format("could not read the SQLite database: {}", sqlite3_errstr(outcome)));
    return copy;
}

}  // namespace tideline::connectors
