#include "shell/completion.h"

#include <algorithm>
#include <future>
#include <set>
#include <utility>

namespace tideline::cli {

namespace {

bool is_capital(char byte) {
    return byte >= 'A' && byte <= 'Z';
}

bool is_in_word(unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
}

std::shared_ptr<const api::Overview> current_overview(api::Engine& engine) {
    auto first = std::make_shared<std::promise<std::shared_ptr<const api::Overview>>>();
    auto overview = first->get_future();
    const auto watch = engine.watch([first](std::shared_ptr<const api::Overview> latest) mutable {
        if (first) std::exchange(first, nullptr)->set_value(std::move(latest));
    });
    return overview.get();
}

}  // namespace

std::vector<std::string> vocabulary_of(api::Engine& engine) {
    std::vector<std::string> words{
        "alter",    "begin",   "cluster", "commit",       "create",    "delete",  "distinct", "drop",
        "envelope", "explain", "format",  "from",         "generator", "group",   "having",   "index",
        "insert",   "join",    "limit",   "materialized", "order",     "replace", "replica",  "rollback",
        "select",   "show",    "sink",    "source",       "subscribe", "table",   "tideline", "timeline",
        "update",   "values",  "view",    "where"};
    const auto overview = current_overview(engine);
    for (const api::Cluster& cluster : overview->clusters)
        words.push_back(api::quote_identifier(cluster.name));
    for (const api::Object& object : overview->objects) {
        if (object.kind == api::ObjectKind::Subscription) continue;
        words.push_back(api::quote_identifier(object.name));
        for (const auto& [column, type] : object.columns) words.push_back(api::quote_identifier(column));
    }
    return words;
}

std::string_view word_at_end(std::string_view text) {
    return {std::ranges::find_if_not(text.rbegin(), text.rend(), is_in_word).base(), text.end()};
}

Completion complete_word(std::string_view word, const std::vector<std::string>& vocabulary) {
    const bool in_capitals = std::ranges::any_of(word, is_capital);
    std::set<std::string> choices;
    for (std::string choice : vocabulary) {
        if (in_capitals)
            std::ranges::transform(choice, choice.begin(), [](unsigned char c) { return std::toupper(c); });
        if (choice.starts_with(word)) choices.insert(std::move(choice));
    }
    if (choices.empty()) return {};
    const std::string& first = *choices.begin();
    const std::string shared(first.begin(), std::ranges::mismatch(first, *choices.rbegin()).in1);
    return {shared.substr(word.size()), {choices.begin(), choices.end()}};
}

}  // namespace tideline::cli
