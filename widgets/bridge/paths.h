// The paths of files, in scripts and definitions.
#pragma once

#include <QDir>

#include "tideline/tideline.h"

namespace tideline::widgets {

/// Relative if the file is within the folder, so that the two can be copied together, and otherwise absolute.
QString portable_path(const QString& path, const QDir& folder);
/// Likewise for a workspace's folder. It is absolute if `workspace` is empty, as for a database in memory.
QString path_for_sql(const QString& path, const QString& workspace);

/// A path that SQL gives after FILE or SQLITE.
struct WrittenPath {
    api::TextSpan span;  ///< Of its literal.
    QString path;
};

std::vector<WrittenPath> find_paths(std::string_view sql);
/// The path of the file that a source reads, as written, if that is not there. Otherwise it is empty.
QString missing_file_of(const api::Overview& overview, const api::Object& source);
/// `change` gives each path's replacement.
std::string replace_paths(std::string_view sql, const std::function<QString(const QString&)>& change);

}  // namespace tideline::widgets
