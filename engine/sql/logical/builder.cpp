#include "sql/logical/builder.h"

#include "core/values/order.h"
#include "expr/calls.h"

namespace tideline::sql {
namespace {

void compare_bytes(const expr::Invocation& call) {
    for (std::size_t row = 0; row < call.size; ++row) {
        call.result.push_word(call.arguments[0].datum(row) == call.arguments[1].datum(row) ? 1 : 0);
    }
}

/// In this type, or in any that differs from it only by modifiers.
bool has_other_spellings(const Type& type) {
    return type.fields ? std::ranges::any_of(*type.fields, has_other_spellings, &Field::type)
                       : has_many_spellings(type.without_modifiers());
}

}  // namespace

ColumnIds columns_of(const Bindings& bindings) {
    ColumnIds columns;
    for (const auto& [column, value] : bindings) columns.push_back(column);
    return columns;
}

ColumnId Builder::add_column(std::string name, Type type) {
    type.has_collate_clause = false;
    fields_.push_back({std::move(name), std::move(type)});
    return static_cast<ColumnId>(fields_.size() - 1);
}

ColumnId Builder::copy_of(ColumnId column) {
    const ColumnId copy = add_column(field(column).name, field(column).type);
    set_time(copy, time_of(column));
    set_domain(copy, domain_of(column));
    return copy;
}

const catalog::TimeColumn* Builder::time_of(ColumnId column) const {
    const auto found = times_.find(column);
    return found != times_.end() ? &found->second : nullptr;
}

void Builder::set_time(ColumnId column, const catalog::TimeColumn* time) {
    if (time != nullptr) {
        times_[column] = *time;
    } else {
        times_.erase(column);
    }
}

ColumnIds Builder::copies_of(const ColumnIds& columns) {
    ColumnIds copies;
    for (const ColumnId column : columns) copies.push_back(copy_of(column));
    return copies;
}

expr::Exprs Builder::refs(const ColumnIds& columns) const {
    expr::Exprs values;
    for (const ColumnId column : columns) values.push_back(ref(column));
    return values;
}

ColumnId Builder::name(const expr::ExprPtr& value, Bindings& bindings) {
    if (value->is(expr::Kind::Column)) return id_in(*value);
    for (const auto& [column, bound] : bindings) {
        if (expr::equal(*bound, *value) && !expr::is_random(*value)) return column;
    }
    return bindings.emplace_back(add_column("", value->type), value).first;
}

RelationPtr Builder::unit() {
    auto row = std::make_shared<Block>();
    row->push({}, 1);
    return make(rel::Constant{{std::move(row)}}, {});
}

RelationPtr Builder::filter(RelationPtr input, expr::Exprs conditions) {
    return conditions.empty() ? input : make(rel::Filter{std::move(conditions)}, {std::move(input)});
}

RelationPtr Builder::join(rel::Join join, RelationPtr left, RelationPtr right) {
    const bool is_lateral =
        std::ranges::any_of(right->free, [&](ColumnId column) { return left->has(column); });
    if (is_lateral) return make(rel::Apply{std::move(join)}, {std::move(left), std::move(right)});
    return make(std::move(join), {std::move(left), std::move(right)});
}

RelationPtr Builder::project(RelationPtr input, const Bindings& bindings) {
    rel::Project project;
    ColumnIds columns;
    for (const auto& [column, value] : bindings) {
        columns.push_back(column);
        project.values.push_back(value);
    }
    return make(std::move(project), {std::move(input)}, std::move(columns));
}

RelationPtr Builder::select(RelationPtr input, const ColumnIds& columns) const {
    return input->columns == columns ? input : make(rel::Project{refs(columns)}, {std::move(input)}, columns);
}

RelationPtr Builder::extend(RelationPtr input, const Bindings& bindings) const {
    if (bindings.empty()) return input;
    Bindings all;
    for (const ColumnId column : input->columns) all.emplace_back(column, ref(column));
    all.insert(all.end(), bindings.begin(), bindings.end());
    return project(std::move(input), all);
}

RelationPtr Builder::renamed(RelationPtr input, const ColumnIds& columns) {
    return make(rel::Project{refs(columns)}, {std::move(input)}, copies_of(columns));
}

RelationPtr Builder::shared(RelationPtr input) {
    return input->as<rel::Shared>() ? input : make(rel::Shared{}, {std::move(input)});
}

ColumnIds Builder::canonical(const ColumnIds& key, Bindings& bindings) {
    ColumnIds columns;
    for (const ColumnId column : key) {
        const bool loose = has_many_spellings(field(column).type);
        columns.push_back(loose ? name(expr::call("$canonical", {ref(column)}), bindings) : column);
    }
    return columns;
}

RelationPtr Builder::group(RelationPtr input, const ColumnIds& key, rel::Reduce reduce, ColumnIds results) {
    Bindings added;
    reduce.key = canonical(key, added);
    if (added.empty()) return make(std::move(reduce), {std::move(input)}, std::move(results));

    Bindings shown;
    const ColumnIds wanted = results;
    for (std::size_t i = 0; i < key.size(); ++i) {
        ColumnId spelling = key[i];
        if (reduce.key[i] != key[i]) {
            reduce.aggregates.push_back(
                {expr::resolve_aggregate("$any_value", {ref(key[i])}).function, {key[i]}});
            spelling = results.emplace_back(copy_of(key[i]));
        }
        shown.emplace_back(key[i], ref(spelling));
    }
    for (const ColumnId result : wanted) shown.emplace_back(result, ref(result));
    return project(make(std::move(reduce), {extend(std::move(input), added)}, std::move(results)), shown);
}

RelationPtr Builder::distinct(const RelationPtr& input) {
    return group(input, input->columns, {.is_distinct = true}, {});
}

expr::ExprPtr identical(expr::ExprPtr a, expr::ExprPtr b) {
    static const expr::ScalarFunction function = [] {
        expr::ScalarFunction made;
        made.name = "$identical";
        made.kernel = compare_bytes;
        made.strict = made.can_fail = false;
        return made;
    }();
    return expr::apply(function, {std::move(a), std::move(b)}, TypeId::Boolean);
}

expr::ExprPtr without_relabels(expr::ExprPtr value) {
    while (value->is(expr::Kind::Call) && value->function->relabels) value = value->arguments.front();
    return value;
}

expr::ExprPtr equality_key(const expr::ExprPtr& value) {
    const expr::ExprPtr plain = without_relabels(value);
    return has_other_spellings(plain->type) ? expr::call("$canonical", {plain}) : plain;
}

}  // namespace tideline::sql
