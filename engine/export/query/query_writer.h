// Writes a parsed query in a target's grammar.
//
// It leaves the target as little as possible to work out: stars are expanded, every column is qualified and
// every result named, USING becomes ON, and positions in GROUP BY become expressions.
//
// What the target lacks is first rewritten, in rounds. A round writes the query in Tideline's own SQL, with
// simpler constructs in place of some, and that text is parsed and bound afresh. So a rewrite is checked by
// the binder, and may use anything that a later round or the target's rules can deal with. For Flink, rank()
// becomes a correlated subquery in one round, and that becomes a join in the next.
#pragma once

#include "export/query/bound_facts.h"
#include "export/query/grammar.h"
#include "export/query/syntax.h"

namespace tideline::exporting {

class QueryWriter {
public:
    QueryWriter(Job& job, const Grammar& grammar) : job_(job), grammar_(grammar) {}

    std::string view(const Object& view);
    /// For a check, a default or an index's key. `holder` has the text, if the relation does not.
    Written over_columns(const ast::Expr& source, const Object& relation, const Object* holder = nullptr);
    /// The body of a function that computes one value, over parameters with these names. Nothing if it does
    /// more than that.
    std::optional<std::string> function_value(const Object& function, const Schema& parameters);

private:
    struct NamedValue {
        /// Throws for a column that the target lacks.
        const Written& read() const;

        std::string name;
        Written value;
        std::optional<Inexpressible> obstacle{};
    };
    using Columns = std::vector<NamedValue>;

    struct Range {
        std::string name;
        Columns columns;
        std::string whole_row{};  ///< Empty if the target's row would have other columns.
        bool is_scalar = false;   ///< It is of a function with one column, which its name then stands for.
    };

    struct Scope {
        void add(const Scope& other);

        std::vector<Range> ranges;
        Columns columns;                   ///< As `*` lists them.
        std::vector<std::string> items{};  ///< Of a FROM that has all of those.
        /// What ties a LATERAL subquery that was rewritten to the rows beside it.
        std::vector<std::string> ties{};
    };

    struct CommonTable {
        std::string name;
        Schema columns;
    };

    struct Level;

    /// What a subquery reads of the query around it.
    struct Correlation {
        const Level* outer;
        std::vector<std::string> values{};
        std::string misplaced{};  ///< A column that it reads where only AnySubquery allows.
        std::string keys{};       ///< If set, the alias of a relation from which it reads them instead.
    };

    /// The rows that a SELECT's window functions are computed over, once those are rewritten.
    struct WindowInput {
        struct Numbering {
            bool operator==(const Numbering&) const = default;

            std::vector<std::string> partition, order;
        };

        /// Gives the name of a column that has it.
        std::string column_for(const Written& value);

        std::string name;
        std::vector<Written> columns{};
        std::vector<Numbering> numberings{};
    };

    /// A relation that has a column for each of a SELECT's aggregates.
    struct Totals {
        std::string alias;
        std::vector<std::string> aggregates{};
    };

    /// The keys of one grouping set, and those of all of them.
    struct GroupingSet {
        std::vector<std::string> own, all;
    };

    /// A query, or a part of one that sees names of its own.
    struct Level {
        Level* parent = nullptr;
        const ast::Query* query = nullptr;  ///< Null for such a part.
        Scope scope{};
        std::map<std::string, CommonTable> tables{};
        bool is_aggregated = false;
        bool is_in_where = false;
        bool is_in_aggregate = false;

        // Only a grammar without AnySubquery heeds these.
        Correlation* correlation = nullptr;
        bool is_simple_subquery = false;
        bool is_scalar = false;
        bool may_correlate = false;
        const ast::Expr* whole_condition = nullptr;
        bool is_negated = false;  ///< That condition is under NOT.

        // What is to be added to its clauses, while `may_add` says that they are still open.
        bool may_add = false;
        bool has_set_function = false;
        std::string joins{};
        std::vector<std::string> conditions{}, group_keys{};
        std::vector<std::string> implied_keys{};  ///< They follow from those keys, and are not to be listed.
        std::map<std::string, Written> joined_subqueries{};  ///< By their own text.

        // Each of these changes what its expressions stand for.
        WindowInput* window_input = nullptr;
        const GroupingSet* grouping_set = nullptr;
        Totals* totals = nullptr;
        bool casts_outputs = false;  ///< Even from one type of number to another.
    };

    struct Output {
        Field field;  ///< As it is to be written.
        std::string own_name;
        Written value;
        const ast::Expr* source = nullptr;
    };
    using Outputs = std::vector<Output>;

