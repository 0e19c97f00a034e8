// Scalar expressions as written. Names are unresolved and nothing has a type yet.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tideline::sql::ast {

/// A byte offset into the statement's text.
using Position = std::optional<std::size_t>;

struct Expr;
struct Query;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;
using QueryPtr = std::shared_ptr<const Query>;

struct TypeName {
    std::string name;  ///< As PostgreSQL's grammar gives it, without its schema: "int4", "varchar".
    std::vector<std::int32_t> modifiers;
    bool array = false;
    Position position;
    std::string schema{};
};

struct SortKey {
    ExprPtr value;
    bool descending = false;
    bool nulls_first = false;  ///< With the default for the direction filled in.
};

struct FrameBound {
    enum class Kind : std::uint8_t {
        UnboundedPreceding,
        Preceding,
        CurrentRow,
        Following,
        UnboundedFollowing
    };
    Kind kind;
    ExprPtr offset;
};

struct Frame {
    enum class Unit : std::uint8_t { Rows, Range, Groups };
    enum class Exclusion : std::uint8_t { None, CurrentRow, Group, Ties };
    Unit unit = Unit::Range;
    FrameBound start{FrameBound::Kind::UnboundedPreceding};
    FrameBound end{FrameBound::Kind::CurrentRow};
    Exclusion exclusion = Exclusion::None;
};

struct Window {
    std::string name;  ///< What a WINDOW clause calls it.
    std::string base;  ///< The `w` of `OVER w` or `OVER (w …)`.
    Exprs partition_by;
    std::vector<SortKey> order_by;
    std::optional<Frame> frame;
    Position position;
};

struct Literal {
    /// A Number is any numeral, with its sign. A Boolean's text is "true" or "false".
    enum class Kind : std::uint8_t { Null, Boolean, Number, String };
    Kind kind = Kind::Null;
    std::string text;
};

/// `a`, `t.a` or `s.t.a`; with `star`, `*` or `t.*`.
struct ColumnRef {
    std::vector<std::string> names;
    bool star = false;
};

struct Parameter {
    std::size_t number;  ///< From 1.
};

/// `DEFAULT`, in an INSERT or UPDATE.
struct Default {};

/// Prefix if it has one operand. LIKE, ILIKE and SIMILAR TO arrive as PostgreSQL's `~~`, `~~*` and `~`.
struct Operator {
    std::string symbol;
    Exprs operands;
};

struct Logical {
    enum class Kind : std::uint8_t { And, Or, Not };
    Kind kind;
    Exprs operands;
};

/// `x IS [NOT] NULL`, and the like.
struct Test {
    enum class Kind : std::uint8_t { Null, True, False, Unknown };
    Kind kind;
    bool negated = false;
    ExprPtr operand;
};

struct IsDistinct {
    ExprPtr left, right;
    bool negated = false;
};

struct Between {
    ExprPtr operand, low, high;
    bool negated = false;
    bool symmetric = false;
};

struct InList {
    ExprPtr operand;
    Exprs list;
    bool negated = false;
};

/// `operand symbol ANY (array)`, or ALL.
struct ArrayComparison {
    std::string symbol;
    bool all = false;
    ExprPtr operand, array;
};

/// Also COALESCE, NULLIF, GREATEST, LEAST, GROUPING and keywords such as CURRENT_DATE, in lower case.
struct Call {
    std::string name;  ///< Without `pg_catalog.`; another schema stays, with its dot.
    Exprs arguments;
    bool star = false;
    bool distinct = false;
    bool within_group = false;
    std::vector<SortKey> order_by;
    ExprPtr filter;
    std::shared_ptr<const Window> over;
    std::string schema{};  ///< As written, even if it is `pg_catalog`.
    std::vector<std::string>
        argument_names{};      ///< Of the last arguments, unless a built-in function has them.
    bool is_variadic = false;  ///< The last argument is an array that stands for its elements.
    Position position{};       ///< Of its name.
};

struct Cast {
    ExprPtr operand;
    TypeName type;
};

struct Case {
    struct Arm {
        ExprPtr when, then;
    };
    ExprPtr operand;  ///< Null in a searched CASE.
    std::vector<Arm> arms;
    ExprPtr otherwise;
};

struct Subquery {
    /// `IN` is `= ANY`, and `NOT IN` is that under a NOT.
    enum class Kind : std::uint8_t { Scalar, Exists, Any, All, Array };
    Kind kind;
    QueryPtr query;
    ExprPtr operand;
    std::string symbol;
};

struct RowConstructor {
    Exprs fields;
};

struct ArrayConstructor {
    Exprs elements;
};

/// `operand[lower]`, or the slice `operand[lower:upper]`, where either may be left out.
struct Subscript {
    ExprPtr operand, lower, upper;
    bool slice = false;
};

/// `(operand).name`; an empty name stands for `*`.
struct FieldAccess {
    ExprPtr operand;
    std::string name;
};

struct Collate {
    ExprPtr operand;
    std::string collation;
};

struct Expr {
    template <class Node>
    const Node* as() const {
        return std::get_if<Node>(&node);
    }

    std::variant<Literal, ColumnRef, Parameter, Default, Operator, Logical, Test, IsDistinct, Between, InList,
                 ArrayComparison, Call, Cast, Case, Subquery, RowConstructor, ArrayConstructor, Subscript,
                 FieldAccess, Collate>
        node;
    Position position;
    /// For a key of GROUP BY, ORDER BY or DISTINCT ON, the place of the select item that it writes out again.
    std::optional<std::size_t> repeats;
};

}  // namespace tideline::sql::ast
