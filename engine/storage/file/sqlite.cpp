#include "storage/file/sqlite.h"

#include <sqlite3.h>
#include <zlib.h>

#include <array>
#include <bit>
#include <span>
#include <system_error>

#include "storage/file/format.h"

namespace tideline::storage {
namespace {

std::string uri_of(const std::string& path, Sqlite::View view) {
    // SQLite gives names such as ":memory:" meanings of their own.
    std::string uri = path.starts_with('/') ? "file://" : "file:./";
    for (const char c : path)
        uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02x}", c) : std::string{c};
    return view == Sqlite::View::WithLog ? uri : uri + "?immutable=1";
}

/// The CRC-32 of each value in turn: its type, its number or length, and any bytes.
void compute_checksum(sqlite3_context* context, int count, sqlite3_value** values) {
    uLong sum = 0;
    const auto add = [&](const void* bytes, std::size_t size) {
        if (size > 0) sum = crc32_z(sum, static_cast<const Bytef*>(bytes), size);
    };
    for (sqlite3_value* value : std::span(values, count)) {
        const int type = sqlite3_value_type(value);
        const bool has_bytes = type == SQLITE_TEXT || type == SQLITE_BLOB;
        const void* bytes = has_bytes ? sqlite3_value_blob(value) : nullptr;
        std::int64_t number = has_bytes ? sqlite3_value_bytes(value) : sqlite3_value_int64(value);
        if (type == SQLITE_FLOAT) number = std::bit_cast<std::int64_t>(sqlite3_value_double(value));
        const std::array<std::int64_t, 2> head{type, number};
        add(head.data(), sizeof head);
        add(bytes, has_bytes ? number : 0);
    }
    sqlite3_result_int64(context, static_cast<std::int64_t>(sum));
}

}  // namespace

Sqlite::Sqlite(std::string path, const std::string& vfs, View view)
    : path_(std::move(path)), connection_(nullptr, sqlite3_close_v2) {
    // On the usual file system, whoever locks the file has made it.
    const int creation = vfs.empty() ? 0 : SQLITE_OPEN_CREATE;
    const int access = view == View::WithLog ? SQLITE_OPEN_READWRITE | creation : SQLITE_OPEN_READONLY;
    sqlite3* opened = nullptr;
    const int code =
        sqlite3_open_v2(uri_of(path_, view).c_str(), &opened, access | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                        vfs.empty() ? "unix-none" : vfs.c_str());
    connection_.reset(opened);
    check(code);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    check(sqlite3_create_function(opened, "checksum", -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                                  compute_checksum, nullptr, nullptr));
    // This takes the place of automatic checkpoints.
    const auto on_commit = [](void* pages_in_log, sqlite3*, const char*, int pages) {
        *static_cast<int*>(pages_in_log) = pages;
        return SQLITE_OK;
    };
    sqlite3_wal_hook(opened, on_commit, &pages_in_log_);
    // A file from elsewhere may define triggers and views.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

Sqlite::~Sqlite() {
    for (const auto& [sql, statement] : prepared_) sqlite3_finalize(statement);
}

bool Sqlite::has_log() const {
    sqlite3_vfs* vfs = nullptr;
    check(
        sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_VFS_POINTER, static_cast<void*>(&vfs)));
    const char* log = sqlite3_filename_wal(sqlite3_db_filename(connection_.get(), "main"));
    int exists = 0;
    check(vfs->xAccess(vfs, log, SQLITE_ACCESS_EXISTS, &exists));
    return exists != 0;
}

void Sqlite::remove_log_on_close() {
    sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

void Sqlite::roll_back() {
    if (sqlite3_get_autocommit(connection_.get()) == 0)
        sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Sqlite::run_script(const char* statements) {
    check(sqlite3_exec(connection_.get(), statements, nullptr, nullptr, nullptr));
}

Sqlite::Rows Sqlite::query(std::string_view sql) {
    auto prepared = prepared_.find(sql);
    if (prepared == prepared_.end()) prepared = prepared_.emplace(sql, nullptr).first;
    auto& [text, statement] = *prepared;
    if (statement == nullptr)
        check(sqlite3_prepare_v2(connection_.get(), text.c_str(), -1, &statement, nullptr));
    return {*this, statement};
}

std::int64_t Sqlite::integer(const char* sql) {
    Rows rows = query(sql);
    return rows.next() ? rows.integer(0) : 0;
}

Error Sqlite::damage(std::string_view cause) const {
    return Error(sqlstate::kDataCorrupted, "workspace \"{}\" is damaged: {}", path_, cause)
        .with_hint("Restore it from a copy.");
}

void Sqlite::check(int code) const {
    if (code == SQLITE_OK) return;
    const int system = sqlite3_system_errno(connection_.get());
    const std::string message = sqlite3_errmsg(connection_.get());
    switch (code) {
        case SQLITE_NOMEM: throw std::bad_alloc();
        case SQLITE_NOTADB: throw not_a_workspace(path_);
        case SQLITE_ERROR:  // A table or column is missing.
        case SQLITE_CORRUPT: throw damage(message);
        case SQLITE_FULL:
            throw Error(sqlstate::kDiskFull, "could not write to workspace \"{}\": the disk is full", path_)
                .with_hint("Free some space, and try again.");
        default:
            throw Error(sqlstate::kIoError, "could not use workspace \"{}\": {}", path_,
                        system != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN)
                            ? std::generic_category().message(system)
                            : message);
    }
}

Sqlite::Rows::~Rows() {
    if (statement_ == nullptr) return;
    sqlite3_reset(statement_);
    sqlite3_clear_bindings(statement_);
}

bool Sqlite::Rows::next() {
    const int code = sqlite3_step(statement_);
    if (code != SQLITE_ROW && code != SQLITE_DONE) database_.check(code);
    return code == SQLITE_ROW;
}

bool Sqlite::Rows::is_null(int column) const {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

std::int64_t Sqlite::Rows::integer(int column) const {
    return sqlite3_column_int64(statement_, column);
}

double Sqlite::Rows::real(int column) const {
    return sqlite3_column_double(statement_, column);
}

std::string_view Sqlite::Rows::bytes(int column) const {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Sqlite::Rows::bind(int index, std::int64_t value) {
    database_.check(sqlite3_bind_int64(statement_, index, value));
}

void Sqlite::Rows::bind(int index, double value) {
    database_.check(sqlite3_bind_double(statement_, index, value));
}

void Sqlite::Rows::bind(int index, const std::string& text) {
    database_.check(
        sqlite3_bind_text64(statement_, index, text.c_str(), text.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Sqlite::Rows::bind(int index, Blob blob) {
    database_.check(
        sqlite3_bind_blob64(statement_, index, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC));
}

}  // namespace tideline::storage
