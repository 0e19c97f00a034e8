#include "lessons/stage.h"

#include <fmt/format.h>

#include <future>

namespace tideline::lessons {
namespace {

/// For use between quotes.
std::string escaped(const std::string& text) {
    const std::string literal = api::quote_literal(text);
    return literal.substr(1, literal.size() - 2);
}

/// Whether it gives rows, and the first value of each is true.
Verdict judge(api::Session& session, std::string statement) {
    const auto verdict = std::make_shared<std::promise<Verdict>>();
    session.execute(std::move(statement), [verdict, holds = std::optional<bool>(),
                                           has_columns = false](const api::Event& event) mutable {
        if (const auto* started = std::get_if<api::Started>(&event)) has_columns = !started->columns.empty();
        if (const auto* result = std::get_if<api::ResultRows>(&event)) {
            for (std::size_t row = 0; row < result->rows->size(); ++row)
                holds = holds.value_or(has_columns) && result->rows->text(row, 0) == "t";
        }
        if (const auto* failure = std::get_if<api::Failure>(&event))
            verdict->set_value({false, failure->message});
        if (std::holds_alternative<api::Done>(event)) verdict->set_value({holds.value_or(false)});
    });
    constexpr std::chrono::seconds kPatience{3};
    std::future<Verdict> answer = verdict->get_future();
    if (answer.wait_for(kPatience) == std::future_status::ready) return answer.get();
    return {false, "the check is still waiting for an answer"};
}

}  // namespace

Stage::Stage(const Lesson& lesson) {
    if (lesson.needs_postgres()) values_["postgres"] = escaped(server_.emplace().conninfo());
    values_["folder"] = escaped(folder_.value());
    for (const Choice& choice : lesson.choices) values_[choice.name] = choice.values.front();
}

std::string Stage::fill_in(std::string sql, const std::map<std::string, std::string>& chosen) const {
    for (const auto& [name, usual] : values_) {
        const std::string mark = "{{" + name + "}}";
        const std::string& value = chosen.contains(name) ? chosen.at(name) : usual;
        for (std::size_t at = sql.find(mark); at != std::string::npos; at = sql.find(mark, at + value.size()))
            sql.replace(at, mark.size(), value);
    }
    return sql;
}

Verdict Stage::check(api::Engine& engine, const Script& script) const {
    if (script.is_upstream) {
        const Answer answer = run_upstream(script.sql);
        const auto is_true = [](const auto& row) { return !row.empty() && row.front() == "t"; };
        return {!answer.rows.empty() && std::ranges::all_of(answer.rows, is_true),
                answer.error.substr(0, answer.error.find('\n'))};
    }
    const auto session = engine.connect(api::Listing::Unlisted);
    Verdict verdict;
    for (const auto [offset, length] : api::split_statements(script.sql)) {
        verdict = judge(*session, script.sql.substr(offset, length));
        if (!verdict.obstacle.empty()) break;
    }
    return verdict;
}

std::string to_text(const Answer& answer) {
    if (!answer.error.empty()) return answer.error;
    if (answer.columns.empty()) return "Done.\n";
    std::vector<std::vector<std::string>> lines{answer.columns};
    lines.insert(lines.end(), answer.rows.begin(), answer.rows.end());
    for (std::size_t column = 0; column + 1 < answer.columns.size(); ++column) {
        std::size_t width = 0;
        for (const auto& line : lines) width = std::max(width, line[column].size());
        for (auto& line : lines) line[column] = fmt::format("{:{}}", line[column], width);
    }
    std::string text;
    for (const auto& line : lines) text += fmt::format("{}\n", fmt::join(line, " | "));
    return text;
}

}  // namespace tideline::lessons
