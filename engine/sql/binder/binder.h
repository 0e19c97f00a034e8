// Resolves names and types, turning a syntax tree into a logical plan. One Binder serves one statement.
#pragma once

#include "expr/coercion.h"
#include "expr/collating.h"
#include "sql/ast/statement.h"
#include "sql/binder/implied_order.h"
#include "sql/binder/observer.h"
#include "sql/environment.h"
#include "sql/logical/builder.h"
#include "sql/pg_catalog/lookups.h"

namespace tideline::sql {

/// One item of a select list, once stars have been expanded.
struct Output {
    std::string name;
    ast::ExprPtr source;  ///< Null for a column that a star gave.
    expr::ExprPtr value;  ///< Null until bound.
};

/// A call of a function or an aggregate that was written in SQL.
struct RoutineCall {
    const catalog::Object* routine = nullptr;
    expr::Exprs arguments;  ///< One for each of its input parameters, in that one's type.
    Schema results;         ///< None if it returns `record`, and so whatever its body gives.
};

class Binder {
public:
    explicit Binder(Environment& environment, BindingObserver* observer = nullptr)
        : environment_(environment),
          observer_(observer),
          zone_(environment.time_zone != nullptr ? environment.time_zone : LocalZone::current()),
          moment_(environment.is_definition || environment.maintained
                      ? std::nullopt
                      : std::optional(environment.transaction_start)) {}

    Builder& builder() { return builder_; }
    /// The objects that the statement names itself.
    const std::vector<ObjectId>& dependencies() const { return dependencies_; }
    const catalog::Bindings& bindings() const { return bindings_; }
    /// The sequences, types and functions that it names itself.
    const std::vector<ObjectId>& uses() const { return uses_; }
    /// The types that describing the statement has settled on for its parameters. Some may be unknown.
    std::vector<Type> parameter_types() const;

    // query.cpp
    Schema schema_of(const NamedColumns& columns) const;
    static void check_rectangular(const ast::Values& values);
    BoundQuery bind_query(const ast::Query& query, Level* parent);
    /// Column `index` as a value that has yet to be coerced.
    expr::ExprPtr value_of(const BoundQuery& query, std::size_t index) const;
    /// `bind_row` gives each of `count` rows, in the columns' types. Constant ones are stored as they come.
    RelationPtr values_relation(std::size_t count, const std::function<expr::Exprs(std::size_t)>& bind_row,
                                const ColumnIds& columns, Level& level);

    // recursion.cpp
    void bind_with(const ast::With& with, Level& level);

    // from.cpp
    struct From {
        RelationPtr relation;
        Scope scope;
        ImpliedOrder order{};
    };
    From bind_from(const std::vector<ast::FromPtr>& items, Level& level);
    From bind_object(const catalog::Object& object);
    RelationPtr bind_where(RelationPtr input, const ast::ExprPtr& condition, Level& level, Clause clause);

    // select.cpp
    std::vector<Output> expand_outputs(const std::vector<ast::SelectItem>& items, Level& level);

    // expression.cpp
    expr::ExprPtr bind_in(Clause clause, const ast::Expr& source, Level& level);
    expr::ExprPtr bind_condition(const ast::Expr& source, Level& level, std::string_view construct);
    static expr::ExprPtr with_type(expr::ExprPtr value);
    /// The same, for a value that rows are sorted or grouped by.
    static expr::ExprPtr as_key(expr::ExprPtr value);

    // declared_names.cpp
    /// For a domain, its base type.
    Type bind_type(const ast::TypeName& name);
    /// Null unless it is one.
    const catalog::Object* find_domain(const ast::TypeName& name);
    /// The value, or an error if the domain refuses it.
    static expr::ExprPtr within_domain(const expr::ExprPtr& value, const catalog::Object& domain);
    /// The name of a table that a table's definition refers to, which need not exist yet.
    catalog::Name bind_link(const ast::Name& name);
    /// Names are looked up as that object's own text has them, for as long as the result lives.
    [[nodiscard]] Override<const catalog::Object*> reading(const catalog::Object& owner) {
        return {owner_, &owner};
    }

    // effects.cpp
    /// Nothing unless the value is just the next number of a sequence.
    std::optional<catalog::SequenceUse> sequence_drawn_by(const ast::Expr& source);
    expr::ExprPtr next_number(const catalog::SequenceUse& sequence) const;

    // routines.cpp
    /// Null if no routine has the name, or if a built-in function fits better.
    const catalog::Object* choose_routine(const ast::Call& call, Level& level);
    /// Throws unless the function's body can be bound, and gives what the function says that it returns.
    void check_body(const catalog::Object& function);
    /// The type of its result. Throws unless its functions fit its state and its arguments.
    Type check_aggregate(const catalog::Object& aggregate);

