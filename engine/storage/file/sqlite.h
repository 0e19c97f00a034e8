// As much of SQLite as the workspace file needs, with errors that say what they mean for a workspace.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "core/error.h"

struct sqlite3;
struct sqlite3_stmt;

namespace tideline::storage {

struct Blob {
    std::string_view bytes;
};

class Sqlite {
public:
    /// The rows of one statement, which is ready for its next use when this goes.
    class Rows {
    public:
        Rows(const Sqlite& database, sqlite3_stmt* statement) : database_(database), statement_(statement) {}
        Rows(Rows&& other) noexcept
            : database_(other.database_), statement_(std::exchange(other.statement_, nullptr)) {}
        ~Rows();

        /// Moves to the next row, or the first. False if there is none.
        bool next();
        bool is_null(int column) const;
        std::int64_t integer(int column) const;
        double real(int column) const;
        /// Of text or a blob, until the next row.
        std::string_view bytes(int column) const;

    private:
        friend class Sqlite;

        // What is bound is not copied.
        void bind(int index, std::int64_t value);
        void bind(int index, double value);
        void bind(int index, const std::string& text);
        void bind(int index, Blob blob);
        template <class T>
        void bind(int index, const std::optional<T>& value) {
            if (value) bind(index, *value);
        }

        const Sqlite& database_;
        sqlite3_stmt* statement_;
    };

    enum class View : std::uint8_t {
        WithLog,
        WithoutLog,  ///< Read-only: what a copy of the file alone would hold.
    };

    /// `vfs` names the file system to use. It takes no locks: the caller must keep other programs out.
    Sqlite(std::string path, const std::string& vfs, View view = View::WithLog);
    Sqlite(const Sqlite&) = delete;
    Sqlite& operator=(const Sqlite&) = delete;
    ~Sqlite();

    const std::string& path() const { return path_; }
    /// Whether the file has a log beside it, with anything in it.
    bool has_log() const;
    /// As of the last commit. Nothing moves them into the file until the caller does.
    int pages_in_log() const { return pages_in_log_; }
    /// Closing otherwise leaves the log as it is.
    void remove_log_on_close();
    /// Does nothing outside a transaction, and never throws.
    void roll_back();

    void run_script(const char* statements);
    /// Each text is prepared once, and kept. It may call `checksum`, which takes any values.
    Rows query(std::string_view sql);
    template <class First, class... Rest>
    Rows query(std::string_view sql, const First& first, const Rest&... rest) {
        Rows rows = query(sql);
        int index = 0;
        (rows.bind(++index, first), ..., rows.bind(++index, rest));
        return rows;
    }
    template <class... Arguments>
    void run(std::string_view sql, const Arguments&... arguments) {
        query(sql, arguments...).next();
    }
    std::int64_t integer(const char* sql);

    Error damage(std::string_view cause) const;

private:
    void check(int code) const;

    std::string path_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    std::map<std::string, sqlite3_stmt*, std::less<>> prepared_;
    int pages_in_log_ = 0;
};

}  // namespace tideline::storage
