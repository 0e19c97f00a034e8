// INSERT, UPDATE, DELETE and COPY FROM. Each is a query for the rows to add and to remove.

#include <ranges>
#include "catalog/references.h"
#include "core/values/times/local_zone.h"
#include "core/values/times/time_zone.h"
#include "sql/binder/row_binder.h"
#include "sql/planner.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using expr::Exprs;

Blocks with_positions(const Blocks& blocks) {
    Blocks numbered;
    Word position = 0;
    for (const BlockPtr& block : blocks) {
        std::vector<Column> columns;
        columns.reserve(block->width() + 1);
        for (std::size_t i = 0; i < block->width(); ++i) columns.push_back(block->column(i));
        Column& positions = columns.emplace_back(Type(TypeId::BigInt).physical());
        for (std::size_t row = 0; row < block->size(); ++row) positions.push(Datum::of(position++));
        const auto extended = std::make_shared<Block>(std::move(columns));
        extended->diffs() = block->diffs();
        numbered.push_back(extended);
    }
    return numbered;
}

class WriteBinder {
public:
    WriteBinder(const catalog::Object& table, Environment& environment)
        : table_(table), environment_(environment), binder_(environment), builder_(binder_.builder()) {
        write_.table = table.id;
        // Reading it is how the binder learns that this statement is on the table's timeline.
        target_ = binder_.bind_object(table);
    }

    PlannedWrite insert(const ast::Insert& insert) {
        binder_.bind_with(insert.with, statement_);
        plan::Columns targets = resolve_columns(table_.columns, insert.columns);
        RelationPtr rows = Builder::unit();
        // The first of two rows with one key wins, clients match what is returned to what they sent by place,
        // and rows are numbered in turn.
        keeps_order_ = insert.on_conflict || !insert.returning.empty() || has_numbered_columns();
        overrides_system_value_ = insert.overrides_system_value;
        if (insert.source) rows = bind_source(*insert.source, targets, !insert.columns.empty());

        const std::string& name = insert.alias.empty() ? table_.name.name : insert.alias;
        for (Output& output :
             RowBinder(binder_, table_.columns, {name}).bind_outputs("RETURNING", insert.returning)) {
            write_.columns.push_back({output.name, output.value->type});
            write_.returning.push_back(std::move(output.value));
        }
        if (insert.on_conflict) write_.on_conflict = bind_conflict(*insert.on_conflict, name);
        return add_rows(rows, targets);
    }

    PlannedWrite copy(const plan::Columns& targets, Blocks rows) {
        ColumnIds columns = columns_for(targets);
        if (targets.size() < table_.columns.size() && has_numbered_columns()) {
            order_by_position(columns);
            rows = with_positions(rows);
        }
        return add_rows(make(rel::Constant{std::move(rows)}, {}, columns), targets);
    }

    ExprPtr default_of(std::uint32_t column) try {
        if (const auto sequence = sequence_of(column))
            return assigned_to(table_.columns[column], binder_.next_number(*sequence));
        const auto [source, owner] = written_default(column);
        if (source == nullptr) return expr::null(table_.columns[column].type);
        const auto own_names = binder_.reading(*owner);
        // A constant time means what it did when it was written, while `current_date` is the writer's own.
        const auto* cast = source->as<ast::Cast>();
        const bool is_constant = (cast != nullptr ? *cast->operand : *source).as<ast::Literal>() != nullptr;
        const TimeZone* written_in =
            owner->time_zone.empty() ? nullptr : TimeZone::of_setting(owner->time_zone);
        const LocalZone zone(is_constant ? written_in : LocalZone::current());
        return assigned_to(table_.columns[column],
                           RowBinder(binder_, {}, {}).bind("a DEFAULT expression", *source));
    } catch (Error& error) {
        error.position.reset();  // It is in the table's text, and not in the statement's.
        throw;
    }