    // subquery.cpp
    RelationPtr attach(RelationPtr outer, const std::vector<PendingSubquery>& subqueries);
    RelationPtr attach_pending(RelationPtr outer, Level& level) {
        return attach(std::move(outer), std::exchange(level.subqueries, {}));
    }

private:
    friend class SelectBinder;
    friend class Grouper;

    // query.cpp
    /// Null if the query has no text, or the place is unknown.
    SqlSpanPtr span_at(SqlSpan::Part part, ast::Position anchor) const;
    BoundQuery bind_values(const ast::Values& values, Level& level);
    void bind_outer_order(BoundQuery& bound, const ast::Query& query, Level& level);

    // set_operation.cpp
    BoundQuery bind_set_operation(const ast::SetOperation& operation, Level& level);
    BoundQuery bind_concatenation(const ast::SetOperation& operation, Level& level);
    BoundQuery bind_branch(const ast::Query& query, Level& level);
    Bindings conversions(const BoundQuery& query, const ColumnIds& columns) const;
    RelationPtr conformed(const BoundQuery& query, const ColumnIds& columns) const;
    ColumnIds common_columns(const BoundQuery& left, const BoundQuery& right, std::string_view construct);
    RelationPtr count_copies(const ast::SetOperation& operation, RelationPtr left, RelationPtr right,
                             const ColumnIds& columns);

    // limit.cpp
    void bind_limit(BoundQuery& bound, const ast::Query& query, Level& level);

    // recursion.cpp
    void define(const ast::CommonTable& table, bool may_recurse, Level& level);
    void define_written(const ast::CommonTable& table, Level& level);
    BoundQuery bind_recursive(const ast::CommonTable& table, const ast::SetOperation& operation,
                              Level& level);
    From use_definition(Definition& definition, const std::string& name);

    // from.cpp
    From bind_item(const ast::FromItem& item, Level& level, const Scope& lateral);
    From bind_name(const ast::Name& name, Level& level);
    std::vector<rel::SortKey> order_of_view(const catalog::Object& view, const NamedColumns& columns);
    Definition& bind_view(const catalog::Object& view);
    /// Whether a view's query takes its place, where its rows could have been read.
    bool must_expand(const catalog::Object& object) const;
    void note_dependency(const catalog::Object& object);

    // declared_names.cpp
    catalog::SearchPath search_path() const;
    /// The schema to look in, or none to search.
    std::string schema_for(catalog::NameSet set, const std::string& schema, const std::string& name) const;
    void note_name(const catalog::Object& holder, const catalog::Name& found, const std::string& schema,
                   ast::Position position);
    const catalog::Object* find_type(const ast::TypeName& name);
    std::vector<const catalog::Object*> find_routines(const ast::Call& call) const;
    /// Whether the statement's own text is being bound, and not that of a view or a function.
    bool is_in_own_text() const;

    // effects.cpp
    /// Null unless it is a function on sequences or settings.
    expr::ExprPtr bind_effect(const ast::Call& call, Level& level);
    expr::ExprPtr bind_setting(const ast::Call& call, Level& level);
    /// Nothing while the name is a parameter, or if it is NULL.
    std::optional<catalog::SequenceUse> bind_sequence(const ast::Expr& source, Level& level);
    SequenceHandle open_sequence(const catalog::SequenceUse& sequence) const;
    From bind_sequence_state(const catalog::SequenceUse& sequence);
    From bind_settings();

    // routines.cpp
    struct Body;
    RoutineCall bind_routine_call(const catalog::Object& routine, const ast::Call& call, Level& level);
    RoutineCall fit_arguments(const catalog::Object& routine, const std::vector<std::string>& names,
                              bool is_variadic, expr::Exprs arguments);
    expr::ExprPtr call_function(RoutineCall call, Level& level);
    expr::ExprPtr inline_function(const RoutineCall& call, Level& level);
    BoundQuery bind_body(RoutineCall& call, Level& level);
    From bind_routine_table(RoutineCall call, const ast::Alias& alias, Level& level);
    /// The argument of the function whose body is being bound, by its parameter's name. Null if there is
    /// none.
    expr::ExprPtr find_argument(const ast::ColumnRef& reference) const;
    /// What the aggregate makes of an array of its arguments.
    expr::ExprPtr fold(const RoutineCall& call, const expr::ExprPtr& gathered);

    // function_table.cpp
    From bind_functions(const ast::FunctionTable& functions, const ast::Alias& alias, Level& level);
    From bind_records(const ast::FunctionTable& functions, Level& level);

