#include "bridge/secrets.h"

#include <QRandomGenerator>
#include <QRegularExpression>

namespace tideline::widgets {
namespace {

std::string_view text_at(std::string_view text, api::TextSpan span) {
    return text.substr(span.offset, span.length);
}

bool is_mark(std::string_view text) {
    static const QRegularExpression mark(R"(\A<secret(-\w+)?>\z)");
    return QString::fromUtf8(text).contains(mark);
}

/// `replacement` is given a secret's place in `sql`, and the place that it is to have in the result.
template <class Replacement>
std::string replace_secrets(std::string_view sql, Replacement replacement) {
    std::string replaced;
    std::size_t end = 0;
    for (const api::TextSpan secret : api::find_secrets(sql)) {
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

std::optional<std::size_t> first_bare_secret(std::string_view sql) {
    for (const api::TextSpan secret : api::find_secrets(sql)) {
        if (secret.length > 0 && !is_mark(text_at(sql, secret))) return secret.offset;
    }
    return std::nullopt;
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
    Statement restored;
    restored.sql = replace_secrets(statement, [&](api::TextSpan span, std::size_t place) {
        std::string_view text = text_at(statement, span);
        if (const auto kept = by_mark_.find(text); kept != by_mark_.end())
            text = kept->second;
        else if (is_mark(text))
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
