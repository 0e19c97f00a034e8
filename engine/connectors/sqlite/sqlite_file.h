// Another program's SQLite database, opened only to read.
#pragma once

#include <sys/stat.h>

#include "connectors/encoded_rows.h"
#include "connectors/record.h"
#include "connectors/source_column.h"

struct sqlite3;

namespace tideline::connectors {

struct SqliteTable {
    std::string upstream;
    SourceColumns columns;
};

struct TableContents {
    absl::flat_hash_map<std::string, Diff> rows;  ///< Encoded.
    std::optional<Error> error;                   ///< The first, if a row or the table could not be read.
};

/// Whatever keeps the whole file from being read is an Outage.
class SqliteFile {
public:
    explicit SqliteFile(std::string path);

    /// Whether the file may be another by now. SQLite itself does not notice one that is copied over it.
    bool is_replaced() const;
    /// Differs after each commit of another connection.
    Word data_version();

    std::vector<std::string> table_names();
    /// With their own spelling, and the types that suit what they are declared as. Empty if there is no such
    /// table.
    SourceColumns columns_of(const std::string& table);

    /// All as of one commit.
    std::vector<TableContents> read(const std::vector<SqliteTable>& tables, const std::stop_token& stop);

private:
    using Connection = std::unique_ptr<sqlite3, int (*)(sqlite3*)>;

    Connection copy_to_memory();

    std::string path_;
    struct stat status_{};
    Connection connection_;
};

}  // namespace tideline::connectors
