// Constants, names, casts and constructors, and the dispatch over all expressions.
#include "core/values/times/interval.h"
#include "sql/parser/converter.h"

namespace tideline::sql::parser {

ast::Literal literal_of(const PgQuery__AConst& constant) {
    using Kind = ast::Literal::Kind;
    switch (constant.val_case) {
        case PG_QUERY__A__CONST__VAL_IVAL: return {Kind::Number, std::to_string(constant.ival->ival)};
        case PG_QUERY__A__CONST__VAL_FVAL: return {Kind::Number, constant.fval->fval};
        case PG_QUERY__A__CONST__VAL_BOOLVAL:
            return {Kind::Boolean, constant.boolval->boolval ? "true" : "false"};
        case PG_QUERY__A__CONST__VAL_SVAL: return {Kind::String, constant.sval->sval};
        default: return {};
    }
}

ast::ExprPtr Converter::expression(const PgNode* node) {
    if (is_absent(node)) return nullptr;
    switch (node->node_case) {
        case PG_QUERY__NODE__NODE_A_CONST: return constant(*node->a_const);
        case PG_QUERY__NODE__NODE_COLUMN_REF: return column(*node->column_ref);
        case PG_QUERY__NODE__NODE_A_EXPR: return operation(*node->a_expr);
        case PG_QUERY__NODE__NODE_BOOL_EXPR: return logical(*node->bool_expr);
        case PG_QUERY__NODE__NODE_BOOLEAN_TEST: return boolean_test(*node->boolean_test);
        case PG_QUERY__NODE__NODE_SUB_LINK: return subquery(*node->sub_link);
        case PG_QUERY__NODE__NODE_FUNC_CALL: return call(*node->func_call);
        case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION: return keyword_call(*node->sqlvalue_function);
        case PG_QUERY__NODE__NODE_TYPE_CAST: return cast(*node->type_cast);
        case PG_QUERY__NODE__NODE_CASE_EXPR: return case_expression(*node->case_expr);
        case PG_QUERY__NODE__NODE_A_INDIRECTION: return indirection(*node->a_indirection);
        case PG_QUERY__NODE__NODE_SET_TO_DEFAULT: return make(node->set_to_default->location, ast::Default{});
        case PG_QUERY__NODE__NODE_PARAM_REF: {
            const auto& parameter = *node->param_ref;
            if (parameter.number < 1) {
                throw Error(sqlstate::kUndefinedParameter, "there is no parameter ${}", parameter.number)
                    .at(locate(parameter.location));
            }
            return make(parameter.location, ast::Parameter{static_cast<std::size_t>(parameter.number)});
        }
        case PG_QUERY__NODE__NODE_NULL_TEST: {
            const auto& test = *node->null_test;
            const bool negated = test.nulltesttype == PG_QUERY__NULL_TEST_TYPE__IS_NOT_NULL;
            return make(test.location, ast::Test{ast::Test::Kind::Null, negated, expression(test.arg)});
        }
        case PG_QUERY__NODE__NODE_COALESCE_EXPR: {
            const auto& call = *node->coalesce_expr;
            return plain_call("coalesce", {call.args, call.n_args}, call.location);
        }
        case PG_QUERY__NODE__NODE_MIN_MAX_EXPR: {
            const auto& call = *node->min_max_expr;
            const bool least = call.op == PG_QUERY__MIN_MAX_OP__IS_LEAST;
            return plain_call(least ? "least" : "greatest", {call.args, call.n_args}, call.location);
        }
        case PG_QUERY__NODE__NODE_GROUPING_FUNC: {
            const auto& call = *node->grouping_func;
            return plain_call("grouping", {call.args, call.n_args}, call.location);
        }
        case PG_QUERY__NODE__NODE_ROW_EXPR: {
            const auto& row = *node->row_expr;
            return make(row.location, ast::RowConstructor{expressions({row.args, row.n_args})});
        }
        case PG_QUERY__NODE__NODE_A_ARRAY_EXPR: {
            const auto& array = *node->a_array_expr;
            return make(array.location,
                        ast::ArrayConstructor{expressions({array.elements, array.n_elements})});
        }
        case PG_QUERY__NODE__NODE_COLLATE_CLAUSE: {
            const auto& clause = *node->collate_clause;
            return make(clause.location, ast::Collate{expression(clause.arg),
                                                      builtin_name({clause.collname, clause.n_collname})});
        }
        case PG_QUERY__NODE__NODE_CURRENT_OF_EXPR: refuse("WHERE CURRENT OF");
        case PG_QUERY__NODE__NODE_XML_EXPR: refuse("XML", node->xml_expr->location);
        case PG_QUERY__NODE__NODE_XML_SERIALIZE: refuse("XML", node->xml_serialize->location);
        default: refuse("this kind of expression");
    }
}

ast::Exprs Converter::expressions(PgNodes nodes) {
    ast::Exprs converted;
    converted.reserve(nodes.size());
    for (const PgNode* node : nodes) converted.push_back(expression(node));
    return converted;
}

ast::ExprPtr Converter::constant(const PgQuery__AConst& constant) {
    if (constant.val_case == PG_QUERY__A__CONST__VAL_BSVAL) refuse("a bit string", constant.location);
    return make(constant.location, literal_of(constant));
}

ast::ExprPtr Converter::column(const PgQuery__ColumnRef& column) {
    const PgNodes fields(column.fields, column.n_fields);
    const bool star = fields.back()->node_case == PG_QUERY__NODE__NODE_A_STAR;
    return make(column.location,
                ast::ColumnRef{strings_of(star ? fields.first(fields.size() - 1) : fields), star});
}

ast::ExprPtr Converter::case_expression(const PgQuery__CaseExpr& node) {
    ast::Case result{.operand = expression(node.arg)};
    for (const PgNode* arm : PgNodes(node.args, node.n_args)) {
        result.arms.push_back({expression(arm->case_when->expr), expression(arm->case_when->result)});
    }
    result.otherwise = expression(node.defresult);
    return make(node.location, std::move(result));
}

ast::ExprPtr Converter::indirection(const PgQuery__AIndirection& node) {
    ast::ExprPtr result = expression(node.arg);
    for (const PgNode* step : PgNodes(node.indirection, node.n_indirection)) {
        if (step->node_case == PG_QUERY__NODE__NODE_A_INDICES) {
            const auto& indices = *step->a_indices;
            ast::Subscript subscript{result, expression(indices.lidx), expression(indices.uidx),
                                     indices.is_slice != 0};
            // PostgreSQL keeps a lone subscript as the upper bound.
            if (!subscript.slice) std::swap(subscript.lower, subscript.upper);
            result = make(-1, std::move(subscript));
        } else {
            const bool star = step->node_case == PG_QUERY__NODE__NODE_A_STAR;
            result = make(-1, ast::FieldAccess{result, star ? "" : step->string->sval});
        }
    }
    return result;
}

ast::ExprPtr Converter::cast(const PgQuery__TypeCast& node) {
    return make(node.location, ast::Cast{expression(node.arg), type_name(*node.type_name)});
}

ast::TypeName Converter::type_name(const PgQuery__TypeName& type) {
    const std::vector<std::string> names = strings_of({type.names, type.n_names});
    ast::TypeName result{names.back(),
                         {},
                         type.n_array_bounds > 0,
                         locate(type.location),
                         names.size() > 1 ? names[names.size() - 2] : ""};
    if (type.pct_type) refuse("%TYPE");
    for (const PgNode* modifier : PgNodes(type.typmods, type.n_typmods)) {
        // An extension's type may have names for modifiers, as in geometry(Point). It is opaque, and so keeps
        // none.
        if (modifier->node_case == PG_QUERY__NODE__NODE_COLUMN_REF && result.schema != "pg_catalog") continue;
        if (modifier->node_case != PG_QUERY__NODE__NODE_A_CONST ||
            modifier->a_const->val_case != PG_QUERY__A__CONST__VAL_IVAL) {
            throw Error(sqlstate::kSyntaxError, "type modifiers must be integer constants")
                .at(result.position);
        }
        result.modifiers.push_back(modifier->a_const->ival->ival);
    }
    // An interval's first modifier is a mask of its fields, as in `INTERVAL '1' DAY`.
    if (result.name == "interval" && result.modifiers == std::vector{interval_field::kAll})
        result.modifiers.clear();
    return result;
}

}  // namespace tideline::sql::parser
