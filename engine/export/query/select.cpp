// SELECT, with its grouping and DISTINCT.
#include "export/query/query_writer.h"

namespace tideline::exporting {

namespace {

bool is_plain_list(const ast::Grouping& element) {
    return element.kind == ast::Grouping::Kind::List && !element.values.empty();
}

bool equates_columns(const ast::Expr& condition) {
    const auto* equality = condition.as<ast::Operator>();
    return equality != nullptr && equality->symbol == "=" &&
           std::ranges::all_of(equality->operands, [](const ast::ExprPtr& side) {
               return side->as<ast::ColumnRef>() != nullptr;
           });
}

}  // namespace

std::string QueryWriter::select(const ast::Select& select, const Schema& results, Level& level) {
    std::string rest = from(select, level);
    if (select.where) rest += "\nWHERE " + where(*select.where, level);
    const Outputs list = outputs(select, results, level);
    std::vector<std::string> group_keys;
    rest += group_by(select, list, level, group_keys);
    if (select.having) rest += "\nHAVING " + expression(*select.having, level).text;
    const bool has_totals = select.group_by.empty() ? level.is_aggregated || select.having
                                                    : !std::ranges::all_of(select.group_by, is_plain_list);
    if (has_totals && !level.is_scalar && !grammar_.has(Feature::EmptyTotals)) {
        job_.caution(
            "a total over all rows",
            fmt::format("While there are no rows to add up, {} gives no row at all.", grammar_.title()));
    }
    if (level.is_correlated && !level.is_scalar && level.is_aggregated)
        grammar_.require(Feature::AnySubquery, "an aggregate in a correlated EXISTS or IN");

    std::string head = select.distinct ? "SELECT DISTINCT" : "SELECT";
    if (!select.distinct_on.empty()) {
        std::vector<std::string> keys;
        for (const ast::ExprPtr& each : select.distinct_on)
            keys.push_back(key(*each, list, level).value.text);
        std::set<std::string> sorted(keys.begin(), keys.end());
        for (const ast::SortKey& each : level.query->order_by)
            sorted.insert(key(*each.value, list, level).value.text);
        if (!std::ranges::all_of(list, [&](const Output& each) { return sorted.contains(each.value.text); }))
            job_.caution("DISTINCT ON",
                         "Of rows that tie in ORDER BY, another may be kept. Sort by more columns.");
        if (!grammar_.has(Feature::DistinctOn)) return first_of_each(select, list, rest, level);
        head += " DISTINCT ON (" + joined(keys) + ")";
    }
    return head + select_list(list) + rest + order_and_limit(*level.query, list, level, group_keys);
}

std::string QueryWriter::select_list(const Outputs& outputs) const {
    constexpr std::size_t kLongestLine = 90;
    std::vector<std::string> items;
    for (const Output& output : outputs) {
        const std::string name = grammar_.name(output.field.name);
        const bool is_named =
            output.value.binding == Binding::Atom && output.value.text.ends_with("." + name);
        items.push_back(is_named ? output.value.text : output.value.text + " AS " + name);
    }
    // EXISTS may ask for no columns.
    if (items.empty()) return " 1";
    const std::string line = joined(items);
    const bool fits = line.size() <= kLongestLine && line.find('\n') == std::string::npos;
    return fits ? " " + line : "\n" + indented(joined(items, ",\n"));
}

QueryWriter::Outputs QueryWriter::outputs(const ast::Select& select, const Schema& results, Level& level) {
    const Schema& own = facts_.columns(*level.query);
    Outputs outputs;
    const auto add = [&](Written value, const ast::Expr* source) {
        const Field& field = results.at(outputs.size());
        outputs.push_back(
            {field, own.at(outputs.size()).name, converted(std::move(value), field.type), source});
    };
    for (const auto& [value, alias] : select.items) {
        const auto* reference = value->as<ast::ColumnRef>();
        if (reference == nullptr || !reference->star) {
            add(expression(*value, level), value.get());
            continue;
        }
        for (const NamedValue& each :
             reference->names.empty() ? level.scope.columns : range(reference->names.back(), level).columns)
            add(each.read(), nullptr);
    }
    if (outputs.empty() && level.parent == nullptr) throw grammar_.lacks("a query with no columns");
    return outputs;
}

/// A number is an output's place, and a bare name is an output's before it is an input's.
QueryWriter::Key QueryWriter::key(const ast::Expr& source, const Outputs& outputs, Level& level,
                                  bool prefers_inputs) {
    auto found = outputs.end();
    if (const auto* place = source.as<ast::Literal>()) found = outputs.begin() + (std::stoi(place->text) - 1);
    const auto* reference = source.as<ast::ColumnRef>();
    if (reference != nullptr && !reference->star && reference->names.size() == 1) {
        const std::string& name = reference->names.front();
        if (!prefers_inputs || std::ranges::count(level.scope.columns, name, &NamedValue::name) == 0)
            found = std::ranges::find(outputs, name, &Output::own_name);
    }
    Written value = found != outputs.end() ? found->value : expression(source, level);
    if (found == outputs.end())
        found = std::ranges::find(outputs, value.text, [](const Output& each) { return each.value.text; });
    // The target would take a constant for a place.
    if (value.constant) value.text = fmt::format("CAST({} AS {})", value.text, grammar_.type(value.type));
    return {std::move(value), found != outputs.end() ? &*found : nullptr};
}

std::string QueryWriter::where(const ast::Expr& condition, Level& level) {
    std::vector<std::string> conditions;
    const std::vector<const ast::Expr*> conjuncts = conjuncts_of(condition);
    level.is_in_where = true;
    for (const ast::Expr* conjunct : conjuncts) {
        const auto* negation = conjunct->as<ast::Logical>();
        level.is_negated = negation != nullptr && negation->kind == ast::Logical::Kind::Not;
        level.whole_condition = level.is_negated ? negation->operands.front().get() : conjunct;
        level.may_correlate = level.is_simple_subquery && (!level.is_scalar || equates_columns(*conjunct));
        conditions.push_back(
            expression(*conjunct, level).at_least(conjuncts.size() > 1 ? Binding::And : Binding::Or));
    }
    level.whole_condition = nullptr;
    level.is_in_where = level.may_correlate = false;
    return joined(conditions, "\n  AND ");
}

std::string QueryWriter::grouping(const ast::Grouping& element, const Outputs& outputs, Level& level,
                                  std::vector<std::string>& keys) {
    constexpr std::array kWords{"", "ROLLUP ", "CUBE ", "GROUPING SETS "};
    std::vector<std::string> parts;
    for (const ast::ExprPtr& value : element.values)
        keys.push_back(parts.emplace_back(key(*value, outputs, level, true).value.text));
    for (const ast::Grouping& child : element.children)
        parts.push_back(grouping(child, outputs, level, keys));
    if (element.kind == ast::Grouping::Kind::List && parts.size() == 1) return parts.front();
    return fmt::format("{}({})", kWords.at(static_cast<std::size_t>(element.kind)), joined(parts));
}

/// Leaves in `keys` what tells the groups apart, if that is a plain list.
std::string QueryWriter::group_by(const ast::Select& select, const Outputs& outputs, Level& level,
                                  std::vector<std::string>& keys) {
    if (select.group_by.empty()) return {};
    std::vector<std::string> elements;
    elements.reserve(select.group_by.size());
    for (const ast::Grouping& element : select.group_by)
        elements.push_back(grouping(element, outputs, level, keys));
    if (!std::ranges::all_of(select.group_by, is_plain_list)) {
        grammar_.require(select.group_by_distinct ? Feature::Everything : Feature::GroupingSets,
                         "grouping sets");
        keys.clear();
        return fmt::format("\nGROUP BY {}{}", select.group_by_distinct ? "DISTINCT " : "", joined(elements));
    }
    // A column may be ungrouped because its table's primary key is grouped, which the target may not know.
    elements = keys;
    for (const Output& output : outputs) {
        const bool is_column = output.source == nullptr || output.source->as<ast::ColumnRef>() != nullptr;
        if (is_column && std::ranges::count(elements, output.value.text) == 0)
            elements.push_back(output.value.text);
    }
    return "\nGROUP BY " + joined(elements);
}

/// DISTINCT ON, as the first of each partition.
std::string QueryWriter::first_of_each(const ast::Select& select, const Outputs& outputs,
                                       const std::string& rest, Level& level) {
    if (level.query->limit || level.query->offset) throw grammar_.lacks("DISTINCT ON with a LIMIT");
    std::vector<std::string> partition;
    std::vector<std::string> order;
    for (const ast::ExprPtr& each : select.distinct_on)
        partition.push_back(key(*each, outputs, level).value.text);
    for (const ast::SortKey& each : level.query->order_by) {
        const std::string value = key(*each.value, outputs, level).value.text;
        if (std::ranges::count(partition, value) == 0) order.push_back(value + direction(each));
    }
    if (order.empty()) throw grammar_.lacks("DISTINCT ON with no ORDER BY to choose a row");

    const std::string firsts = grammar_.name("firsts");
    const std::string place = unused_name("place", [&](const std::string& name) {
        return std::ranges::any_of(outputs, [&](const Output& output) { return output.field.name == name; });
    });
    Outputs inner = outputs;
    Outputs outer = outputs;
    for (Output& output : outer) output.value = {firsts + "." + grammar_.name(output.field.name)};
    inner.push_back(
        {{place},
         place,
         {fmt::format("ROW_NUMBER() OVER (PARTITION BY {} ORDER BY {})", joined(partition), joined(order))}});
    return fmt::format("SELECT{0}\nFROM {1} AS {2}\nWHERE {2}.{3} = 1", select_list(outer),
                       enclosed("SELECT" + select_list(inner) + rest), firsts, grammar_.name(place));
}

}  // namespace tideline::exporting