    struct Key {
        Written value;
        const Output* output = nullptr;  ///< If it is one.
    };

    /// A SELECT, but for its DISTINCT, its order and its limit.
    struct Clauses {
        /// From FROM on.
        std::string rest() const;

        Outputs outputs;
        std::string from;
        std::vector<std::string> where, group_by;
        std::string having;
        std::vector<std::string> unique_by;  ///< What tells its groups apart, if that is a plain list.
    };

    // view.cpp
    void adopt(const Object& view);
    void bind(const ast::Query& query, const Object& view);
    /// The engine that the query is for, in a round of rewriting too.
    const Grammar& target() const { return target_ != nullptr ? *target_ : grammar_; }
    /// Whether this is a round of rewriting, and may change what is being written.
    bool may_rewrite() const { return target_ != nullptr && !is_copying_; }
    bool must_rewrite(Feature unless) const { return may_rewrite() && !target_->has(unless); }
    /// Notes that another round must follow.
    std::string rewritten(std::string text);
    /// A round of rewriting leaves this to the writing that follows it.
    void caution(std::string construct, std::string explanation);
    /// For what only the query as it was written can tell, since a rewrite breaks its own ties.
    void caution_about_ties(std::string construct, std::string explanation);
    /// An alias that is not in use, and from now on is.
    std::string new_alias(const std::string& wanted);
    /// Likewise, for a table of WITH.
    std::string new_table_name(const std::string& wanted);

    // query.cpp
    std::string query(const ast::Query& query, const Schema& results, Level level);
    std::string nested(const ast::Query& query, const Schema& results, Level& parent);
    Schema results_of(const ast::Query& query, std::span<const std::string> names = {}) const;
    std::string with(const ast::With& with, Level& level);
    void declare_recursive_view(const ast::CommonTable& table, const CommonTable& declared, Level& level);
    std::string values(const ast::Values& values, const Schema& results, Level& level);
    std::string set_operation(const ast::SetOperation& operation, const Schema& results, Level& level);
    void allow_top_rows(const ast::Query& query);

    // order.cpp
    /// Gives `rows` with the query's ORDER BY, LIMIT and OFFSET.
    std::string sorted_and_limited(std::string rows, const Outputs& outputs, Level& level,
                                   std::span<const std::string> unique_by, bool sorts_by_outputs);
    std::string limited(const std::string& rows, Level& level);
    std::string direction(const ast::SortKey& key) const;
    std::string count(const ast::Expr& source, Level& level);
    std::string sort_keys(const std::vector<ast::SortKey>& keys, Level& level);
    /// What sorts in the target as the value does here.
    Written ordered(Written value) const;
    void order_alike(std::span<Written> values) const;
    /// The value of that type which an `ordered` one stands for.
    std::string unordered(const std::string& text, const Type& type) const;

    // select.cpp
    std::string select(const ast::Select& select, const Schema& results, Level& level);
    Clauses clauses(const ast::Select& select, const Schema& results, Level& level);
    std::string finished(const ast::Select& select, const Clauses& parts, Level& level);
    bool is_aggregate(const ast::Expr& source) const;
    /// Whether it has aggregates and no GROUP BY.
    bool is_total(const ast::Select& select) const;
    Outputs outputs(const ast::Select& select, const Schema& results, Level& level);
    Key key(const ast::Expr& source, const Outputs& outputs, Level& level, bool prefers_inputs = false);
    std::vector<std::string> where(const ast::Expr& condition, Level& level);
    std::string first_of_each(const ast::Select& select, const Clauses& parts, Level& level);
    std::string select_list(const Outputs& outputs) const;

    // grouping.cpp
    using KeyLists = std::vector<std::vector<std::string>>;
    std::string grouping(const ast::Grouping& element, const Outputs& outputs, Level& level,
                         std::vector<std::string>& keys);
    void group_by(const ast::Select& select, Clauses& parts, Level& level);
    KeyLists sets_of(const ast::Grouping& element, const Outputs& outputs, Level& level);
    std::string union_of_sets(const ast::Select& select, const Schema& results, Level& level);
    /// Nothing unless the grouping set decides what it is.
    std::optional<Written> in_grouping_set(const ast::Expr& source, Level& level);

