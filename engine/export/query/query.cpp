// A whole query: WITH, set operations, VALUES, and its order and limit.
#include <fmt/ranges.h>

#include "core/values/collation.h"
#include "core/values/times/local_zone.h"
#include "core/values/utf8.h"
#include "export/query/query_writer.h"
#include "sql/binder/row_binder.h"
#include "sql/ddl/rewriting.h"
#include "sql/parser/parser.h"

namespace tideline::exporting {

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::to_string(fmt::join(parts, separator));
}

std::string indented(std::string_view lines) {
    std::string text = "    ";
    for (const char c : lines) text.append(1, c).append(c == '\n' ? "    " : "");
    return text;
}

std::string enclosed(std::string_view query) {
    return "(\n" + indented(query) + "\n)";
}

std::vector<const ast::Expr*> conjuncts_of(const ast::Expr& condition) {
    const auto* logical = condition.as<ast::Logical>();
    if (logical == nullptr || logical->kind != ast::Logical::Kind::And) return {&condition};
    std::vector<const ast::Expr*> all;
    for (const ast::ExprPtr& operand : logical->operands)
        std::ranges::copy(conjuncts_of(*operand), std::back_inserter(all));
    return all;
}

std::string unused_name(const std::string& name, const std::function<bool(const std::string&)>& is_taken) {
    std::string candidate = name;
    for (int number = 2; is_taken(candidate); ++number)
        candidate = fmt::format("{}_{}", utf8::clip(name, sql::kMaxNameBytes - 8), number);
    return candidate;
}

std::string QueryWriter::view(const Object& view) {
    const LocalZone zone(view.as<catalog::View>()->time_zone);
    const Definition<ast::CreateView> definition(view);
    if (!view.time_zone.empty()) zone_ = view.time_zone;
    for (const ast::Option& option : definition->options) {
        if (option.name == "timezone") zone_ = option.value;
    }
    is_on_the_clock_ = view.timeline.empty() || view.timeline == catalog::kSystemTimeline;
    if (const Collation& followed = Collation::or_default(view.default_collation);
        !followed.sorts_by_bytes()) {
        job_.caution("the followed database's collation, " + followed.name(),
                     "Text with no collation of its own goes by that here, and by the target's own there.");
    }
    sql::Environment environment = job_.environment();
    environment.bindings = bindings_ = view.bindings;
    environment.search_path = {};
    environment.time_zone = view.as<catalog::View>()->time_zone;
    uses_ = view.uses;
    sql::Binder(environment, &facts_).bind_query(*view.as<catalog::View>()->query, nullptr);
    for (const Field& column : view.columns) grammar_.type(column.type);
    return query(*view.as<catalog::View>()->query, view.columns, {});
}

Written QueryWriter::over_columns(const ast::Expr& source, const Object& relation, const Object* holder) {
    if (holder == nullptr) holder = &relation;
    sql::Environment environment = sql::stored_environment(*holder, job_.catalog());
    environment.setting = job_.environment().setting;
    const LocalZone zone(environment.time_zone);
    if (!holder->time_zone.empty()) zone_ = holder->time_zone;
    bindings_ = holder->bindings;
    uses_ = holder->uses;
    sql::Binder binder(environment, &facts_);
    sql::RowBinder(binder, relation.columns, {relation.name.name}).bind("a definition", source);
    Level level;
    for (const auto& [name, type] : relation.columns)
        level.scope.columns.push_back(
            {name, {grammar_.name(name), type}, job_.obstacle_to(relation, level.scope.columns.size())});
    level.scope.ranges = {{relation.name.name, level.scope.columns}};
    return expression(source, level);
}

/// Its columns, renamed as `names` say and then made distinct.
Schema QueryWriter::results_of(const ast::Query& query, std::span<const std::string> names) const {
    Schema results;
    for (const auto& [name, type] : facts_.columns(query)) {
        const auto is_taken = [&](const std::string& each) {
            return std::ranges::count(results, each, &Field::name) > 0;
        };
        const std::string& wanted = results.size() < names.size() ? names[results.size()] : name;
        results.push_back({unused_name(wanted == "?column?" ? "value" : wanted, is_taken), type});
    }
    return results;
}

std::string QueryWriter::nested(const ast::Query& query, const Schema& results, Level& parent) {
    return enclosed(this->query(query, results, {&parent}));
}

