// A whole query: its body, whether SELECT, VALUES or a set operation, and then its order and limit.

#include "expr/evaluator.h"
#include "sql/binder/closing.h"
#include "sql/binder/select.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using expr::Exprs;

/// Nothing if some value needs a row, a time or a parameter, or fails.
std::optional<Row> constant_row(const Exprs& values, const Level& level) {
    const auto is_open = [](const expr::Expr& node) {
        return node.is(expr::Kind::Column) || node.is_clock() || node.is(expr::Kind::Parameter);
    };
    Row row;
    row.reserve(values.size());
    for (const ExprPtr& value : values) {
        // Within another query it may be evaluated for each outer row.
        if (expr::contains(*value, is_open) || (level.parent != nullptr && expr::is_random(*value)))
            return {};
        try {
            row.push_back(expr::evaluate_row(value));
        } catch (const Error&) {
            return {};
        }
    }
    return row;
}

}  // namespace

BoundQuery Binder::bind_query(const ast::Query& query, Level* parent) {
    const Override text(text_, query.text ? query.text : text_);
    Level level(parent);
    bind_with(query.with, level);
    BoundQuery bound;
    if (const auto* select = std::get_if<ast::Select>(&query.body)) {
        bound = SelectBinder(*this, level).bind(*select, query.order_by);
    } else {
        const auto* values = std::get_if<ast::Values>(&query.body);
        bound = values != nullptr ? bind_values(*values, level)
                                  : bind_set_operation(std::get<ast::SetOperation>(query.body), level);
        bind_outer_order(bound, query, level);
    }
    const auto* operation = std::get_if<ast::SetOperation>(&query.body);
    attribute(bound.relation, operation != nullptr
                                  ? span_at(SqlSpan::Part::SetOperation, start_of(*operation->right))
                                  : span_at(SqlSpan::Part::SelectList, start_of(query)));
    bind_limit(bound, query, level);
    if (const ast::ExprPtr& count = query.limit ? query.limit : query.offset)
        attribute(bound.relation, span_at(SqlSpan::Part::Limit, count->position));
    if (query.emits_on_close)
        bound.relation =
            emit_on_close(builder_.select(bound.relation, visible_and_sorted_by(bound)), builder_);
    if (parent == nullptr) check_wall_clock_applies();
    if (observer_ != nullptr) observer_->saw(query, schema_of(bound.columns));
    return bound;
}

SqlSpanPtr Binder::span_at(SqlSpan::Part part, ast::Position anchor) const {
    if (!text_ || !anchor) return nullptr;
    return std::make_shared<const SqlSpan>(
        SqlSpan{text_, view_ != nullptr ? view_->id : ObjectId{}, part, *anchor});
}

Schema Binder::schema_of(const NamedColumns& columns) const {
    Schema schema;
    for (const auto& [name, id] : columns) schema.push_back({name, builder_.field(id).type});
    return schema;
}

ExprPtr Binder::value_of(const BoundQuery& query, std::size_t index) const {
    return index < query.untyped.size() && query.untyped[index] ? query.untyped[index]
                                                                : builder_.ref(query.columns[index].id);
}

void Binder::check_rectangular(const ast::Values& values) {
    for (const ast::Exprs& row : values.rows) {
        if (row.size() == values.rows.front().size()) continue;
        throw Error(sqlstate::kSyntaxError, "VALUES lists must all be the same length")
            .at(row.front()->position);
    }
}