    /// An UPDATE, or with no assignments a DELETE.
    PlannedWrite change(const ast::Write& write, const std::vector<ast::Assignment>& assignments,
                        const std::vector<ast::FromPtr>& others, const ast::ExprPtr& where) {
        binder_.bind_with(write.with, statement_);
        if (!write.alias.empty()) target_.scope.ranges.front().name = write.alias;
        const ColumnIds old_row = target_.relation->columns;
        Level level(&statement_);
        const Binder::From from = binder_.bind_from(others, level);
        level.scope = target_.scope;
        level.scope.add(from.scope);
        RelationPtr rows =
            binder_.bind_where(others.empty() ? target_.relation : from.relation, where, level, {"WHERE"});

        ColumnIds results;
        write_.removes = true;
        write_.adds = !assignments.empty();
        if (write_.adds) {
            results = builder_.copies_of(old_row);
            const Exprs values =
                with_generated(assign(builder_.refs(old_row), assignments, [&](const ast::Expr& source) {
                    return binder_.bind_in({"UPDATE"}, source, level);
                }));
            Bindings new_row;
            for (std::size_t i = 0; i < values.size(); ++i) new_row.emplace_back(results[i], values[i]);
            rows = builder_.extend(binder_.attach_pending(rows, level), new_row);
            // RETURNING sees the new values.
            for (std::size_t i = 0; i < results.size(); ++i) {
                level.scope.columns[i].id = level.scope.ranges.front().columns[i].id = results[i];
            }
        }
        rows = bind_returning(rows, write.returning, level, results);
        // Each of the table's rows changes once, however many rows of the other tables it matches.
        if (!others.empty()) {
            rows = Builder::join({}, target_.relation,
                                 make(rel::TopK{.limit = 1}, {builder_.select(rows, results)}));
        }
        results.insert(results.begin(), old_row.begin(), old_row.end());
        return finish(builder_.select(rows, results));
    }

private:
    ColumnIds columns_for(const plan::Columns& targets) {
        ColumnIds columns;
        for (const auto target : targets)
            columns.push_back(builder_.copy_of(target_.relation->columns[target]));
        return columns;
    }

    void order_by_position(ColumnIds& columns) {
        order_ = {{columns.emplace_back(builder_.add_column("position", TypeId::BigInt))}};
    }

    /// For a value other than DEFAULT.
    void check_writable(std::uint32_t column) const {
        const catalog::Identity* identity = table_.constraints().identity_of(column);
        const bool is_generated = table_.constraints().generated[column].value != nullptr;
        if (!is_generated && (identity == nullptr || !identity->is_always || overrides_system_value_)) return;
        throw Error(sqlstate::kGeneratedAlways, "cannot write a non-DEFAULT value into column \"{}\"",
                    table_.columns[column].name)
            .with_detail(is_generated ? "It is a generated column."
                                      : "It is an identity column defined as GENERATED ALWAYS.");
    }

    /// The table works these out again for each row that it takes, but RETURNING must see them too.
    Exprs with_generated(Exprs row) const {
        for (std::size_t column = 0; column < row.size(); ++column) {
            if (const ExprPtr& value = table_.constraints().generated[column].value)
                row[column] = expr::rewrite(value, [&](const ExprPtr& node) {
                    return node->is(expr::Kind::Column) ? row[node->column] : nullptr;
                });
        }
        return row;
    }

    /// The column's own, or else its domain's. The object is the one whose text that is.
    std::pair<const ast::Expr*, const catalog::Object*> written_default(std::uint32_t column) const {
        const catalog::Object* owner = &table_;
        while (!owner->constraints().defaults[column].value && owner->constraints().domains[column].domain) {
            const catalog::Object& domain =
                environment_.catalog.get(*owner->constraints().domains[column].domain);
            if (domain.columns.front().type.array != owner->columns[column].type.array) break;
            owner = &domain;
            column = 0;
        }
        return {owner->constraints().defaults[column].value.get(), owner};
    }

    /// Nothing unless the column's default is just the next number of a sequence.
    std::optional<catalog::SequenceUse> sequence_of(std::uint32_t column) {
        if (const catalog::Identity* identity = table_.constraints().identity_of(column))
            return table_.sequences()[identity - table_.constraints().identities.data()];
        const auto [source, owner] = written_default(column);
        const auto own_names = binder_.reading(*owner);
        return source != nullptr && table_.columns[column].type.is_integer()
                   ? binder_.sequence_drawn_by(*source)
                   : std::nullopt;
    }

    bool has_numbered_columns() {
        for (std::uint32_t column = 0; column < table_.columns.size(); ++column) {
            if (sequence_of(column)) return true;
        }
        return false;
    }

    template <class Bind>
    ExprPtr value_for(std::uint32_t column, const ast::Expr& source, Bind bind) {
        if (source.as<ast::Default>()) return default_of(column);
        return at_position(source.position, [&] {
            check_writable(column);
            return assigned_to(table_.columns[column], bind(source));
        });
    }

    template <class Bind>
    Exprs assign(Exprs row, const std::vector<ast::Assignment>& assignments, Bind bind) {
        std::set<std::uint32_t> assigned;
        for (const auto& [name, source] : assignments) {
            const auto column = resolve_columns(table_.columns, {name}).front();
            if (!assigned.insert(column).second) {
                throw Error(sqlstate::kSyntaxError, "multiple assignments to same column \"{}\"", name.name)
                    .at(name.position);
            }
            row[column] = value_for(column, *source, bind);
        }
        return row;
    }

