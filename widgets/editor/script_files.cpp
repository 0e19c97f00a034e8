#include "editor/script_files.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QRegularExpression>
#include <QSaveFile>
#include <QStringDecoder>

#include "bridge/paths.h"
#include "bridge/sql_text.h"
#include "parts/file_choice.h"
#include "tideline/dump.h"

namespace tideline::widgets {

namespace {

struct ScriptFiles {
    Q_DECLARE_TR_FUNCTIONS(ScriptFiles)
};

constexpr qint64 kLargestScript = 64 << 20;

FileError cannot_open(const QString& path, const QString& reason) {
    return FileError(ScriptFiles::tr("Cannot open %1: %2").arg(path, reason));
}

void open_to_read(QFile& file) {
    // Opening a pipe would block the window.
    if (const QFileInfo info(file); info.exists() && !info.isFile())
        throw cannot_open(file.fileName(), ScriptFiles::tr("it is not a regular file"));
    if (!file.open(QIODevice::ReadOnly)) throw cannot_open(file.fileName(), file.errorString());
}

bool ends_with_line_end(QFile& file) {
    file.seek(std::max<qint64>(file.size() - 2, 0));
    QByteArray end = file.readAll();
    if (end.endsWith('\0')) end.chop(1);  // Little-endian UTF-16.
    return end.endsWith('\n') || end.endsWith('\r');
}

}  // namespace

bool is_dump_file(const QString& path) {
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) &&
           api::is_dump(file.read(1024).toStdString());
}

QString read_script_file(const QString& path) {
    QFile file(path);
    open_to_read(file);
    if (file.size() > kLargestScript)
        throw cannot_open(
            path, ScriptFiles::tr("it is over 64 MiB. File > Load a dump can run it, as can tideline-cli"));
    QStringDecoder decode(QStringDecoder::Utf8, QStringDecoder::Flag::Stateless);
    QString text = decode(file.readAll());
    // Saving would write replacement characters over whatever could not be decoded.
    if (decode.hasError() || text.contains(QChar::Null))
        throw cannot_open(path, ScriptFiles::tr("it is not UTF-8 text"));
    return text;
}

void write_script_file(const QString& path, std::string_view text) {
    const QString problem = save_bytes(path, text);
    if (!problem.isEmpty()) throw FileError(ScriptFiles::tr("Cannot save %1: %2").arg(path, problem));
}

bool write_private_file(const QString& path, const QByteArray& bytes) {
    QSaveFile file(path);
    return file.open(QIODevice::WriteOnly) && file.setPermissions(QFile::ReadOwner | QFile::WriteOwner) &&
           file.write(bytes) == bytes.size() && file.commit();
}

QString source_name_for(const QString& path) {
    static const QRegularExpression separators(R"(\W+)", QRegularExpression::UseUnicodePropertiesOption);
    static const QRegularExpression compressed(R"(\.(gz|zst)\z)");
    const QFileInfo file(QString(path).remove(compressed));
    const QString name = file.completeBaseName().toLower().split(separators, Qt::SkipEmptyParts).join('_');
    return name.isEmpty() ? "data" : name;
}

QStringList data_suffixes() {
    return {"csv", "tsv", "tab", "json", "geojson", "jsonl", "ndjson", "avro", "log", "gz", "zst"};
}

bool is_data_file(const QString& path) {
    const QString name = QFileInfo(path).fileName().toLower();
    return data_suffixes().contains(name.section('.', -1)) && !name.contains(".sql.") && !is_dump_file(path);
}

bool is_script_name(const QString& path) {
    return path.endsWith(".sql", Qt::CaseInsensitive);
}

QString script_for_data(const QString& path, const QString& workspace) {
    QFile file(path);
    open_to_read(file);
    const QString suffix = QFileInfo(path).suffix().toLower();
    const bool has_lines = QStringList{"csv", "tsv", "tab", "jsonl", "ndjson", "log"}.contains(suffix);
    // Tailing would hold back a last line that has no line end, as one still being written.
    const bool tail = has_lines && ends_with_line_end(file);
    QString advice = ScriptFiles::tr("-- Press Run all.");
    if (has_lines) {
        advice +=
            ' ' + (tail
                       ? ScriptFiles::tr("Appended lines will appear as they come.")
                       : ScriptFiles::tr("To follow appends, end the file's last line and set tail = true."));
    }
    QString clauses = has_lines ? QString("\nWITH (tail = %1)").arg(tail ? "true" : "false") : QString();
    if (suffix == "csv" || suffix == "tsv") clauses += " FORMAT CSV WITH HEADER";
    return QString("%1\nCREATE OR REPLACE SOURCE %2\nFROM FILE %3%4;\n\nSUBSCRIBE %2;\n")
        .arg(advice, as_identifier(source_name_for(path)), as_literal(path_for_sql(path, workspace)),
             clauses);
}

}  // namespace tideline::widgets