    // inspection.cpp
    static bool is_inspection(const ast::Call& call);
    From bind_inspection(const ast::Call& call);
    RelationPtr bind_question(const ast::Call& call, NamedColumns& names);
    RelationPtr bind_operator_view(const ast::Call& call);
    Value bind_constant(const ast::Expr& source, const Type& type);
    const catalog::Object& bind_object_name(const ast::Expr& source);

    // event_time.cpp
    From bind_windows(const ast::WindowTable& table, const ast::Alias& alias, Level& level);
    /// A constant interval or number, in the unit of a time of this type.
    Word bind_length(const ast::Expr& source, const Type& time, std::string_view what, Level& level);
    expr::ExprPtr bind_watermark(const ast::Call& call, Level& level);
    RelationPtr bind_as_of(const ast::Join& join, const From& left, const From& right, Level& on);

    // join.cpp
    From bind_join(const ast::Join& join, Level& level, const Scope& lateral);
    expr::Exprs bind_using(const ast::Join& join, const From& left, const From& right, Scope& scope,
                           Bindings& merged);
    bool attach_to_sides(RelationPtr& left, RelationPtr& right,
                         const std::vector<PendingSubquery>& subqueries);
    static ImpliedOrder joined_order(const From& left, const From& right);
    void mark_presence(From& side);

    // expression.cpp
    expr::ExprPtr bind(const ast::Expr& source, Level& level);
    expr::Exprs bind_all(const ast::Exprs& sources, Level& level);
    expr::ExprPtr bind(const ast::Literal& literal, Level& level);
    expr::ExprPtr bind(const ast::Parameter& parameter, Level& level);
    expr::ExprPtr bind(const ast::Default& keyword, Level& level);
    expr::ExprPtr bind(const ast::Logical& logical, Level& level);
    expr::ExprPtr bind(const ast::Test& test, Level& level);
    expr::ExprPtr bind(const ast::Cast& cast, Level& level);
    expr::ExprPtr bind(const ast::Case& choice, Level& level);
    expr::ExprPtr bind(const ast::RowConstructor& row, Level& level);
    expr::ExprPtr bind(const ast::ArrayConstructor& array, Level& level);
    expr::ExprPtr bind(const ast::Subscript& subscript, Level& level);
    expr::ExprPtr bind(const ast::FieldAccess& access, Level& level);
    expr::ExprPtr bind(const ast::Collate& collate, Level& level);
    static expr::Exprs unified(expr::Exprs values, std::string_view construct);
    static expr::ExprPtr record_of(expr::Exprs fields, const std::vector<std::string>& names);

    // names.cpp
    expr::ExprPtr bind(const ast::ColumnRef& reference, Level& level);
    const Range& resolve_range(const std::vector<std::string>& names, std::size_t count, Level& level) const;
    static ColumnOrigin origin_of(const NamedColumn& column, const Level& level);
    expr::ExprPtr system_column(const Range& range, const std::string& name) const;
    expr::ExprPtr whole_row(const Range& range) const;
    static std::string column_name(const ast::Expr& source);
    std::string output_name(const ast::Expr& source, const Level& level);

    // comparison.cpp
    expr::ExprPtr bind(const ast::Operator& call, Level& level);
    expr::ExprPtr bind(const ast::IsDistinct& test, Level& level);
    expr::ExprPtr bind(const ast::Between& between, Level& level);
    expr::ExprPtr bind(const ast::InList& in, Level& level);
    expr::ExprPtr bind(const ast::ArrayComparison& comparison, Level& level);
    /// The fields of a row constructor, or else the one value.
    expr::Exprs bind_row(const ast::Expr& source, Level& level);
    static expr::ExprPtr compare_rows(const std::string& symbol, const expr::Exprs& left,
                                      const expr::Exprs& right);

    // subquery.cpp
    expr::ExprPtr bind(const ast::Subquery& subquery, Level& level);
    BoundQuery bind_subquery(const ast::Subquery& subquery, Level& level);
    expr::Exprs bind_subquery_row(const ast::Subquery& subquery, std::size_t width, Level& level);
    void defer(PendingSubquery subquery, Level& level);
    /// A column in place of the value, computed ahead of the expression.
    expr::ExprPtr defer_computing(const expr::ExprPtr& value, Level& level);
    /// For operands that will be written out several times, of which random ones must be drawn only once.
    expr::Exprs drawn_once(expr::Exprs operands, Level& level);
    /// The column's value in the only row of `input`, or NULL if there is none.
    expr::ExprPtr defer_value(const RelationPtr& input, ColumnId column, Level& level);
    /// True if `input` has a row, and NULL if not.
    expr::ExprPtr defer_existence(RelationPtr input, Level& level);
    /// Defers aggregates over all of `input`, and gives their results.
    expr::Exprs defer_totals(RelationPtr input, const std::vector<PendingCall>& calls, Level& level);
    expr::ExprPtr bind_membership(const expr::ExprPtr& equality, const BoundQuery& query,
                                  bool wants_only_truth, Level& level);
    /// Defers whether `members` is empty, whether its one column has a NULL, and any `extreme` aggregate of
    /// it.
    expr::Exprs defer_summary(const RelationPtr& members, std::string_view extreme, Level& level);
    expr::ExprPtr bind_against_extreme(const expr::ExprPtr& comparison, const BoundQuery& query, bool all,
                                       Level& level);
    expr::ExprPtr bind_quantified(const ast::Subquery& subquery, const BoundQuery& query, Level& level);