    // from.cpp
    /// Its text is also the one item of `made`.
    std::string from_item(const ast::FromItem& item, Level& level, const Scope& lateral, Scope& made);
    std::string derived(const ast::DerivedTable& table, const ast::FromItem& item, Level& beside,
                        Scope& made);
    std::string named(const ast::Name& name, const ast::FromItem& item, Level& level, Scope& made);
    /// Null for a table of WITH.
    const Object* object_named(const ast::Name& name, const Level& level) const;
    std::string functions(const ast::FunctionTable& table, const ast::FromItem& item, Level& beside,
                          Scope& made);
    std::string add_range(const std::string& name, const ast::FromItem& item, const Schema& written,
                          Scope& made, const Object* relation = nullptr);
    static std::vector<std::string> readable_columns(const Scope& scope);
    Written column(const ast::ColumnRef& reference, Level& level);
    static const Range& range(const std::string& name, const Level& level);

    // join.cpp
    std::string from(const ast::Select& select, Level& level);
    std::string join(const ast::Join& join, Level& level, const Scope& lateral, Scope& made);
    std::vector<std::string> join_using(const ast::Join& join, const Scope& left, const Scope& right,
                                        Scope& made);
    /// An equality that holds for any two rows, for a target that joins only by one.
    std::string single_key(const Scope& left, const Scope& right);
    std::string as_of_join(const ast::Join& join, const std::array<Scope, 2>& sides, Level& on);

    // time_windows.cpp
    std::string time_windows(const ast::WindowTable& table, const ast::FromItem& item, Level& level,
                             Scope& made);
    TimeWindows terms_of(const ast::WindowTable& table, const Scope& input, Level& level);
    std::string fixed_windows(const TimeWindows& terms, const std::string& time, const Scope& input);
    std::string sessions(const TimeWindows& terms, const std::string& time,
                         const std::vector<std::string>& key, const Scope& input);
    /// The time up to which its windows have closed. Empty if all have.
    std::string closed_until(const TimeWindows& terms);

    // expression.cpp
    Written expression(const ast::Expr& source, Level& level);
    /// Gives a literal its type, and converts what the target would not.
    Written expression_as(const ast::Expr& source, const Type& wanted, Level& level);
    /// Only the first of those.
    Written expression_as_literal(const ast::Expr& source, const Type& wanted, Level& level);
    std::vector<Written> comparable(const ast::Exprs& sources, Level& level, bool are_compared = true);
    Written converted(Written value, const Type& wanted);
    Written cast(const Written& value, const Type& wanted);
    Written write(const ast::Literal& literal, const ast::Expr& source, Level& level);
    Written write(const ast::ColumnRef& reference, const ast::Expr& source, Level& level);
    Written write(const ast::Logical& logical, const ast::Expr& source, Level& level);
    Written write(const ast::Test& test, const ast::Expr& source, Level& level);
    Written write(const ast::IsDistinct& test, const ast::Expr& source, Level& level);
    Written write(const ast::Between& between, const ast::Expr& source, Level& level);
    Written write(const ast::InList& in, const ast::Expr& source, Level& level);
    Written write(const ast::ArrayComparison& comparison, const ast::Expr& source, Level& level);
    Written write(const ast::Cast& conversion, const ast::Expr& source, Level& level);
    Written write(const ast::Case& choice, const ast::Expr& source, Level& level);
    Written write(const ast::RowConstructor& row, const ast::Expr& source, Level& level);
    Written write(const ast::ArrayConstructor& array, const ast::Expr& source, Level& level);
    Written write(const ast::Subscript& subscript, const ast::Expr& source, Level& level);
    Written write(const ast::FieldAccess& access, const ast::Expr& source, Level& level);
    Written write(const ast::Collate& collate, const ast::Expr& source, Level& level);

    // declared.cpp
    /// Null for a call of a built-in function.
    const Object* routine_of(const ast::Call& call, const ast::Expr& source) const;
    /// Null unless the type is one.
    const Object* domain_named(const ast::TypeName& type) const;
    std::vector<Written> routine_arguments(const ast::Call& call, Level& level);
    /// Nothing unless it is `nextval` or its like, of a sequence that is named in place.
    std::optional<Written> sequence_call(const ast::Call& call, Level& level);

    // functions.cpp
    bool must_inline(const Object* routine) const;
    /// By place, in the types of its parameters.
    Columns placed_arguments(const Object& function, const ast::Call& call, Level& level);
    /// Runs `write` where names mean what they do in the function's body.
    std::string in_body(const Object& function, Columns arguments, const std::function<std::string()>& write);
    /// The body as a query with these columns. `guard` is what must hold for it to be called.
    std::string body_query(const ast::CreateFunction& function, const Schema& results,
                           const std::string& guard);
    std::string inlined_query(const Object& function, const ast::Call& call, const Schema& results,
                              Level& level);
    Written inlined_value(const Object& function, const ast::Call& call, const Type& result, Level& level);

