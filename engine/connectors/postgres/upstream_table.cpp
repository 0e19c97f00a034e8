#include "connectors/postgres/upstream_table.h"

#include <charconv>

#include "connectors/encoded_rows.h"

namespace tideline::connectors::postgres {
namespace {

constexpr std::string_view kRefreshHint =
    "Undo that change in PostgreSQL, or take it in with ALTER SOURCE … REFRESH.";

/// A label that was renamed or never used upstream may linger here.
bool has_all_labels(const NamedType& local, const NamedType& upstream) {
    auto next = local.labels.begin();
    return std::ranges::all_of(upstream.labels, [&](const NamedType::Label& label) {
        next = std::ranges::find(next, local.labels.end(), label.text, &NamedType::Label::text);
        return next != local.labels.end();
    });
}

}  // namespace

bool UpstreamColumn::is_same_as(const Type& local) const {
    if (!is_declared_type(type)) return type == local;
    return is_declared_type(local) && local.id == type.id && local.array == type.array &&
           has_all_labels(*local.named, *type.named);
}

bool UpstreamColumn::fits_in(const Type& local) const {
    Type collated = local;
    collated.collation = type.collation;
    return is_same_as(collated) || (local.is(TypeId::Text) && !is_native_type(sent_type));
}

std::string UpstreamColumn::identity(std::size_t labels) const {
    if (labels == 0) return std::to_string(number);
    const std::string history = fmt::to_string(fmt::join(std::span(label_history).first(labels), " "));
    return fmt::format("{}:{}:{:x}", number, labels, fingerprint(history).first);
}

bool UpstreamColumn::continues(const std::string& earlier) const {
    std::size_t labels = 0;
    if (const std::size_t colon = earlier.find(':'); colon != std::string::npos)
        std::from_chars(earlier.data() + colon + 1, earlier.data() + earlier.size(), labels);
    return labels <= label_history.size() && (labels > 0 || label_history.empty()) &&
           identity(labels) == earlier;
}

FollowedTable UpstreamTable::as_followed() const {
    FollowedTable table{.schema = schema,
                        .name = name,
                        .alias = name,
                        .takes_added_columns = true,
                        .default_collation = default_collation};
    for (const UpstreamColumn& column : columns) table.columns.push_back({column.name, column.type});
    table.keys = table.keys_among(keys);
    return table;
}

const UpstreamColumn* UpstreamTable::find(std::string_view column) const {
    const auto found = std::ranges::find(columns, column, &UpstreamColumn::name);
    return found != columns.end() ? &*found : nullptr;
}

std::optional<Error> UpstreamTable::problem_for(const Field& column) const {
    const UpstreamColumn* found = find(column.name);
    if (found == nullptr) {
        return Error(sqlstate::kUndefinedColumn, "column \"{}\" of {} is gone, or may no longer be read",
                     column.name, shown())
            .with_hint(std::string(kRefreshHint));
    }
    if (found->fits_in(column.type)) return {};
    const bool has_other_labels = found->type.id == TypeId::Enum && column.type.id == TypeId::Enum;
    return Error(sqlstate::kDatatypeMismatch, "column \"{}\" of {} is now {}{}, but the source has it as {}",
                 column.name, shown(), found->type.name(), has_other_labels ? " with other labels" : "",
                 column.type.name())
        .with_hint(std::string(kRefreshHint));
}

std::optional<Error> UpstreamTable::problem_for(const FollowedTable& table) const {
    if (problem) return problem;
    for (const std::vector<std::string>& key : table.keys) {
        const bool has_faulty_column =
            std::ranges::any_of(key, [&](const std::string& column) { return find(column) == nullptr; });
        if (has_faulty_column || std::ranges::count(keys, key) > 0) continue;
        return Error(sqlstate::kObjectNotInPrerequisiteState,
                     "table {} no longer has the key ({}), which a view relies on", shown(),
                     fmt::join(key, ", "))
            .with_hint("Put the key back in PostgreSQL, or change the view and run ALTER SOURCE … REFRESH.");
    }
    if (!is_followed) return {};
    for (const Leaf& leaf : leaves) {
        for (const std::string& column : leaf.key) {
            const std::optional<std::uint32_t> place = table.place_of(column);
            if (place && !problem_for(table.columns[*place])) continue;
            if (place) return problem_for(table.columns[*place]);
            const bool can_be_added = find(column) != nullptr || whole_rows_fix.empty();
            return Error(sqlstate::kObjectNotInPrerequisiteState,
                         "the changes of {} name their rows by column \"{}\", which is not followed", shown(),
                         column)
                .with_hint(can_be_added ? "Follow that column too, or copy the table WITH (follow = false)."
                                        : run_upstream(whole_rows_fix));
        }
    }
    return {};
}

const UpstreamTable* find_table(const std::vector<UpstreamTable>& tables, std::string_view schema,
                                std::string_view name) {
    const auto found = std::ranges::find_if(
        tables, [&](const UpstreamTable& table) { return table.name == name && table.schema == schema; });
    return found == tables.end() ? nullptr : &*found;
}

Error no_such_table(const FollowedTable& table) {
    return Error(sqlstate::kUndefinedTable, "table {} does not exist in PostgreSQL",
                 shown_name(table.schema, table.name));
}

}  // namespace tideline::connectors::postgres