BoundQuery Binder::bind_values(const ast::Values& values, Level& level) {
    level.clause = {"VALUES"};
    std::vector<Exprs> rows;
    rows.reserve(values.rows.size());
    for (const ast::Exprs& row : values.rows) {
        // A star spreads out, as it does in ROW(…).
        const auto is_star = [](const ast::ExprPtr& cell) {
            return cell->as<ast::ColumnRef>() != nullptr && cell->as<ast::ColumnRef>()->star;
        };
        Exprs& cells = rows.emplace_back();
        for (const ast::ExprPtr& cell : row) {
            if (!is_star(cell)) cells.push_back(bind(*cell, level));
            if (is_star(cell))
                std::ranges::move(bind_row({ast::RowConstructor{{cell}}}, level), std::back_inserter(cells));
        }
        if (cells.size() != rows.front().size())
            throw Error(sqlstate::kSyntaxError, "VALUES lists must all be the same length")
                .at(row.front()->position);
    }
    BoundQuery bound;
    for (std::size_t column = 0; column < rows.front().size(); ++column) {
        Exprs cells;
        for (const Exprs& row : rows) cells.push_back(row[column]);
        cells = at_position(values.rows.front()[std::min(column, values.rows.front().size() - 1)]->position,
                            [&] { return unified(std::move(cells), "VALUES"); });
        for (std::size_t row = 0; row < rows.size(); ++row) rows[row][column] = cells[row];
        const std::string name = fmt::format("column{}", column + 1);
        bound.columns.push_back({name, builder_.add_column(name, cells.front()->type)});
    }
    if (rows.size() > 1) {
        bound.order = {{builder_.add_column("position", TypeId::BigInt)}};
        for (Word position = 0; Exprs & row : rows) row.push_back(expr::bigint(++position));
    }
    bound.relation = values_relation(
        rows.size(), [&](std::size_t row) { return rows[row]; }, visible_and_sorted_by(bound), level);
    return bound;
}

RelationPtr Binder::values_relation(std::size_t count, const std::function<Exprs(std::size_t)>& bind_row,
                                    const ColumnIds& columns, Level& level) {
    std::vector<Type> types;
    for (const ColumnId column : columns) types.push_back(builder_.field(column).type);
    BlockWriter constants(types);
    std::vector<Exprs> computed;
    for (std::size_t index = 0; index < count; ++index) {
        Exprs row = bind_row(index);
        if (const auto values = constant_row(row, level)) {
            constants.push(*values);
        } else {
            computed.push_back(std::move(row));
        }
    }
    std::vector<RelationPtr> parts;
    if (computed.size() < count || computed.empty())
        parts.push_back(make(rel::Constant{constants.take()}, {}, columns));
    const RelationPtr context = Builder::shared(attach_pending(Builder::unit(), level));
    for (Exprs& row : computed) parts.push_back(make(rel::Project{std::move(row)}, {context}, columns));
    return parts.size() == 1 ? parts.front() : make(rel::Union{}, std::move(parts), columns);
}

/// ORDER BY after VALUES or a set operation, which sees just their results.
void Binder::bind_outer_order(BoundQuery& bound, const ast::Query& query, Level& level) {
    const Override scope(level.scope, Scope{{}, bound.columns});
    const std::vector<rel::SortKey> implied = std::exchange(bound.order, {});
    Bindings computed;
    for (const ast::SortKey& key : query.order_by) {
        ExprPtr value = bind_in({.name = "ORDER BY", .subqueries = false}, *key.value, level);
        if (key.value->as<ast::Literal>()) {
            const Word place = value->type.is(TypeId::Integer) ? value->literal.word() : 0;
            if (place < 1 || place > std::ssize(bound.columns)) {
                throw Error(sqlstate::kInvalidColumnReference, "ORDER BY position is not in select list")
                    .at(key.value->position);
            }
            value = builder_.ref(bound.columns[place - 1].id);
        }
        if (std::holds_alternative<ast::SetOperation>(query.body) && !value->is(expr::Kind::Column)) {
            throw Error(sqlstate::kFeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause")
                .with_detail("Only result column names can be used, not expressions or functions.")
                .at(key.value->position);
        }
        bound.order.push_back(
            {builder_.name(expr::as_sort_key(as_key(value)), computed), key.descending, key.nulls_first});
    }
    bound.order.insert(bound.order.end(), implied.begin(), implied.end());
    bound.relation = builder_.extend(bound.relation, computed);
}

}  // namespace tideline::sql
