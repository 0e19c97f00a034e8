#include "bridge/paths.h"

namespace tideline::widgets {

QString portable_path(const QString& path, const QDir& folder) {
    const QString absolute = QFileInfo(path).absoluteFilePath();
    const QString relative = folder.relativeFilePath(absolute);
    return relative.startsWith("../") ? absolute : relative;
}

QString path_for_sql(const QString& path, const QString& workspace) {
    return workspace.isEmpty() ? QFileInfo(path).absoluteFilePath()
                               : portable_path(path, QFileInfo(workspace).absoluteDir());
}

std::vector<WrittenPath> find_paths(std::string_view sql) {
    std::vector<WrittenPath> paths;
    QString before;
    for (const api::TextSpan token : api::split_tokens(sql)) {
        const QString text = QString::fromUtf8(sql.substr(token.offset, token.length));
        const bool is_literal = text.size() >= 2 && text.startsWith('\'') && text.endsWith('\'');
        if (is_literal && (before == "file" || before == "sqlite"))
            paths.push_back({token, text.sliced(1).chopped(1).replace("''", "'")});
        before = text.toLower();
    }
    return paths;
}

QString missing_file_of(const api::Overview& overview, const api::Object& source) {
    // Nothing of an untrusted workspace's is looked for.
    if (source.kind != api::ObjectKind::Source || source.status == "held") return {};
    const std::vector<WrittenPath> paths = find_paths(source.definition);
    const QDir folder = overview.workspace.empty()
                            ? QDir()
                            : QFileInfo(QString::fromStdString(overview.workspace)).absoluteDir();
    const bool is_missing = !paths.empty() && !paths.front().path.contains('*') &&
                            !paths.front().path.contains('?') && !folder.exists(paths.front().path);
    return is_missing ? paths.front().path : QString();
}

std::string replace_paths(std::string_view sql, const std::function<QString(const QString&)>& change) {
    std::string replaced;
    std::size_t end = 0;
    for (const auto& [span, path] : find_paths(sql)) {
        replaced.append(sql.substr(end, span.offset - end))
            .append(api::quote_literal(change(path).toStdString()));
        end = span.offset + span.length;
    }
    return replaced.append(sql.substr(end));
}

}  // namespace tideline::widgets