std::string QueryWriter::query(const ast::Query& query, const Schema& results, Level level) {
    level.query = &query;
    const std::size_t outer_aliases = aliases_.size();
    allow_top_rows(query);
    std::string text = with(query.with, level);
    if (const auto* body = std::get_if<ast::Select>(&query.body)) {
        text += select(*body, results, level);
    } else {
        const auto* rows = std::get_if<ast::Values>(&query.body);
        text += rows != nullptr ? values(*rows, results, level)
                                : set_operation(std::get<ast::SetOperation>(query.body), results, level);
        Outputs outputs;
        for (const Field& result : results) {
            const std::string& name = facts_.columns(query).at(outputs.size()).name;
            outputs.push_back({result, name, {grammar_.name(result.name), result.type}});
            level.scope.columns.push_back({name, outputs.back().value});
        }
        text += order_and_limit(query, outputs, level, {});
    }
    aliases_.resize(outer_aliases);
    return text;
}

std::string QueryWriter::with(const ast::With& with, Level& level) {
    if (with.tables.empty()) return {};
    const bool is_typed = with.recursive && grammar_.has(Feature::TypedRecursion);
    if (with.recursive && !is_typed) grammar_.require(Feature::Recursion, "WITH RECURSIVE");
    // A name that nothing else has cannot hide a relation, however the target scopes it.
    const auto declare = [&](const ast::CommonTable& table) {
        const std::string name = unused_name(table.alias.name, [&](const std::string& each) {
            return table_names_.contains(each) || job_.catalog().search("", each) != nullptr;
        });
        table_names_.insert(name);
        return CommonTable{name, results_of(*table.query, table.alias.columns)};
    };
    for (const ast::CommonTable& table : with.tables) {
        if (with.recursive) level.tables[table.alias.name] = declare(table);
    }
    std::vector<std::string> definitions;
    for (const ast::CommonTable& table : with.tables) {
        const CommonTable declared = with.recursive ? level.tables.at(table.alias.name) : declare(table);
        std::vector<std::string> typed;
        for (const Field& column : is_typed ? declared.columns : Schema())
            typed.push_back(grammar_.name(column.name) + " " + grammar_.type(column.type));
        definitions.push_back(fmt::format("{}{} AS {}", grammar_.name(declared.name),
                                          is_typed ? " (" + joined(typed) + ")" : "",
                                          nested(*table.query, declared.columns, level)));
        level.tables[table.alias.name] = declared;
    }
    return fmt::format("WITH {}{}{}\n", is_typed ? "MUTUALLY " : "", with.recursive ? "RECURSIVE " : "",
                       joined(definitions));
}

std::string QueryWriter::values(const ast::Values& values, const Schema& results, Level& level) {
    std::vector<std::string> rows;
    for (const ast::Exprs& row : values.rows) {
        std::vector<std::string> cells;
        for (const ast::ExprPtr& cell : row)
            cells.push_back(expression_as(*cell, results[cells.size()].type, level).text);
        rows.push_back("(" + joined(cells) + ")");
    }
    std::vector<std::string> names;
    for (const Field& result : results) names.push_back(grammar_.name(result.name));
    return fmt::format("SELECT {0}\nFROM (VALUES {1}) AS {2} ({0})", joined(names), joined(rows),
                       grammar_.name("listed"));
}

std::string QueryWriter::set_operation(const ast::SetOperation& operation, const Schema& results,
                                       Level& level) {
    constexpr std::array kWords{"UNION", "INTERSECT", "EXCEPT"};
    const std::string word =
        fmt::format("{}{}", kWords.at(static_cast<std::size_t>(operation.kind)), operation.all ? " ALL" : "");
    if (operation.all && operation.kind != ast::SetOperation::Kind::Union)
        grammar_.require(Feature::CountedSets, word);
    const auto branch = [&](const ast::Query& side, bool is_left) {
        const auto* inner = std::get_if<ast::SetOperation>(&side.body);
        const bool is_bare = side.with.tables.empty() && side.order_by.empty() && !side.limit &&
                             !side.offset && (inner == nullptr || (is_left && inner->kind == operation.kind));
        const std::string text = query(side, results, {&level});
        return is_bare ? text : enclosed(text);
    };
    const std::string left = branch(*operation.left, true);
    return fmt::format("{}\n{}\n{}", left, word, branch(*operation.right, false));
}

