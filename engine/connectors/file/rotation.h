// The names under which a log's earlier contents are kept.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tideline::connectors {

struct RotatedFile {
    std::string path;
    std::int64_t modified = 0;  ///< Unix nanoseconds.
    /// Whether its name starts with the whole of the log's, as an unrelated file's would hardly do.
    bool extends_name = false;
};

/// Those beside the log that are named like `app.log.1`, `app.log-20240131.gz` or `app.1.log`, oldest first.
std::vector<RotatedFile> rotated_files(const std::string& path);

/// Whether it is what an editor calls the version before a save.
bool is_backup_name(std::string_view path);

}  // namespace tideline::connectors
