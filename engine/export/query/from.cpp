// FROM, and the names that it brings into view.
#include "core/values/collation.h"
#include "export/query/query_writer.h"

namespace tideline::exporting {

namespace {

std::size_t count_equalities(const ast::ExprPtr& condition) {
    if (!condition) return 0;
    return std::ranges::count_if(conjuncts_of(*condition), [](const ast::Expr* each) {
        const auto* test = each->as<ast::Operator>();
        return test != nullptr && test->symbol == "=" &&
               std::ranges::none_of(test->operands, [](const ast::ExprPtr& side) {
                   return side->as<ast::Literal>() != nullptr;
               });
    });
}

}  // namespace

const Written& QueryWriter::NamedValue::read() const {
    if (obstacle) throw Inexpressible(*obstacle);
    return value;
}

void QueryWriter::Scope::add(const Scope& other) {
    ranges.insert(ranges.end(), other.ranges.begin(), other.ranges.end());
    columns.insert(columns.end(), other.columns.begin(), other.columns.end());
}

std::string QueryWriter::from(const ast::Select& select, Level& level) {
    if (select.from.empty()) return {};
    Scope scope;
    std::vector<std::string> items;
    std::size_t tables = 0;
    for (const ast::FromPtr& item : select.from) {
        Scope made;
        items.push_back(from_item(*item, level, scope, made));
        scope.add(made);
        if (!std::holds_alternative<ast::FunctionTable>(item->node)) ++tables;
    }
    if (count_equalities(select.where) + 1 < tables)
        grammar_.require(Feature::ThetaJoins, "a join with no equality");
    level.scope = std::move(scope);
    return "\nFROM " + joined(items);
}

/// Gives the alias. `written` are the columns as the target knows them.
std::string QueryWriter::add_range(const std::string& name, const ast::FromItem& item, const Schema& written,
                                   Scope& made, const Object* relation) {
    aliases_.push_back(
        unused_name(name, [&](const std::string& each) { return std::ranges::count(aliases_, each) > 0; }));
    const std::string alias = grammar_.name(aliases_.back());
    Range range{name, {}, alias};
    for (const Field& column : facts_.columns(item)) {
        const std::string& there = written.at(range.columns.size()).name;
        if (there != column.name) range.whole_row.clear();
        auto obstacle =
            relation != nullptr ? job_.obstacle_to(*relation, range.columns.size()) : std::nullopt;
        const std::string text = obstacle ? "" : alias + "." + grammar_.name(there);
        range.columns.push_back({column.name, {text, column.type}, std::move(obstacle)});
    }
    made = {{range}, range.columns};
    return alias;
}

std::string QueryWriter::from_item(const ast::FromItem& item, Level& level, const Scope& lateral,
                                   Scope& made) {
    Level beside{.parent = &level, .scope = lateral};
    if (const auto* name = std::get_if<ast::Name>(&item.node)) return named(*name, item, level, made);
    if (const auto* table = std::get_if<ast::FunctionTable>(&item.node))
        return functions(*table, item, beside, made);
    if (const auto* derived = std::get_if<ast::DerivedTable>(&item.node)) {
        if (derived->lateral) grammar_.require(Feature::AnySubquery, "LATERAL");
        const Schema results = results_of(*derived->query, item.alias.columns);
        const std::string text = nested(*derived->query, results, derived->lateral ? beside : level);
        return fmt::format(
            "{}{} AS {}", derived->lateral ? "LATERAL " : "", text,
            add_range(item.alias.name.empty() ? "derived" : item.alias.name, item, results, made));
    }
    if (std::holds_alternative<ast::WindowTable>(item.node))
        throw grammar_.lacks("a window by TUMBLE, HOP or SESSION");
    if (std::get<ast::Join>(item.node).is_as_of) throw grammar_.lacks("ASOF JOIN");
    std::string text = join(std::get<ast::Join>(item.node), level, lateral, made);
    if (item.alias.name.empty()) return text;
    for (std::size_t i = 0; i < item.alias.columns.size(); ++i) made.columns[i].name = item.alias.columns[i];
    made.ranges = {{item.alias.name, made.columns}};
    return text;
}

std::string QueryWriter::named(const ast::Name& name, const ast::FromItem& item, Level& level, Scope& made) {
    const auto aliased = [&](const std::string& relation, const Schema& columns,
                             const Object* object = nullptr) {
        const std::string alias =
            add_range(item.alias.name.empty() ? name.name : item.alias.name, item, columns, made, object);
        return relation == alias ? relation : relation + " AS " + alias;
    };
    for (const Level* outer = &level; outer != nullptr && name.schema.empty(); outer = outer->parent) {
        if (const auto table = outer->tables.find(name.name); table != outer->tables.end())
            return aliased(grammar_.name(table->second.name), table->second.columns);
    }
    const Object& object =
        job_.catalog().resolve(catalog::bound_schema(bindings_, name.schema, name.name), name.name);
    if (object.is_builtin()) throw Inexpressible(object.name.to_string(), "It is built into Tideline.");
    return aliased(grammar_.relation(object), object.columns, &object);
}

std::string QueryWriter::functions(const ast::FunctionTable& table, const ast::FromItem& item, Level& beside,
                                   Scope& made) {
    grammar_.require(Feature::Arrays, "a function in FROM");
    if (table.calls.size() > 1 || !table.columns.empty() || table.with_ordinality)
        grammar_.require(Feature::Everything, "ROWS FROM, WITH ORDINALITY or a list of column types");
    std::vector<std::string> calls;
    for (const ast::ExprPtr& call : table.calls) calls.push_back(expression(*call, beside).text);
    Schema columns;
    std::vector<std::string> names;
    for (const auto& [name, type] : facts_.columns(item)) {
        columns.push_back({unused_name(name, [&](const std::string& each) {
            return std::ranges::count(columns, each, &Field::name) > 0;
        })});
        names.push_back(grammar_.name(columns.back().name) +
                        (table.columns.empty() ? "" : " " + grammar_.type(type)));
    }
    const ast::Call& first = *table.calls.front()->as<ast::Call>();
    const Object* routine = routine_of(first, *table.calls.front());
    const std::string& own = routine != nullptr ? routine->name.name : first.name;
    return fmt::format(
        "{}{} AS {} ({})", calls.size() > 1 ? "ROWS FROM (" + joined(calls) + ")" : calls.front(),
        table.with_ordinality ? " WITH ORDINALITY" : "",
        add_range(item.alias.name.empty() ? own : item.alias.name, item, columns, made), joined(names));
}

std::vector<std::string> QueryWriter::join_using(const ast::Join& join, const Scope& left, const Scope& right,
                                                 Scope& made) {
    std::vector<std::string> names = join.using_columns;
    for (const NamedValue& column : join.natural ? left.columns : Columns()) {
        if (std::ranges::count(right.columns, column.name, &NamedValue::name) > 0)
            names.push_back(column.name);
    }
    std::vector<std::string> conditions;
    Columns common;
    for (const std::string& name : names) {
        const std::array sides{std::ranges::find(left.columns, name, &NamedValue::name)->read(),
                               std::ranges::find(right.columns, name, &NamedValue::name)->read()};
        spelling("=", sides, TypeId::Boolean);
        if (sides[0].type.id != sides[1].type.id &&
            !(sides[0].type.is_string() && sides[1].type.is_string()) &&
            !(sides[0].type.is_integer() && sides[1].type.is_integer()))
            throw grammar_.lacks("USING with columns of different types");
        conditions.push_back(sides[0].text + " = " + sides[1].text);
        Written shown = sides.at(join.kind == ast::Join::Kind::Right ? 1 : 0);
        if (join.kind == ast::Join::Kind::Full) shown.text = apply_spelling("COALESCE($*)", sides);
        if (sides[0].type.is_integer() && sides[0].type != sides[1].type)
            shown = cast(shown, std::max(sides[0].type.id, sides[1].type.id));
        common.push_back({name, shown});
        std::erase_if(made.columns, [&](const NamedValue& column) { return column.name == name; });
    }
    made.columns.insert(made.columns.begin(), common.begin(), common.end());
    if (!join.using_alias.empty()) made.ranges.push_back({join.using_alias, common});
    return conditions;
}

std::string QueryWriter::join(const ast::Join& join, Level& level, const Scope& lateral, Scope& made) {
    Scope left;
    Scope right;
    const std::string left_text = from_item(*join.left, level, lateral, left);
    Scope beside = lateral;
    beside.add(left);
    std::string right_text = from_item(*join.right, level, beside, right);
    if (std::holds_alternative<ast::Join>(join.right->node)) right_text = enclosed(right_text);
    made = left;
    made.add(right);

    std::vector<std::string> conditions = join_using(join, left, right, made);
    if (conditions.size() + count_equalities(join.on) == 0 &&
        !std::holds_alternative<ast::FunctionTable>(join.right->node))
        grammar_.require(Feature::ThetaJoins, "a join with no equality");
    Level on{.parent = &level, .scope = made};
    if (join.on) conditions.push_back(expression(*join.on, on).text);
    if (conditions.empty() && join.kind == ast::Join::Kind::Inner)
        return left_text + "\nCROSS JOIN " + right_text;
    constexpr std::array kWords{"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"};
    if (join.kind == ast::Join::Kind::Full && join.on && count_equalities(join.on) == 0)
        throw grammar_.lacks("a FULL JOIN with no equality");
    return fmt::format("{}\n{} {} ON {}", left_text, kWords.at(static_cast<std::size_t>(join.kind)),
                       right_text, conditions.empty() ? "TRUE" : joined(conditions, " AND "));
}

const QueryWriter::Range& QueryWriter::range(const std::string& name, const Level& level) {
    for (const Level* outer = &level; outer != nullptr; outer = outer->parent) {
        const auto found = std::ranges::find(outer->scope.ranges, name, &Range::name);
        if (found != outer->scope.ranges.end()) return *found;
    }
    throw Inexpressible(name, "It names no column or table.");
}

Written QueryWriter::column(const ast::ColumnRef& reference, Level& level) const {
    const std::vector<std::string>& names = reference.names;
    std::vector<Level*> crossed;
    for (Level* outer = &level; outer != nullptr && !reference.star; outer = outer->parent) {
        const std::vector<Range>& ranges = outer->scope.ranges;
        const auto qualifier = names.size() > 1
                                   ? std::ranges::find(ranges, names[names.size() - 2], &Range::name)
                                   : ranges.end();
        const Columns& columns = qualifier != ranges.end() ? qualifier->columns : outer->scope.columns;
        const auto found = std::ranges::find(columns, names.back(), &NamedValue::name);
        if (found == columns.end() || (names.size() > 1 && qualifier == ranges.end())) {
            if (outer->query != nullptr) crossed.push_back(outer);
            continue;
        }
        for (Level* inner : crossed) inner->is_correlated = true;
        if (!crossed.empty()) ++outer->correlations;
        if (!crossed.empty() && (crossed.size() > 1 || !crossed.front()->may_correlate))
            grammar_.require(Feature::AnySubquery,
                             "a subquery that reads " + names.back() + " from outside, there");
        if (const Collation* collation = found->value.type.collation;
            collation != nullptr && !grammar_.has(Feature::Everything)) {
            job_.caution(fmt::format("the collation {} of {}", collation->name(), names.back()),
                         "There it is sorted, compared and changed in case with none.");
        }
        return found->read();
    }
    const std::string& row = range(names.back(), level).whole_row;
    if (row.empty() || !grammar_.has(Feature::Everything))
        throw grammar_.lacks("the whole row " + names.back());
    return {reference.star ? row + ".*" : row};
}

}  // namespace tideline::exporting
