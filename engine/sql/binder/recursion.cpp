// WITH, recursive or not.

#include "sql/binder/binder.h"

namespace tideline::sql {
namespace {

Error invalid_recursion(const std::string& name, std::string_view complaint) {
    return Error(sqlstate::kInvalidRecursion, "recursive reference to query \"{}\" must not appear {}", name,
                 complaint);
}

/// Carries the working table's iteration column up through the recursive term, and keeps the rows of
/// different iterations apart on the way.
class IterationThreader {
public:
    IterationThreader(Builder& builder, const std::string& name, ColumnId loop, ColumnId iteration)
        : builder_(builder), name_(name), loop_(loop), iteration_(iteration) {}

    RelationPtr thread(const RelationPtr& relation) const {
        if (!relation->free.contains(loop_) || relation->as<rel::Working>()) return relation;
        check_allowed(*relation);
        std::vector<RelationPtr> inputs;
        inputs.reserve(relation->inputs.size());
        for (const RelationPtr& input : relation->inputs) inputs.push_back(thread(input));

        Relation::Op op = relation->op;
        ColumnIds defined = relation->defined;
        if (auto* project = std::get_if<rel::Project>(&op)) {
            project->values.insert(project->values.begin(), builder_.ref(iteration_));
            defined.insert(defined.begin(), iteration_);
        }
        std::visit(
            [&]<class Op>(Op& keyed) {
                if constexpr (requires { keyed.key; }) keyed.key.push_back(iteration_);
            },
            op);
        return make(std::move(op), std::move(inputs), std::move(defined));
    }

private:
    void check_allowed(const Relation& relation) const {
        const rel::Join* join =
            relation.as<rel::Apply>() ? &relation.as<rel::Apply>()->join : relation.as<rel::Join>();
        if (join != nullptr && join->kind != rel::JoinKind::Inner &&
            (join->kind == rel::JoinKind::Full || relation.inputs[1]->free.contains(loop_))) {
            throw invalid_recursion(name_, "within an outer join or a subquery");
        }
        const auto recurses = [&](const RelationPtr& input) { return input->free.contains(loop_); };
        if (join != nullptr && std::ranges::all_of(relation.inputs, recurses))
            throw invalid_recursion(name_, "more than once");
        if (const auto* reduce = relation.as<rel::Reduce>();
            reduce != nullptr && !reduce->is_distinct &&
            (!reduce->aggregates.empty() || reduce->key.empty())) {
            throw invalid_recursion(name_, "under an aggregate function");
        }
        if (relation.as<rel::AsOfJoin>()) throw invalid_recursion(name_, "within an ASOF JOIN");
        if (relation.as<rel::Union>() || relation.as<rel::Recursive>()) {
            throw unsupported("a recursive reference within a further set operation");
        }
    }