std::string QueryWriter::direction(const ast::SortKey& key) const {
    // Targets differ in where NULLs go by default.
    const bool is_default = grammar_.has(Feature::Coercion) && key.nulls_first == key.descending;
    const std::string_view nulls = key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
    return fmt::format("{}{}", key.descending ? " DESC" : "", is_default ? "" : nulls);
}

std::string QueryWriter::count(const ast::Expr& source, Level& level) {
    const Written value = expression(source, level);
    if (!value.constant || !value.type.is_integer())
        grammar_.require(Feature::Everything, "a LIMIT or OFFSET that is not a plain number");
    return value.text;
}

/// No two rows are alike in all of `unique_by`, if that has any.
std::string QueryWriter::order_and_limit(const ast::Query& query, const Outputs& outputs, Level& level,
                                         std::span<const std::string> unique_by) {
    const auto* no_limit = query.limit ? query.limit->as<ast::Literal>() : nullptr;
    const bool has_limit = query.limit && (no_limit == nullptr || no_limit->kind != ast::Literal::Kind::Null);
    const auto* body = std::get_if<ast::Select>(&query.body);
    const bool picks_firsts =
        body != nullptr && !body->distinct_on.empty() && grammar_.has(Feature::DistinctOn);
    if (!has_limit && !query.offset && !picks_firsts && !grammar_.has(Feature::Everything)) return {};

    std::vector<std::string> keys;
    std::set<std::string> sorted;
    for (const ast::SortKey& each : query.order_by) {
        const auto [value, output] = key(*each.value, outputs, level);
        keys.push_back((output != nullptr ? grammar_.name(output->field.name) : value.text) +
                       direction(each));
        sorted.insert(value.text);
    }
    std::string text = keys.empty() ? "" : "\nORDER BY " + joined(keys);
    const auto is_sorted = [&](const std::string& value) { return sorted.contains(value); };
    const bool has_no_ties =
        (!unique_by.empty() && std::ranges::all_of(unique_by, is_sorted)) ||
        std::ranges::all_of(outputs, is_sorted, [](const Output& each) { return each.value.text; });
    if (((has_limit && !query.with_ties) || query.offset) && !has_no_ties)
        job_.caution("LIMIT", "Of rows that tie in ORDER BY, others may be kept. Sort by more columns.");
    if (query.with_ties) grammar_.require(Feature::Everything, "WITH TIES");
    if (query.offset)
        grammar_.require(has_limit && !keys.empty() ? Feature::Offset : Feature::Everything, "OFFSET");
    if (has_limit && !query.with_ties) text += "\nLIMIT " + count(*query.limit, level);
    if (query.offset) text += "\nOFFSET " + count(*query.offset, level);
    if (query.with_ties) text += fmt::format("\nFETCH FIRST ({}) ROWS WITH TIES", count(*query.limit, level));
    return text;
}

/// Notes a window function whose result this query bounds, as in `FROM (SELECT … AS n) ranked WHERE n <= 3`.
void QueryWriter::allow_top_rows(const ast::Query& query) {
    const auto* outer = std::get_if<ast::Select>(&query.body);
    if (outer == nullptr || outer->from.size() != 1 || !outer->where) return;
    const ast::FromItem& item = *outer->from.front();
    const auto* derived = std::get_if<ast::DerivedTable>(&item.node);
    const ast::Query* read = derived != nullptr ? derived->query.get() : nullptr;
    for (const ast::CommonTable& table : query.with.tables) {
        const auto* name = std::get_if<ast::Name>(&item.node);
        if (name != nullptr && name->name == table.alias.name && table.alias.columns.empty())
            read = table.query.get();
    }
    const auto* inner = read != nullptr && !read->limit ? std::get_if<ast::Select>(&read->body) : nullptr;
    if (inner == nullptr || inner->distinct || !item.alias.columns.empty()) return;
    for (const ast::Expr* condition : conjuncts_of(*outer->where)) {
        const auto* bound = condition->as<ast::Operator>();
        if (bound == nullptr || (bound->symbol != "<=" && bound->symbol != "<" && bound->symbol != "="))
            continue;
        const auto* number = bound->operands.front()->as<ast::ColumnRef>();
        if (number == nullptr || number->star || bound->operands.back()->as<ast::Literal>() == nullptr)
            continue;
        for (const ast::SelectItem& result : inner->items) {
            if (result.alias == number->names.back()) top_row_numbers_.insert(result.value.get());
        }
    }
}

}  // namespace tideline::exporting
