#include "failed_checks.h"

#include <fmt/format.h>

#include <iostream>

#include "output/terminal_text.h"
#include "running_statement.h"

namespace tideline::cli {

namespace {

constexpr int kRowsShown = 5;

using TextRow = std::vector<std::string>;

/// A query that fails gives one row, with its message.
std::vector<TextRow> rows_of(api::Engine& engine, Inbox& inbox, std::string query) {
    const auto session = engine.connect(api::Listing::Unlisted);
    RunningStatement running(engine, *session, inbox, std::move(query));
    std::vector<TextRow> rows;
    std::size_t width = 0;
    for (auto next = running.next(); const auto* event = std::get_if<api::Event>(&next);
         next = running.next()) {
        if (const auto* started = std::get_if<api::Started>(event)) width = started->columns.size();
        if (const auto* failure = std::get_if<api::Failure>(event)) return {{failure->message}};
        if (is_last(*event)) break;
        const auto* batch = std::get_if<api::ResultRows>(event);
        for (std::size_t row = 0; batch != nullptr && row < batch->rows->size(); ++row) {
            TextRow& values = rows.emplace_back();
            for (std::size_t column = 0; column < width; ++column)
                values.push_back(batch->rows->text(row, column).value_or("NULL"));
        }
    }
    return rows;
}

}  // namespace

int report_failed_checks(api::Engine& engine, Inbox& inbox) {
    const std::vector<TextRow> failed = rows_of(
        engine, inbox,
        "SELECT CASE schema WHEN 'public' THEN '' ELSE quote_ident(schema) || '.' END || quote_ident(name), "
        "first_failed_at, failures FROM tideline.checks WHERE status <> 'holds' ORDER BY 1");
    for (const TextRow& check : failed) {
        if (check.size() == 1) {
            std::cerr << printable_lines(fmt::format("error: the checks cannot be read: {}\n", check[0]));
            continue;
        }
        std::string report =
            fmt::format("error: check {} failed at {}{}\n", check[0], check[1],
                        check[2] == "1" ? "" : fmt::format(", and {} times in all", check[2]));
        for (const TextRow& row :
             rows_of(engine, inbox,
                     fmt::format("SELECT * FROM {} LIMIT {} AS OF {}", check[0], kRowsShown, check[1])))
            report += fmt::format("  {}\n", fmt::join(row, " | "));
        std::cerr << printable_lines(report);
    }
    return failed.empty() ? 0 : 1;
}

}  // namespace tideline::cli
