// Writes a parsed query in a target's grammar.
//
// It leaves the target as little as possible to work out: stars are expanded, every column is qualified and
// every result named, USING becomes ON, and positions in GROUP BY become expressions.
#pragma once

#include "export/query/bound_facts.h"
#include "export/query/grammar.h"

namespace tideline::exporting {

class QueryWriter {
public:
    QueryWriter(Job& job, const Grammar& grammar) : job_(job), grammar_(grammar) {}

    std::string view(const Object& view);
    /// For a check, a default or an index's key. `holder` has the text, if the relation does not.
    Written over_columns(const ast::Expr& source, const Object& relation, const Object* holder = nullptr);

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
    };

    struct Scope {
        void add(const Scope& other);

        std::vector<Range> ranges;
        Columns columns;  ///< As `*` lists them.
    };

    struct CommonTable {
        std::string name;
        Schema columns;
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
        bool is_simple_subquery = false;
        bool is_scalar = false;
        bool may_correlate = false;
        bool is_correlated = false;
        std::size_t correlations = 0;  ///< How often subqueries have read its columns.
        const ast::Expr* whole_condition = nullptr;
        bool is_negated = false;  ///< That condition is under NOT.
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

    // query.cpp
    std::string query(const ast::Query& query, const Schema& results, Level level);
    std::string nested(const ast::Query& query, const Schema& results, Level& parent);
    Schema results_of(const ast::Query& query, std::span<const std::string> names = {}) const;
    std::string with(const ast::With& with, Level& level);
    std::string values(const ast::Values& values, const Schema& results, Level& level);
    std::string set_operation(const ast::SetOperation& operation, const Schema& results, Level& level);
    std::string order_and_limit(const ast::Query& query, const Outputs& outputs, Level& level,
                                std::span<const std::string> unique_by);
    std::string direction(const ast::SortKey& key) const;
    std::string count(const ast::Expr& source, Level& level);
    void allow_top_rows(const ast::Query& query);

    // select.cpp
    std::string select(const ast::Select& select, const Schema& results, Level& level);
    Outputs outputs(const ast::Select& select, const Schema& results, Level& level);
    Key key(const ast::Expr& source, const Outputs& outputs, Level& level, bool prefers_inputs = false);
    std::string where(const ast::Expr& condition, Level& level);
    std::string grouping(const ast::Grouping& element, const Outputs& outputs, Level& level,
                         std::vector<std::string>& keys);
    std::string group_by(const ast::Select& select, const Outputs& outputs, Level& level,
                         std::vector<std::string>& keys);
    std::string first_of_each(const ast::Select& select, const Outputs& outputs, const std::string& rest,
                              Level& level);
    std::string select_list(const Outputs& outputs) const;

    // from.cpp
    std::string from(const ast::Select& select, Level& level);
    std::string from_item(const ast::FromItem& item, Level& level, const Scope& lateral, Scope& made);
    std::string named(const ast::Name& name, const ast::FromItem& item, Level& level, Scope& made);
    std::string functions(const ast::FunctionTable& table, const ast::FromItem& item, Level& beside,
                          Scope& made);
    std::string join(const ast::Join& join, Level& level, const Scope& lateral, Scope& made);
    std::vector<std::string> join_using(const ast::Join& join, const Scope& left, const Scope& right,
                                        Scope& made);
    std::string add_range(const std::string& name, const ast::FromItem& item, const Schema& written,
                          Scope& made, const Object* relation = nullptr);
    Written column(const ast::ColumnRef& reference, Level& level) const;
    static const Range& range(const std::string& name, const Level& level);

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
    /// Null for a call of a built-in function. Of several with one name, it may be any.
    const Object* routine_of(const ast::Call& call, const ast::Expr& source) const;
    /// Null unless the type is one.
    const Object* domain_named(const ast::TypeName& type) const;
    std::vector<Written> routine_arguments(const ast::Call& call, Level& level);
    /// Nothing unless it is `nextval` or its like, of a sequence that is named in place.
    std::optional<Written> sequence_call(const ast::Call& call, Level& level);

    // subquery.cpp
    Written write(const ast::Subquery& subquery, const ast::Expr& source, Level& level);
    Level subquery_level(const ast::Subquery& subquery, const ast::Expr& source, Level& level) const;

    // call.cpp
    Written write(const ast::Operator& operation, const ast::Expr& source, Level& level);
    Written write(const ast::Call& call, const ast::Expr& source, Level& level);
    std::vector<Written> arguments(std::string_view name, const ast::Exprs& sources, const ast::Expr& whole,
                                   Level& level);
    std::vector<Written> temporal_operands(const ast::Operator& operation, Level& level);
    /// Empty if it is spelled as in PostgreSQL. Throws if the grammar does not allow it.
    std::string_view spelling(std::string_view name, std::span<const Written> arguments, const Type& result);
    std::string plain_call(const ast::Call& call, const Object* routine, std::span<const Written> arguments,
                           Level& level);
    std::string sort_keys(const std::vector<ast::SortKey>& keys, Level& level);
    std::string over(const ast::Call& call, const ast::Expr& source, Level& level);
    std::string frame(const ast::Frame& frame, Level& level);

    Job& job_;
    const Grammar& grammar_;
    BoundFacts facts_;
    std::string zone_ = "UTC";  ///< That the query is evaluated in.
    catalog::Bindings bindings_;
    std::vector<ObjectId> uses_;
    bool is_on_the_clock_ = true;       ///< Its times are the system timeline's.
    std::vector<std::string> aliases_;  ///< Those in use, here and further out.
    std::set<std::string> table_names_;
    std::set<const ast::Expr*> top_row_numbers_;
};

std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");
/// In parentheses, on lines of its own.
std::string enclosed(std::string_view query);
std::string indented(std::string_view lines);
/// What a condition joins with AND.
std::vector<const ast::Expr*> conjuncts_of(const ast::Expr& condition);
/// `name`, or else the first of `name_2`, `name_3`, … that is not taken.
std::string unused_name(const std::string& name, const std::function<bool(const std::string&)>& is_taken);

}  // namespace tideline::exporting