    Builder& builder_;
    const std::string& name_;
    ColumnId loop_, iteration_;
};

}  // namespace

void Binder::bind_with(const ast::With& with, Level& level) {
    std::set<std::string> names;
    for (const ast::CommonTable& table : with.tables) {
        if (!names.insert(table.alias.name).second) {
            throw Error(sqlstate::kDuplicateAlias, "WITH query name \"{}\" specified more than once",
                        table.alias.name)
                .at(table.position);
        }
        // Under RECURSIVE each can name any other, and so is bound when it is first needed.
        if (with.recursive) level.definitions[table.alias.name].unbound = &table;
    }
    for (const ast::CommonTable& table : with.tables) {
        if (!with.recursive || level.definitions[table.alias.name].unbound != nullptr)
            define(table, with.recursive, level);
    }
}

void Binder::define(const ast::CommonTable& table, bool may_recurse, Level& level) {
    at_position(table.position, [&] {
        if (may_recurse) level.definitions[table.alias.name].unbound = nullptr;
        if (table.write) return define_written(table, level);
        const auto* operation = std::get_if<ast::SetOperation>(&table.query->body);
        BoundQuery query;
        if (may_recurse && operation != nullptr && operation->kind == ast::SetOperation::Kind::Union)
            query = bind_recursive(table, *operation, level);
        if (!query.relation) query = bind_query(*table.query, &level);
        if (observer_ != nullptr) observer_->saw(*table.query, schema_of(query.columns));
        apply_column_aliases(query.columns, table.alias);
        level.definitions[table.alias.name] = {std::move(query)};
    });
}

/// The write has been run before the rest of its statement is bound.
void Binder::define_written(const ast::CommonTable& table, Level& level) {
    const auto written = environment_.written.find(table.write.get());
    if (written == environment_.written.end())
        throw Error(sqlstate::kFeatureNotSupported,
                    "WITH clause containing a data-modifying statement must be at the top level");
    BoundQuery query;
    for (const Field& column : written->second.columns)
        query.columns.push_back({column.name, builder_.add_column(column.name, column.type)});
    query.relation = make(rel::Constant{written->second.rows}, {}, ids_of(query.columns));
    apply_column_aliases(query.columns, table.alias);
    level.definitions[table.alias.name] = {.query = std::move(query),
                                           .lacks_returning = written->second.columns.empty()};
}

/// Gives no relation if the query turns out not to mention itself.
BoundQuery Binder::bind_recursive(const ast::CommonTable& table, const ast::SetOperation& operation,
                                  Level& level) {
    const std::string& name = table.alias.name;
    Level inner(&level);
    bind_with(table.query->with, inner);
    BoundQuery first = bind_query(*operation.left, &inner);
    apply_column_aliases(first.columns, table.alias);

    const ColumnId loop = builder_.add_column(name, TypeId::BigInt);
    const ColumnId iteration = builder_.add_column("iteration", TypeId::BigInt);
    NamedColumns columns = first.columns;
    ColumnIds counted{iteration};
    for (NamedColumn& column : columns) {
        column.id = counted.emplace_back(builder_.add_column(column.name, builder_.field(column.id).type));
    }
    Definition& working = inner.definitions[name] = {{make(rel::Working{loop}, {}, counted), columns}};
    const BoundQuery next = bind_query(*operation.right, &inner);
    if (working.uses == 0) return {};
    if (working.uses > 1) throw invalid_recursion(name, "more than once");
    if (table.query->limit || table.query->offset || !table.query->order_by.empty()) {
        throw unsupported("ORDER BY, LIMIT or OFFSET in a recursive query");
    }
    first.untyped.clear();
    const ColumnIds common = common_columns(first, next, "UNION");
    for (std::size_t i = 0; i < common.size(); ++i) {
        const Type& type = builder_.field(columns[i].id).type;
        const Type& overall = builder_.field(common[i]).type;
        if (type == overall) continue;
        throw Error(sqlstate::kDatatypeMismatch,
                    "recursive query \"{}\" column {} has type {} in non-recursive term but type {} overall",
                    name, i + 1, type.name(), overall.name())
            .with_hint("Cast the output of the non-recursive term to the correct type.");
    }

    const ColumnIds results = builder_.copies_of(counted);
    const ColumnIds data(results.begin() + 1, results.end());
    const auto numbered = [&](RelationPtr rows, expr::ExprPtr number) {
        return builder_.select(builder_.extend(std::move(rows), {{results.front(), std::move(number)}}),
                               results);
    };
    const RelationPtr derived =
        IterationThreader(builder_, name, loop, iteration).thread(conformed(next, data));
    BoundQuery bound{make(rel::Recursive{loop, !operation.all},
                          {numbered(conformed(first, data), expr::bigint(0)),
                           numbered(derived, expr::call("+", {builder_.ref(iteration), expr::bigint(1)}))},
                          results),
                     columns,
                     {{results.front()}}};
    for (std::size_t i = 0; i < data.size(); ++i) bound.columns[i].id = data[i];
    return bound;
}

/// Each use normally gets a copy, so that filters can be pushed into it. A large one is shared from
/// its second use on, or a chain of them would double at every link.
Binder::From Binder::use_definition(Definition& definition, const std::string& name) {
    if (definition.lacks_returning)
        throw Error(sqlstate::kFeatureNotSupported, "WITH query \"{}\" does not have a RETURNING clause",
                    name);
    RelationPtr relation = definition.query.relation;
    if (!relation) throw invalid_recursion(name, "outside the recursive term of its own UNION");
    if ((++definition.uses > 1 && relation->size > kLargestCopied) || relation->is_random) {
        if (!definition.shared) definition.shared = Builder::shared(relation);
        relation = definition.shared;
    }
    Range range{name, definition.query.columns};
    const ColumnIds original = visible_and_sorted_by(definition.query);
    relation = builder_.renamed(relation, original);
    std::vector<rel::SortKey> order = definition.query.order;
    for (rel::SortKey& key : order)
        key.column = relation->columns[std::ranges::find(original, key.column) - original.begin()];
    for (std::size_t i = 0; i < range.columns.size(); ++i) range.columns[i].id = relation->columns[i];
    return {relation, Scope::of(std::move(range)), ImpliedOrder::of(order, builder_)};
}

}  // namespace tideline::sql
