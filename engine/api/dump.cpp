#include "tideline/dump.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/sql_state.h"
#include "core/values/ascii.h"
#include "core/values/utf8.h"

namespace tideline::api {
namespace {

constexpr std::string_view kArchiveMark = "PGDMP";

std::string reason_line(std::string_view text) {
    std::string line = "    ";
    for (const char c : text) line.append(1, c).append(c == '\n' ? "    " : "");
    return text.empty() ? "" : line + '\n';
}

}  // namespace

bool is_dump(std::string_view start) {
    constexpr std::size_t kHeadingBytes = 1024;
    const std::string_view heading = start.substr(0, kHeadingBytes);
    return heading.starts_with(kArchiveMark) ||
           heading.find("\n-- PostgreSQL database dump") != std::string_view::npos ||
           heading.find("\n-- PostgreSQL database cluster dump") != std::string_view::npos;
}

std::string advice_on_archive(std::string_view start) {
    if (start.starts_with(kArchiveMark) || start.starts_with(std::string_view("toc.dat\0", 8)))
        return "it is an archive of pg_dump's. Turn it into SQL with pg_restore --file";
    if (start.starts_with("\x1F\x8B") || start.starts_with("\x28\xB5\x2F\xFD"))
        return "it is compressed. Decompress it first";
    return {};
}

std::vector<ScriptStatement> list_statements(std::string_view script) {
    std::vector<ScriptStatement> statements;
    ScriptStatement last;
    for (const TextSpan span : split_statements(script)) {
        const std::string_view between = script.substr(last.span.offset, span.offset - last.span.offset);
        last = {span, last.line + static_cast<std::size_t>(std::ranges::count(between, '\n'))};
        statements.push_back(last);
    }
    return statements;
}

std::string opening_of(std::string_view statement) {
    constexpr std::size_t kSearchedBytes = 4096;
    constexpr std::size_t kShownBytes = 90;
    const std::string hidden = hide_secrets(utf8::clip(statement, kSearchedBytes));
    std::string line;
    for (const char c : hidden) {
        if (!ascii::is_space(c))
            line += c;
        else if (!line.ends_with(' '))
            line += ' ';
    }
    return line.size() <= kShownBytes ? line : std::string(utf8::clip(line, kShownBytes)) + "…";
}

void Refusals::add(std::string_view script, const ScriptStatement& statement, const Failure& failure) {
    ++count_;
    if (failure.sqlstate == std::string_view(sqlstate::kInFailedTransaction.code)) return;
    text_ += fmt::format("line {}: {}\n", statement.line,
                         opening_of(script.substr(statement.span.offset, statement.span.length)));
    text_ += reason_line(fmt::format("{} [{}]", failure.message, failure.sqlstate));
    text_ += reason_line(failure.detail);
    if (failure.status == TransactionStatus::Failed)
        text_ +=
            reason_line("This failed its transaction, so the statements after it there were refused too.");
}

}  // namespace tideline::api
