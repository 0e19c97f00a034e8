// INSERT, UPDATE, DELETE and COPY.
#include "sql/parser/converter.h"

namespace tideline::sql::parser {

template <class Write, class PgStatement>
Write Converter::write(const PgStatement& node) {
    Write write;
    write.with = with(node.with_clause);
    write.returning = select_items({node.returning_list, node.n_returning_list});
    write.table = relation(*node.relation);
    if (node.relation->alias != nullptr) write.alias = node.relation->alias->aliasname;
    return write;
}

ast::Insert Converter::insert(const PgQuery__InsertStmt& node) {
    auto insert = write<ast::Insert>(node);
    if (node.override == PG_QUERY__OVERRIDING_KIND__OVERRIDING_USER_VALUE) refuse("OVERRIDING USER VALUE");
    insert.overrides_system_value = node.override == PG_QUERY__OVERRIDING_KIND__OVERRIDING_SYSTEM_VALUE;
    for (const PgNode* column : PgNodes(node.cols, node.n_cols))
        insert.columns.push_back(target_column(*column->res_target));
    if (!is_absent(node.select_stmt)) insert.source = query(*node.select_stmt);
    if (node.on_conflict_clause != nullptr) insert.on_conflict = on_conflict(*node.on_conflict_clause);
    return insert;
}

ast::Update Converter::update(const PgQuery__UpdateStmt& node) {
    auto update = write<ast::Update>(node);
    update.assignments = assignments({node.target_list, node.n_target_list});
    update.from = from_items({node.from_clause, node.n_from_clause});
    update.where = expression(node.where_clause);
    return update;
}

ast::Delete Converter::deletion(const PgQuery__DeleteStmt& node) {
    auto deletion = write<ast::Delete>(node);
    deletion.from = from_items({node.using_clause, node.n_using_clause});
    deletion.where = expression(node.where_clause);
    return deletion;
}

ast::OnConflict Converter::on_conflict(const PgQuery__OnConflictClause& node) {
    ast::OnConflict result;
    if (const PgQuery__InferClause* target = node.infer) {
        locate(target->location);
        result.constraint = target->conname;
        for (const PgNode* element : PgNodes(target->index_elems, target->n_index_elems))
            result.key.push_back(index_element(*element->index_elem));
        result.key_condition = expression(target->where_clause);
    } else if (node.n_target_list > 0) {
        throw Error(sqlstate::kSyntaxError,
                    "ON CONFLICT DO UPDATE requires inference specification or constraint name")
            .with_hint("For example, ON CONFLICT (column_name).")
            .at(locate(node.location));
    }
    result.assignments = assignments({node.target_list, node.n_target_list});
    result.where = expression(node.where_clause);
    return result;
}

ast::Name Converter::target_column(const PgQuery__ResTarget& target) {
    if (target.n_indirection > 0) refuse("assigning to part of a column", target.location);
    return {"", target.name, locate(target.location)};
}

std::vector<ast::Assignment> Converter::assignments(PgNodes targets) {
    std::vector<ast::Assignment> result;
    for (const PgNode* target : targets) {
        ast::Name column = target_column(*target->res_target);
        const PgNode* value = target->res_target->val;
        if (value->node_case == PG_QUERY__NODE__NODE_MULTI_ASSIGN_REF) {
            const PgQuery__MultiAssignRef& part = *value->multi_assign_ref;
            if (part.source->node_case != PG_QUERY__NODE__NODE_ROW_EXPR)
                refuse("assigning several columns from a subquery");
            const PgQuery__RowExpr& row = *part.source->row_expr;
            if (std::cmp_not_equal(row.n_args, part.ncolumns)) {
                throw Error(sqlstate::kSyntaxError, "number of columns does not match number of values")
                    .at(locate(row.location));
            }
            value = row.args[part.colno - 1];
        }
        result.push_back({std::move(column), expression(value)});
    }
    return result;
}

ast::CopyFrom Converter::copy(const PgQuery__CopyStmt& copy) {
    ast::CopyFrom result{relation(*copy.relation)};
    if (copy.is_program) refuse("COPY with PROGRAM");
    if (!is_absent(copy.where_clause)) refuse("COPY with WHERE");
    for (std::string& column : strings_of({copy.attlist, copy.n_attlist}))
        result.columns.push_back({"", std::move(column), locate()});
    if (*copy.filename != '\0') result.path = copy.filename;
    for (const PgNode* node : PgNodes(copy.options, copy.n_options)) {
        const PgQuery__DefElem& option = *node->def_elem;
        result.options.push_back({option.defname, setting_text(option.arg), locate(option.location)});
    }
    return result;
}

}  // namespace tideline::sql::parser