    /// Gives a column for each of `targets`, having dropped from those any that an INSERT may leave out.
    RelationPtr bind_source(const ast::Query& source, plan::Columns& targets, bool are_named) {
        const auto fit_targets = [&](std::size_t width) {
            if (width > targets.size())
                throw Error(sqlstate::kSyntaxError, "INSERT has more expressions than target columns");
            if (width < targets.size() && are_named)
                throw Error(sqlstate::kSyntaxError, "INSERT has more target columns than expressions");
            targets.resize(width);
            return columns_for(targets);
        };
        const auto* values = std::get_if<ast::Values>(&source.body);
        if (values == nullptr || source.limit || source.offset || !source.order_by.empty() ||
            !source.with.tables.empty()) {
            const BoundQuery query = binder_.bind_query(source, &statement_);
            Bindings bindings;
            for (const ColumnId column : fit_targets(query.columns.size())) {
                const std::size_t i = bindings.size();
                check_writable(targets[i]);
                bindings.emplace_back(column,
                                      assigned_to(table_.columns[targets[i]], binder_.value_of(query, i)));
            }
            for (const rel::SortKey& key : keeps_order_ ? query.order : std::vector<rel::SortKey>{}) {
                bindings.emplace_back(builder_.copy_of(key.column), builder_.ref(key.column));
                order_.push_back({bindings.back().first, key.descending, key.nulls_first});
            }
            return Builder::project(query.relation, bindings);
        }
        Binder::check_rectangular(*values);
        ColumnIds columns = fit_targets(values->rows.front().size());
        if (keeps_order_ && values->rows.size() > 1) order_by_position(columns);
        const auto bind = [&](const ast::Expr& cell) {
            return binder_.bind_in({"VALUES"}, cell, statement_);
        };
        return binder_.values_relation(
            values->rows.size(),
            [&](std::size_t index) {
                const ast::Exprs& cells = values->rows[index];
                Exprs row;
                for (const ast::ExprPtr& cell : cells)
                    row.push_back(value_for(targets[row.size()], *cell, bind));
                if (!order_.empty()) row.push_back(expr::bigint(static_cast<Word>(index)));
                return row;
            },
            columns, statement_);
    }

    ConflictAction bind_conflict(const ast::OnConflict& conflict, const std::string& name) {
        const bool has_target = !conflict.key.empty() || !conflict.constraint.empty();
        RowBinder row(binder_, table_.columns, {name});
        Exprs parts;
        for (const ast::ExprPtr& part : conflict.key) parts.push_back(row.bind("ON CONFLICT", *part));
        const Exprs given = conflict.key_condition
                                ? expr::conjuncts(row.bind_condition("ON CONFLICT", *conflict.key_condition))
                                : Exprs();
        const auto is_same = [](const ExprPtr& a, const ExprPtr& b) { return expr::equal(*a, *b); };
        const auto is_given = [&](const ExprPtr& wanted) {
            return std::ranges::any_of(given, std::bind_front(is_same, wanted));
        };
        ConflictAction action{.takes_any_key = !has_target};
        for (const catalog::Object* holder = &table_; holder != nullptr;
             holder = catalog::parent_of(environment_.catalog, *holder)) {
            const auto in_own_columns = [&](const ExprPtr& value) {
                return expr::rewrite(value, [&](const ExprPtr& node) -> ExprPtr {
                    if (!node->is(expr::Kind::Column)) return nullptr;
                    return expr::column(
                        resolve_columns(table_.columns, {{"", holder->columns[node->column].name, {}}})
                            .front(),
                        node->type);
                });
            };
            for (std::size_t i = 0; i < holder->constraints().keys.size(); ++i) {
                const catalog::UniqueKey& key = holder->constraints().keys[i];
                const bool fits =
                    parts.empty()
                        ? key.name == conflict.constraint
                        : std::ranges::is_permutation(key.parts | std::views::transform(in_own_columns),
                                                      parts, is_same) &&
                              (!key.condition ||
                               std::ranges::all_of(expr::conjuncts(in_own_columns(key.condition)), is_given));
                if (fits || !has_target) action.keys.emplace_back(holder->id, i);
            }
        }
        if (has_target && action.keys.empty()) {
            throw Error(parts.empty() ? sqlstate::kUndefinedObject : sqlstate::kInvalidColumnReference,
                        "there is no unique constraint matching the ON CONFLICT specification");
        }
        if (conflict.assignments.empty()) return action;
        RowBinder rows(binder_, table_.columns, {name, "excluded"});
        for (const Field& field : table_.columns)
            action.new_row.push_back(expr::column(action.new_row.size(), field.type));
        action.new_row = assign(action.new_row, conflict.assignments,
                                [&](const ast::Expr& source) { return rows.bind("ON CONFLICT", source); });
        action.condition =
            conflict.where ? rows.bind_condition("ON CONFLICT", *conflict.where) : expr::boolean(true);
        return action;
    }

