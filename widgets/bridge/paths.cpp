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
