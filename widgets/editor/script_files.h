// Scripts on disk, and the script that reads a data file.
#pragma once

#include <QString>

#include <stdexcept>

namespace tideline::widgets {

/// Its message is for the user.
struct FileError : std::runtime_error {
    explicit FileError(const QString& message) : std::runtime_error(message.toStdString()) {}
};

/// Whether it is the output of pg_dump. False if it cannot be read.
bool is_dump_file(const QString& path);
QString read_script_file(const QString& path);
/// Replaces the file whole, or leaves it as it was.
void write_script_file(const QString& path, std::string_view text);
/// Likewise, for the user alone to read. False if it could not.
bool write_private_file(const QString& path, const QByteArray& bytes);

/// In lower case, with underscores. It is not yet quoted.
QString source_name_for(const QString& path);
/// Those from which the engine knows a file's format.
QStringList data_suffixes();
bool is_data_file(const QString& path);
bool is_script_name(const QString& path);

/// A CREATE SOURCE for the file, and a SUBSCRIBE to that source. `workspace` is empty for a database in
/// memory.
QString script_for_data(const QString& path, const QString& workspace);

}  // namespace tideline::widgets