    RelationPtr bind_returning(const RelationPtr& rows, const std::vector<ast::SelectItem>& items,
                               Level& level, ColumnIds& results) {
        level.clause = {"RETURNING"};
        Bindings returned;
        for (const Output& output : binder_.expand_outputs(items, level)) {
            const ExprPtr value =
                output.value ? output.value
                             : Binder::with_type(binder_.bind_in(level.clause, *output.source, level));
            returned.emplace_back(results.emplace_back(builder_.add_column(output.name, value->type)), value);
            write_.columns.push_back({output.name, value->type});
        }
        return builder_.extend(binder_.attach_pending(rows, level), returned);
    }

    PlannedWrite add_rows(const RelationPtr& given, const plan::Columns& targets) {
        write_.adds = true;
        Bindings row;
        for (std::uint32_t column = 0; column < table_.columns.size(); ++column) {
            const auto place = static_cast<std::size_t>(std::ranges::find(targets, column) - targets.begin());
            const bool is_given = place < given->columns.size() - order_.size();
            ExprPtr value =
                is_given ? builder_.ref(given->columns[place]) : expr::null(table_.columns[column].type);
            if (const auto sequence = is_given ? std::nullopt : sequence_of(column)) {
                write_.numbered.emplace(column, *sequence);
            } else if (!is_given) {
                value = default_of(column);
            }
            row.emplace_back(builder_.copy_of(target_.relation->columns[column]), value);
        }
        for (const rel::SortKey& key : order_) {
            write_.order.push_back({static_cast<std::uint32_t>(row.size()), key.descending, key.nulls_first});
            row.emplace_back(key.column, builder_.ref(key.column));
        }
        return finish(Builder::project(given, row));
    }

    PlannedWrite finish(const RelationPtr& root) {
        write_.parameters = binder_.parameter_types();
        write_.dependencies = binder_.dependencies();
        if (!environment_.parameters.values && !environment_.is_generic) return std::move(write_);
        static_cast<OptimizedPlan&>(write_) = optimize(root, builder_, environment_);
        write_.plan = work_out_single_row(write_.plan);
        return std::move(write_);
    }

    const catalog::Object& table_;
    Environment& environment_;
    Binder binder_;
    Builder& builder_;
    Binder::From target_;
    Level statement_;
    PlannedWrite write_;
    bool keeps_order_ = false;
    std::vector<rel::SortKey> order_;  ///< Of the rows to add, whose last columns these are.
    bool overrides_system_value_ = false;
};

}  // namespace

PlannedWrite plan_write(const ast::Statement& statement, Environment& environment) {
    const auto binder_for = [&](const ast::Write& write, WriteKind kind) {
        return WriteBinder(resolve_table(write.table, environment.catalog, kind), environment);
    };
    if (const auto* insert = statement.as<ast::Insert>()) {
        PlannedWrite write = binder_for(*insert, WriteKind::Insert).insert(*insert);
        if (write.on_conflict && write.on_conflict->condition)
            resolve_table(insert->table, environment.catalog, WriteKind::Update);
        return write;
    }
    if (const auto* update = statement.as<ast::Update>())
        return binder_for(*update, WriteKind::Update)
            .change(*update, update->assignments, update->from, update->where);
    const auto& removal = std::get<ast::Delete>(statement.node);
    return binder_for(removal, WriteKind::Delete).change(removal, {}, removal.from, removal.where);
}

expr::Exprs plan_defaults(const catalog::Object& table, const plan::Columns& columns,
                          Environment& environment) {
    WriteBinder binder(table, environment);
    Exprs values;
    for (const std::uint32_t column : columns) values.push_back(binder.default_of(column));
    return values;
}

PlannedWrite plan_copy(const catalog::Object& table, const plan::Columns& columns, Blocks rows,
                       Environment& environment) {
    return WriteBinder(table, environment).copy(columns, std::move(rows));
}

}  // namespace tideline::sql
