// Queries as written.
#pragma once

#include <array>

#include "sql/ast/expression.h"

namespace tideline::sql::ast {

struct Name {
    std::string schema;  ///< Empty if not given.
    std::string name;
    Position position;
    bool is_only = false;  ///< It follows ONLY.
};

struct Alias {
    std::string name;  ///< Empty if there is no alias.
    std::vector<std::string> columns;
};

struct FromItem;
using FromPtr = std::shared_ptr<const FromItem>;

struct DerivedTable {
    QueryPtr query;
    bool lateral = false;
};

/// One call, or the several of `ROWS FROM (…)`. Each is an Expr that holds a Call.
struct FunctionTable {
    Exprs calls;
    bool with_ordinality = false;
    std::vector<std::pair<std::string, TypeName>> columns{};  ///< As in `AS r (a int, b text)`.
};

/// `TUMBLE(input, time, arguments…)`, and likewise HOP and SESSION.
struct WindowTable {
    enum class Kind : std::uint8_t { Tumble, Hop, Session };
    static constexpr std::array<std::string_view, 3> kNames{"tumble", "hop", "session"};

    Kind kind = Kind::Tumble;
    FromPtr input;
    ExprPtr time;
    Exprs arguments;
    Position position;
};

/// An Inner join with no condition is a CROSS JOIN.
struct Join {
    enum class Kind : std::uint8_t { Inner, Left, Right, Full };
    Kind kind = Kind::Inner;
    FromPtr left, right;
    ExprPtr on;
    std::vector<std::string> using_columns;
    std::string using_alias;
    bool natural = false;
    bool is_as_of = false;
};

struct FromItem {
    std::variant<Name, DerivedTable, FunctionTable, WindowTable, Join> node;
    Alias alias;
    Position position;
};

struct SelectItem {
    ExprPtr value;
    std::string alias;
};

/// One element of GROUP BY.
struct Grouping {
    /// A List is one expression, several in parentheses, or `()`. The other kinds have `children`.
    enum class Kind : std::uint8_t { List, Rollup, Cube, Sets };
    Kind kind = Kind::List;
    Exprs values;
    std::vector<Grouping> children;
};

struct Select {
    bool distinct = false;  ///< Plain DISTINCT, without ON.
    Exprs distinct_on;
    std::vector<SelectItem> items;
    std::vector<FromPtr> from;
    ExprPtr where;
    std::vector<Grouping> group_by;
    bool group_by_distinct = false;
    ExprPtr having;
    std::vector<Window> windows;
};

struct Values {
    std::vector<Exprs> rows;
};

struct SetOperation {
    enum class Kind : std::uint8_t { Union, Intersect, Except };
    Kind kind;
    bool all = false;
    QueryPtr left, right;
};

struct Statement;

struct CommonTable {
    Alias alias;
    QueryPtr query;
    Position position;
    std::shared_ptr<const Statement> write{};  ///< An INSERT, UPDATE or DELETE, in place of the query.
};

struct With {
    std::vector<CommonTable> tables;
    bool recursive = false;
};

struct Query {
    With with;
    std::variant<Select, Values, SetOperation> body;
    std::vector<SortKey> order_by;
    ExprPtr limit, offset;
    bool with_ties = false;
    std::shared_ptr<const std::string> text{};  ///< The statement that its positions are in.
    bool emits_on_close = false;                ///< Only that of a materialized view can.
};

/// Where the first name or value in it is.
Position start_of(const Query& query);
Position start_of(const FromItem& item);

}  // namespace tideline::sql::ast
