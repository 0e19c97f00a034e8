#include "bridge/secrets.h"

#include <QRandomGenerator>
#include <QRegularExpression>

namespace tideline::widgets {
namespace {

/// A character for each byte, so that offsets agree.
QString as_bytes(std::string_view text) {
    return QString::fromLatin1(QByteArrayView(text));
}

std::string_view text_at(std::string_view text, api::TextSpan span) {
    return text.substr(span.offset, span.length);
}

/// What is between its quotes, if the token is a string.
std::optional<api::TextSpan> inside_string(std::string_view sql, api::TextSpan token) {
    static const QRegularExpression opening(R"(\A(?:[EeNn]|[Uu]&)?(')|\A(\$\w*\$))");
    const std::string_view text = text_at(sql, token);
    const auto match = opening.match(as_bytes(text.substr(0, 80)));
    if (!match.hasMatch()) return std::nullopt;
    const std::string quote = match.captured(match.lastCapturedIndex()).toStdString();
    const std::string_view rest = text.substr(match.capturedLength());
    return api::TextSpan{token.offset + match.capturedLength(),
                         rest.size() - (rest.ends_with(quote) ? quote.size() : 0)};
}

void find_passwords(std::string_view text, std::size_t offset, std::vector<api::TextSpan>& found) {
    static const QRegularExpression password(
        R"(password\s*=\s*('{1,2}(?:\\+'{1,2}|[^'])*+'{0,2}|(?:\\.|\S)++)|://[^\s:/@]*:([^\s/]+)@)",
        QRegularExpression::CaseInsensitiveOption);
    const QString bytes = as_bytes(text);
    for (const auto& match : password.globalMatch(bytes)) {
        const int group = match.lastCapturedIndex();
        found.push_back(
            {offset + match.capturedStart(group), static_cast<std::size_t>(match.capturedLength(group))});
    }
}

void find_secrets(std::string_view sql, std::size_t offset, std::vector<api::TextSpan>& found);

/// A statement that is commented out is still a statement.
void find_in_comments(std::string_view comments, std::size_t offset, std::vector<api::TextSpan>& found) {
    if (comments.find_first_of("'$") == std::string_view::npos) return;
    find_secrets(as_bytes(comments).replace("--", "  ").replace("/*", "  ").toLatin1().toStdString(), offset,
                 found);
}

/// In order.
void find_secrets(std::string_view sql, std::size_t offset, std::vector<api::TextSpan>& found) {
    static const QRegularExpression sign(R"(password|access_key|session_token|auth_key|subscribe\s+key|://)",
                                         QRegularExpression::CaseInsensitiveOption);
    if (!as_bytes(sql).contains(sign)) return;
    std::size_t end = 0;
    QString option;
    for (const api::TextSpan token : api::split_tokens(sql)) {
        find_in_comments(sql.substr(end, token.offset - end), offset + end, found);
        end = token.offset + token.length;
        const auto inside = inside_string(sql, token);
        if (!inside) {
            const QString word = as_bytes(text_at(sql, token)).toLower();
            if (word != "=") option = option == "subscribe" ? option + ' ' + word : word;
        } else if (std::exchange(option, {}).contains(sign)) {
            found.push_back({offset + inside->offset, inside->length});
        } else {
            find_passwords(text_at(sql, *inside), offset + inside->offset, found);
        }
    }
    find_in_comments(sql.substr(end), offset + end, found);
}

/// `replacement` is given a secret's place in `sql`, and the place that it is to have in the result.
template <class Replacement>
std::string replace_secrets(std::string_view sql, Replacement replacement) {
    std::vector<api::TextSpan> secrets;
    find_secrets(sql, 0, secrets);
    std::string replaced;
    std::size_t end = 0;
    for (const api::TextSpan secret : secrets) {
        replaced += sql.substr(end, secret.offset - end);
        replaced += replacement(secret, replaced.size());
        end = secret.offset + secret.length;
    }
    return replaced.append(sql.substr(end));
}

}  // namespace

std::string without_secrets(std::string_view sql) {
    return replace_secrets(sql, [](api::TextSpan /*secret*/, std::size_t /*place*/) { return "<secret>"; });
}

std::string WithheldSecrets::withhold(std::string_view script) {
    return replace_secrets(script, [&](api::TextSpan secret, std::size_t /*place*/) {
        // At random, so that a mark in a script saved by another window is not taken for one of these.
        std::string mark =
            QString("<secret-%1>").arg(QRandomGenerator::global()->generate(), 0, 36).toStdString();
        by_mark_[mark] = text_at(script, secret);
        return mark;
    });
}

WithheldSecrets::Statement WithheldSecrets::restore(std::string_view statement) const {
    static const QRegularExpression mark(R"(\A<secret(-\w+)?>\z)");
    Statement restored;
    restored.sql = replace_secrets(statement, [&](api::TextSpan span, std::size_t place) {
        std::string_view text = text_at(statement, span);
        if (const auto kept = by_mark_.find(text); kept != by_mark_.end())
            text = kept->second;
        else if (as_bytes(text).contains(mark))
            restored.unknown_mark = span.offset;
        restored.places.emplace_back(api::TextSpan{place, text.size()}, span);
        return text;
    });
    return restored;
}

std::size_t WithheldSecrets::Statement::marked_position(std::size_t position) const {
    std::size_t marked = position;
    for (const auto& [secret, mark] : places) {
        if (position >= secret.offset + secret.length)
            marked = mark.offset + mark.length + position - secret.offset - secret.length;
        else if (position >= secret.offset)
            marked = mark.offset;
    }
    return marked;
}

}  // namespace tideline::widgets
