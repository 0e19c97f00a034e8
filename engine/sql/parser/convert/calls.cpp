// Function calls, with their ordering and windows.
#include "sql/parser/converter.h"

namespace tideline::sql::parser {

namespace {

/// The bits of WindowDef.frame_options, from PostgreSQL's parsenodes.h.
enum FrameOption : int {
    NonDefault = 0x1,
    RowsUnit = 0x4,
    GroupsUnit = 0x8,
    StartUnboundedPreceding = 0x20,
    StartUnboundedFollowing = 0x80,
    StartOffsetPreceding = 0x800,
    StartOffsetFollowing = 0x2000,
    ExcludeCurrentRow = 0x8000,
    ExcludeGroup = 0x10000,
    ExcludeTies = 0x20000,
};

/// Each bit for the end of a frame is one place above that for its start.
ast::FrameBound::Kind frame_bound_kind(int start_bits) {
    using Kind = ast::FrameBound::Kind;
    if (start_bits & StartUnboundedPreceding) return Kind::UnboundedPreceding;
    if (start_bits & StartUnboundedFollowing) return Kind::UnboundedFollowing;
    if (start_bits & StartOffsetPreceding) return Kind::Preceding;
    if (start_bits & StartOffsetFollowing) return Kind::Following;
    return Kind::CurrentRow;
}

}  // namespace

ast::ExprPtr Converter::call(const PgQuery__FuncCall& node) {
    const std::string name =
        builtin_name(PgNodes(node.funcname, node.n_funcname).last(std::min<std::size_t>(node.n_funcname, 2)));
    ast::Call call{.name = name,

                   .star = node.agg_star != 0,
                   .distinct = node.agg_distinct != 0,
                   .within_group = node.agg_within_group != 0,
                   .order_by = sort_keys({node.agg_order, node.n_agg_order}),
                   .filter = expression(node.agg_filter),
                   .schema = node.n_funcname > 1 ? node.funcname[node.n_funcname - 2]->string->sval : "",
                   .is_variadic = node.func_variadic != 0,
                   .position = locate(node.location)};
    take_arguments(node, call);
    if (node.over != nullptr) {
        ast::Window over = window(*node.over);
        // PostgreSQL keeps the `w` of a bare `OVER w` where a definition has its own name.
        if (!over.name.empty()) over.base = std::exchange(over.name, {});
        call.over = std::make_shared<const ast::Window>(std::move(over));
    }
    return make(node.location, std::move(call));
}

ast::ExprPtr Converter::plain_call(std::string_view name, PgNodes arguments, int location) {
    return make(location, ast::Call{std::string(name), expressions(arguments)});
}

ast::ExprPtr Converter::keyword_call(const PgQuery__SQLValueFunction& node) {
    // In the order of SQLValueFunctionOp, where a name is repeated for the form with a precision.
    constexpr std::array kNames{"current_date",      "current_time",    "current_time",  "current_timestamp",
                                "current_timestamp", "localtime",       "localtime",     "localtimestamp",
                                "localtimestamp",    "current_role",    "current_user",  "user",
                                "session_user",      "current_catalog", "current_schema"};
    ast::Call call{kNames.at(node.op - PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_DATE)};
    if (node.typmod >= 0) {
        call.arguments.push_back(
            make(node.location, ast::Literal{ast::Literal::Kind::Number, std::to_string(node.typmod)}));
    }
    return make(node.location, std::move(call));
}

ast::Window Converter::window(const PgQuery__WindowDef& node) {
    ast::Window window{.name = node.name,
                       .base = node.refname,
                       .partition_by = expressions({node.partition_clause, node.n_partition_clause}),
                       .order_by = sort_keys({node.order_clause, node.n_order_clause}),
                       .position = locate(node.location)};
    if (node.frame_options & NonDefault) window.frame = frame(node);
    return window;
}

ast::Frame Converter::frame(const PgQuery__WindowDef& node) {
    const int options = node.frame_options;
    ast::Frame frame{.start = {frame_bound_kind(options), expression(node.start_offset)},
                     .end = {frame_bound_kind(options >> 1), expression(node.end_offset)}};
    if (options & RowsUnit) frame.unit = ast::Frame::Unit::Rows;
    if (options & GroupsUnit) frame.unit = ast::Frame::Unit::Groups;
    if (options & ExcludeCurrentRow) frame.exclusion = ast::Frame::Exclusion::CurrentRow;
    if (options & ExcludeGroup) frame.exclusion = ast::Frame::Exclusion::Group;
    if (options & ExcludeTies) frame.exclusion = ast::Frame::Exclusion::Ties;
    return frame;
}

std::vector<ast::SortKey> Converter::sort_keys(PgNodes nodes, PgNodes items) {
    std::vector<ast::SortKey> keys;
    for (const PgNode* node : nodes) {
        const PgQuery__SortBy& sort = *node->sort_by;
        ast::SortKey key{this->key(*sort.node, items), sort.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_DESC};
        if (sort.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_USING) {
            const std::string symbol = builtin_name({sort.use_op, sort.n_use_op});
            if (symbol != "<" && symbol != ">") refuse("ORDER BY … USING " + symbol, sort.location);
            key.descending = symbol == ">";
        }
        key.nulls_first = sort.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT
                              ? key.descending
                              : sort.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST;
        keys.push_back(std::move(key));
    }
    return keys;
}

}  // namespace tideline::sql::parser