    // subquery.cpp
    Written write(const ast::Subquery& subquery, const ast::Expr& source, Level& level);
    Level subquery_level(const ast::Subquery& subquery, Level& level, Correlation& correlation) const;
    /// Empty if a target without AnySubquery takes it as it is.
    static std::string obstacle_to(const ast::Subquery& subquery, const ast::Expr& source, const Level& inner,
                                   const Grammar& engine);

    // decorrelation.cpp
    /// The query's rows for each set of values that it reads from outside, with those as further columns.
    std::optional<std::string> decorrelated(const ast::Query& query, const Schema& results, Level& outer,
                                            Correlation& correlation);
    std::string decorrelated_select(const ast::Select& select, const Schema& results, Level& level);
    std::string total_for_each_key(const ast::Select& select, const Schema& results, Clauses parts,
                                   const std::string& keys, Level& level);
    /// What matches those further columns, under that alias, to the values outside.
    static std::vector<std::string> ties_to(const std::string& alias, const Correlation& correlation);
    std::optional<Written> joined_subquery(const ast::Subquery& subquery, Correlation correlation,
                                           Level& level);

    // call.cpp
    Written write(const ast::Operator& operation, const ast::Expr& source, Level& level);
    Written write(const ast::Call& call, const ast::Expr& source, Level& level);
    std::vector<Written> arguments(std::string_view name, const ast::Exprs& sources, const ast::Expr& whole,
                                   Level& level);
    /// Empty if it is spelled as in PostgreSQL. Throws if the grammar does not allow it.
    std::string spelled(std::string_view name, std::span<const Written> arguments, const Type& result);
    std::string plain_call(const ast::Call& call, const Object* routine, std::span<const Written> arguments,
                           Level& level);

    // times.cpp
    std::vector<Written> temporal_operands(const ast::Operator& operation, Level& level);
    /// A series of times as a query over one of numbers. Empty unless the target needs that, and it can be.
    std::string series_of_times(const ast::Expr& source, Level& level);
    /// The years or months of an `age`, with no interval on the way. Empty for any other call.
    std::string part_of_age(const ast::Call& call, const Type& result, Level& level);

    // aggregate.cpp
    /// Or a window function.
    Written aggregate(const ast::Call& call, const ast::Expr& source, const Object* routine, Level& level);
    std::string keyed_element(const ast::Call& call, const Written& value, Level& level);
    /// Nothing unless it is one that the target lacks, and that can be made from an array.
    std::optional<Written> from_array(const ast::Call& call, std::span<const Written> arguments,
                                      Level& level);

    // window.cpp
    WindowUse use_of(const ast::Call& call, const Level& level) const;
    bool takes_window(const Grammar& engine, const ast::Expr& source, const Level& level) const;
    std::string over(const ast::Call& call, const ast::Expr& source, Level& level);
    std::string frame(const ast::Frame& frame, Level& level);

    // window_joins.cpp
    std::string select_over_window_input(const ast::Select& select, const Schema& results, Level& level);
    /// Nothing for an expression that has window calls among its parts.
    std::optional<Written> over_window_input(const ast::Expr& source, Level& level);
    class WindowSubqueries;

    Job& job_;
    const Grammar& grammar_;
    BoundFacts facts_;
    std::string zone_ = "UTC";  ///< That the query is evaluated in.
    catalog::Bindings bindings_;
    std::vector<ObjectId> uses_;
    bool is_on_the_clock_ = true;  ///< Its times are the system timeline's.
    bool sorts_by_bytes_ = true;   ///< Text does that has no collation of its own.
    bool is_shifting_ = false;     ///< A constant interval is being added to a time, so it may have months.
    bool orders_fields_ = false;   ///< The rows that are being written are compared by order.
    std::vector<std::string> aliases_;  ///< Those in use, here and further out.
    std::set<std::string> table_names_;
    std::set<const ast::Expr*> top_row_numbers_;
    std::size_t own_reads_ = 0, outer_reads_ = 0;  ///< Of columns, by whether they are the query's own.
    Columns arguments_;                            ///< Of the function whose body is being written.
    /// Whether its windows wait for the watermark, and nothing that was written so far makes them.
    bool is_closing_ = false;
    bool has_closed_ = false;

    const Grammar* target_ = nullptr;  ///< In a round of rewriting, where `grammar_` is Tideline's own.
    bool is_first_round_ = false;
    bool is_copying_ = false;  ///< What is being written is left for a later round.
    bool has_rewritten_ = false;
};

}  // namespace tideline::exporting