    // call.cpp
    expr::ExprPtr bind(const ast::Call& call, Level& level);
    expr::ExprPtr bind_special(const ast::Call& call, Level& level);
    expr::ExprPtr bind_clock(const ast::Call& call, Level& level);
    expr::ExprPtr bind_set_function(const std::string& name, expr::Exprs arguments, Level& level);
    const pg::Lookups& lookups(std::string_view use);
    /// The argument for `unnest` that stands for such a call.
    expr::Exprs bind_set_lookup(const ast::Call& call, Level& level);
    void check_wall_clock_applies() const;
    void check_deterministic(const expr::Expr& value, const std::string& name) const;

    // aggregate.cpp
    expr::ExprPtr bind_aggregate(const ast::Call& call, Level& level, const catalog::Object* routine);
    expr::ExprPtr bind_hypothetical(const ast::Call& call, Level& level);
    expr::ExprPtr defer_aggregate(Level& level, const std::function<PendingCall()>& bind_call);
    expr::ExprPtr bind_grouping(const ast::Call& call, Level& level);
    /// For one that was written in SQL, it gathers the arguments, and `routine` is set for `fold`.
    PendingCall bind_aggregate_call(const ast::Call& call, Level& level, RoutineCall& routine);
    PendingCall aggregate_of(std::string_view name, expr::Exprs arguments);
    std::vector<OrderedValue> bind_order(const std::vector<ast::SortKey>& keys, Level& level);
    std::vector<rel::SortKey> name_order(const std::vector<OrderedValue>& order, Bindings& bindings);
    rel::Aggregate name_call(const PendingCall& call, Bindings& bindings);

    // window.cpp
    expr::ExprPtr bind_window_call(const ast::Call& call, Level& level);
    void bind_window_function(const ast::Call& call, PendingWindow& window, Level& level,
                              RoutineCall& routine);
    void bind_frame(const ast::Frame& frame, PendingWindow& window, Level& level);
    RelationPtr apply_windows(RelationPtr input, const std::vector<PendingWindow>& windows);

    Environment& environment_;
    BindingObserver* observer_;
    LocalZone zone_;
    LocalMoment moment_;
    expr::DefaultCollation own_collation_;
    expr::DefaultCollation* collation_ = &own_collation_;  ///< That of the view being bound, if any.
    Builder builder_;
    std::vector<ObjectId> dependencies_;
    catalog::Bindings bindings_;
    std::vector<ObjectId> uses_;
    const catalog::Object* owner_ =
        nullptr;                  ///< The view, table or routine whose stored text is being bound, if any.
    const Body* body_ = nullptr;  ///< Of the function that is being inlined, if any.
    std::size_t calls_inlined_ = 0;
    std::size_t names_sought_ = 0;
    std::size_t draws_ = 0;            ///< How many random calls have been bound.
    std::set<ObjectId> random_views_;  ///< Each mention of one is bound afresh, and so draws its own values.
    std::optional<pg::Lookups> lookups_;
    const catalog::Object* view_ = nullptr;    ///< The one whose own text is being bound, if any.
    std::shared_ptr<const std::string> text_;  ///< Of the query that is being bound.
    const catalog::Object* timeline_witness_ = nullptr;
    std::optional<std::string>
        wall_clock_;  ///< The function by which a maintained query reads that, if it does.
    std::map<ObjectId, Definition> views_;
    std::optional<ObjectId>
        traced_;  ///< The relation to which the rows of the query being bound will be followed.
    std::size_t view_depth_ = 0;
    Word branches_ = 0;  ///< Of UNION ALL, so far.
    std::vector<std::shared_ptr<Type>> inferred_;
};

/// Throws for a value that is too large to be written out again.
void check_operand_size(const expr::Expr& operand);

struct Binder::Body {
    const RoutineCall& call;
    const ast::CreateFunction& function;
    const Body* caller;
};

}  // namespace tideline::sql
