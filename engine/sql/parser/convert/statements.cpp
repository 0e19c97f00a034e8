// Transactions and settings, and the dispatch over PostgreSQL's own statements.
#include "sql/parser/converter.h"

namespace tideline::sql::parser {

std::optional<StatementNode> Converter::statement() {
    const PgNode& node = root();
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
            if (node.discard_stmt->target != PG_QUERY__DISCARD_MODE__DISCARD_ALL)
                refuse("DISCARD without ALL");
            return ast::DiscardAll{};
        case PG_QUERY__NODE__NODE_TRUNCATE_STMT: {
            // With no foreign keys, CASCADE has nothing to do.
            ast::Truncate truncate{.restarts_identity = node.truncate_stmt->restart_seqs != 0};
            for (const PgNode* table :
                 PgNodes(node.truncate_stmt->relations, node.truncate_stmt->n_relations)) {
                truncate.tables.push_back(relation(*table->range_var));
            }
            return truncate;
        }
        default: return std::nullopt;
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
            if (values.size() != 1 || values[0]->node_case != PG_QUERY__NODE__NODE_DEF_ELEM ||
                values[0]->def_elem->defname != std::string_view("transaction_isolation")) {
                refuse("SET TRANSACTION with anything but an isolation level");
            }
            set.name = "transaction_isolation";
            set.value = setting_text(values[0]->def_elem->arg);
            break;
        default:
            for (const PgNode* value : values)
                set.value = (set.value ? *set.value + ", " : "") + setting_text(value);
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
