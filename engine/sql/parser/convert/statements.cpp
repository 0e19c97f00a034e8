// Transactions and settings, and the dispatch over PostgreSQL's own statements.
#include "expr/scalars/quoting.h"
#include "sql/parser/converter.h"

namespace tideline::sql::parser {

std::optional<StatementNode> Converter::statement() {
    return statement(root());
}

/// One that is part of another, whose text it shares.
std::shared_ptr<const ast::Statement> Converter::inner_statement(const PgNode& node) {
    if (auto inner = statement(node))
        return std::make_shared<const ast::Statement>(
            ast::Statement{std::move(*inner), std::string(excerpt_.statement())});
    refuse("MERGE");
}

std::vector<ast::Name> Converter::relations(PgNodes nodes) {
    std::vector<ast::Name> names;
    for (const PgNode* node : nodes) names.push_back(relation(*node->range_var));
    return names;
}

/// There is one user, who may do anything, and nothing is locked, analysed or vacuumed.
std::optional<ast::Inert> Converter::inert(const PgNode& node) {
    switch (node.node_case) {
        case PG_QUERY__NODE__NODE_GRANT_STMT:
            return ast::Inert{node.grant_stmt->is_grant ? "GRANT" : "REVOKE"};
        case PG_QUERY__NODE__NODE_GRANT_ROLE_STMT:
            return ast::Inert{node.grant_role_stmt->is_grant ? "GRANT ROLE" : "REVOKE ROLE"};
        case PG_QUERY__NODE__NODE_ALTER_DEFAULT_PRIVILEGES_STMT:
            return ast::Inert{"ALTER DEFAULT PRIVILEGES"};
        case PG_QUERY__NODE__NODE_CREATE_STATS_STMT: return ast::Inert{"CREATE STATISTICS"};
        case PG_QUERY__NODE__NODE_REINDEX_STMT: return ast::Inert{"REINDEX"};
        case PG_QUERY__NODE__NODE_CLUSTER_STMT: return ast::Inert{"CLUSTER"};
        case PG_QUERY__NODE__NODE_VACUUM_STMT:
            return ast::Inert{node.vacuum_stmt->is_vacuumcmd ? "VACUUM" : "ANALYZE"};
        case PG_QUERY__NODE__NODE_UNLISTEN_STMT: return ast::Inert{"UNLISTEN", false};
        case PG_QUERY__NODE__NODE_REFRESH_MAT_VIEW_STMT:
            if (node.refresh_mat_view_stmt->skip_data) refuse("REFRESH with no data");
            return ast::Inert{
                "REFRESH MATERIALIZED VIEW", false, {relation(*node.refresh_mat_view_stmt->relation)}};
        case PG_QUERY__NODE__NODE_LOCK_STMT:
            return ast::Inert{"LOCK TABLE", node.lock_stmt->mode > 1,
                              relations({node.lock_stmt->relations, node.lock_stmt->n_relations})};
        default: return {};
    }
}

std::optional<StatementNode> Converter::statement(const PgNode& node) {
    switch (node.node_case) {
        case PG_QUERY__NODE__NODE_SELECT_STMT: return ast::SelectStatement{query(node)};
        case PG_QUERY__NODE__NODE_INSERT_STMT: return insert(*node.insert_stmt);
        case PG_QUERY__NODE__NODE_UPDATE_STMT: return update(*node.update_stmt);
        case PG_QUERY__NODE__NODE_DELETE_STMT: return deletion(*node.delete_stmt);
        case PG_QUERY__NODE__NODE_ALTER_TABLE_STMT: return alter_table(*node.alter_table_stmt);
        case PG_QUERY__NODE__NODE_RENAME_STMT: return rename_in_table(*node.rename_stmt);
        case PG_QUERY__NODE__NODE_TRANSACTION_STMT: return transaction(*node.transaction_stmt);
        case PG_QUERY__NODE__NODE_VARIABLE_SET_STMT: return set_variable(*node.variable_set_stmt);
        case PG_QUERY__NODE__NODE_VARIABLE_SHOW_STMT: return ast::ShowVariable{node.variable_show_stmt->name};
        case PG_QUERY__NODE__NODE_CLOSE_PORTAL_STMT:
            return ast::CloseCursor{node.close_portal_stmt->portalname};
        case PG_QUERY__NODE__NODE_DEALLOCATE_STMT: return ast::Deallocate{node.deallocate_stmt->name};
        case PG_QUERY__NODE__NODE_DISCARD_STMT:
            return ast::Discard{static_cast<ast::Discard::What>(node.discard_stmt->target -
                                                                PG_QUERY__DISCARD_MODE__DISCARD_ALL)};
        case PG_QUERY__NODE__NODE_TRUNCATE_STMT: {
            const PgQuery__TruncateStmt& truncate = *node.truncate_stmt;
            return ast::Truncate{relations({truncate.relations, truncate.n_relations}),
                                 truncate.restart_seqs != 0,
                                 truncate.behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE};
        }
        case PG_QUERY__NODE__NODE_CONSTRAINTS_SET_STMT: {
            const PgQuery__ConstraintsSetStmt& set = *node.constraints_set_stmt;
            return ast::SetConstraints{relations({set.constraints, set.n_constraints}), set.deferred != 0};
        }
        case PG_QUERY__NODE__NODE_PREPARE_STMT: {
            ast::Prepare prepare{node.prepare_stmt->name, {}, inner_statement(*node.prepare_stmt->query)};
            for (const PgNode* type : PgNodes(node.prepare_stmt->argtypes, node.prepare_stmt->n_argtypes))
                prepare.types.push_back(type_name(*type->type_name));
            return prepare;
        }
        case PG_QUERY__NODE__NODE_EXECUTE_STMT:
            return ast::Execute{node.execute_stmt->name,
                                expressions({node.execute_stmt->params, node.execute_stmt->n_params})};
        default: return inert(node);
    }
}

ast::TransactionControl Converter::transaction(const PgQuery__TransactionStmt& node) {
    using Kind = ast::TransactionControl::Kind;
    constexpr std::array kKinds{Kind::Begin,     Kind::Begin,   Kind::Commit,    Kind::Rollback,
                                Kind::Savepoint, Kind::Release, Kind::RollbackTo};
    const std::size_t index = node.kind - PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_BEGIN;
    if (index >= kKinds.size()) refuse("two-phase commit");
    if (node.chain) refuse("AND CHAIN");
    ast::TransactionControl control{.kind = kKinds.at(index), .savepoint = node.savepoint_name};
    // Any isolation level is granted: every transaction is serializable, which satisfies them all.
    for (const PgNode* option : PgNodes(node.options, node.n_options)) {
        if (option->def_elem->defname == std::string_view("transaction_read_only")) {
            control.read_only = setting_text(option->def_elem->arg) == "1";
        }
    }
    return control;
}

ast::SetVariable Converter::set_variable(const PgQuery__VariableSetStmt& node) {
    ast::SetVariable set{.name = node.name, .local = node.is_local != 0};
    const PgNodes values(node.args, node.n_args);
    switch (node.kind) {
        case PG_QUERY__VARIABLE_SET_KIND__VAR_RESET_ALL: set.name = "all"; break;
        case PG_QUERY__VARIABLE_SET_KIND__VAR_SET_CURRENT: refuse("SET … FROM CURRENT");
        case PG_QUERY__VARIABLE_SET_KIND__VAR_SET_MULTI:
            if (set.name == "TRANSACTION SNAPSHOT") refuse("SET TRANSACTION SNAPSHOT");
            for (const PgNode* option : values) {
                const std::string name = option->def_elem->defname;
                const bool is_local = set.name == "TRANSACTION";
                // Only under its other name does "serializable" mean what it does in PostgreSQL.
                const bool is_default = !is_local || name == "transaction_isolation";
                set.others.push_back(
                    {(is_default ? "default_" : "") + name, setting_text(option->def_elem->arg), is_local});
            }
            set.name = set.others.back().name;
            set.value = set.others.back().value;
            set.local = set.others.back().local;
            set.others.pop_back();
            break;
        default:
            for (const PgNode* value : values)
                set.value = (set.value ? *set.value + ", " : "") +
                            (set.name == "search_path" ? expr::quote_name_if_needed(setting_text(value))
                                                       : setting_text(value));
    }
    return set;
}

std::string Converter::setting_text(const PgNode* node) {
    if (is_absent(node)) return "true";
    switch (node->node_case) {
        case PG_QUERY__NODE__NODE_A_CONST: return literal_of(*node->a_const).text;
        case PG_QUERY__NODE__NODE_STRING: return node->string->sval;
        case PG_QUERY__NODE__NODE_INTEGER: return std::to_string(node->integer->ival);
        case PG_QUERY__NODE__NODE_FLOAT: return node->float_->fval;
        case PG_QUERY__NODE__NODE_BOOLEAN: return node->boolean->boolval ? "true" : "false";
        case PG_QUERY__NODE__NODE_A_STAR: return "*";
        case PG_QUERY__NODE__NODE_LIST: {
            std::string list;
            for (const PgNode* item : items_of(node)) list += (list.empty() ? "" : ", ") + setting_text(item);
            return list;
        }
        default: refuse("a setting that is not a constant");
    }
}

}  // namespace tideline::sql::parser
