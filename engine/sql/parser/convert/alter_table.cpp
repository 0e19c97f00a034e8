// ALTER TABLE.
#include "sql/parser/converter.h"

namespace tideline::sql::parser {

ast::AlterTable Converter::alter_table(const PgQuery__AlterTableStmt& node) {
    ast::AlterTable alter{relation(*node.relation), node.missing_ok != 0};
    for (const PgNode* command : PgNodes(node.cmds, node.n_cmds))
        alter.actions.push_back(table_action(*command->alter_table_cmd));
    alter.is_only = node.relation->inh == 0;
    return alter;
}

ast::AlterTable::SetIdentity Converter::set_identity(const PgQuery__AlterTableCmd& node) {
    using enum ast::ColumnDefinition::Identity;
    if (node.subtype == PG_QUERY__ALTER_TABLE_TYPE__AT_DropIdentity)
        return {.column = node.name, .identity = None, .if_exists = node.missing_ok != 0};
    if (node.subtype == PG_QUERY__ALTER_TABLE_TYPE__AT_AddIdentity) {
        ast::ColumnDefinition column{};
        column_option(*node.def->constraint, column);
        return {node.name, column.identity, column.sequence, true};
    }
    ast::AlterTable::SetIdentity change{node.name, {}, sequence_options(items_of(node.def))};
    for (const PgNode* option : items_of(node.def)) {
        if (option->def_elem->defname == std::string_view("generated"))
            change.identity = option->def_elem->arg->integer->ival == 'a' ? Always : ByDefault;
    }
    return change;
}

ast::AlterTable::Action Converter::table_action(const PgQuery__AlterTableCmd& node) {
    using Alter = ast::AlterTable;
    const bool is_optional = node.missing_ok != 0;
    const bool cascades = node.behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE;
    ast::CreateTable added;
    switch (node.subtype) {
        case PG_QUERY__ALTER_TABLE_TYPE__AT_AddColumn:
            table_element(*node.def, added);
            return Alter::AddColumn{added.columns.front(), added.constraints, is_optional};
        case PG_QUERY__ALTER_TABLE_TYPE__AT_AddConstraint:
            table_element(*node.def, added);

            return Alter::AddConstraint{added.constraints.front()};
        case PG_QUERY__ALTER_TABLE_TYPE__AT_DropColumn:
            return Alter::DropColumn{node.name, is_optional, cascades};
        case PG_QUERY__ALTER_TABLE_TYPE__AT_DropConstraint:
            return Alter::DropConstraint{node.name, is_optional, cascades};
        case PG_QUERY__ALTER_TABLE_TYPE__AT_SetNotNull: return Alter::SetNotNull{node.name, true};
        case PG_QUERY__ALTER_TABLE_TYPE__AT_DropNotNull: return Alter::SetNotNull{node.name, false};
        case PG_QUERY__ALTER_TABLE_TYPE__AT_ColumnDefault: {
            const ast::ExprPtr value = expression(node.def);
            return Alter::SetDefault{node.name, value, value ? phrase_after("default", 0, false) : ""};
        }
        case PG_QUERY__ALTER_TABLE_TYPE__AT_AlterColumnType: {
            const PgQuery__ColumnDef& column = *node.def->column_def;
            return Alter::SetType{node.name, type_name(*column.type_name), expression(column.raw_default),
                                  collation(column)};
        }
        case PG_QUERY__ALTER_TABLE_TYPE__AT_ValidateConstraint: return Alter::ValidateConstraint{node.name};
        case PG_QUERY__ALTER_TABLE_TYPE__AT_AddIdentity:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_SetIdentity:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_DropIdentity: return set_identity(node);
        case PG_QUERY__ALTER_TABLE_TYPE__AT_AttachPartition:
            return Alter::Attach{relation(*node.def->partition_cmd->name),
                                 partition_bound(*node.def->partition_cmd->bound)};
        case PG_QUERY__ALTER_TABLE_TYPE__AT_DetachPartition:
            return Alter::Detach{relation(*node.def->partition_cmd->name)};
        case PG_QUERY__ALTER_TABLE_TYPE__AT_ChangeOwner:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_ClusterOn:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_DropCluster:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_DropOids:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_ReplicaIdentity:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_ResetOptions:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_ResetRelOptions:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_SetAccessMethod:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_SetCompression:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_SetLogged:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_SetUnLogged:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_SetOptions:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_SetStatistics:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_SetStorage:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_SetTableSpace:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_DisableRowSecurity:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_NoForceRowSecurity: return Alter::Inert{};
        case PG_QUERY__ALTER_TABLE_TYPE__AT_SetRelOptions:
            for (const PgNode* option : items_of(node.def)) {
                if (!is_storage_setting(option->def_elem->defname))
                    refuse(fmt::format("changing the option {}", option->def_elem->defname),
                           option->def_elem->location);
            }
            return Alter::Inert{};
        case PG_QUERY__ALTER_TABLE_TYPE__AT_EnableRowSecurity:
        case PG_QUERY__ALTER_TABLE_TYPE__AT_ForceRowSecurity: refuse("row security");
        case PG_QUERY__ALTER_TABLE_TYPE__AT_AddInherit: refuse("table inheritance");
        default:
            throw unsupported("this form of ALTER TABLE")
                .with_hint(
                    "It can change columns, their defaults and identities, constraints and partitions.")
                .at(locate());
    }
}

StatementNode Converter::rename_in_table(const PgQuery__RenameStmt& node) {
    const ast::Name table = relation(*node.relation);
    const bool if_exists = node.missing_ok != 0;
    if (node.rename_type == PG_QUERY__OBJECT_TYPE__OBJECT_COLUMN)
        return ast::AlterTable{table, if_exists, {ast::AlterTable::RenameColumn{node.subname, node.newname}}};
    if (node.rename_type == PG_QUERY__OBJECT_TYPE__OBJECT_TABCONSTRAINT)
        return ast::AlterTable{
            table, if_exists, {ast::AlterTable::RenameConstraint{node.subname, node.newname}}};
    return ast::Rename{ast::ObjectKind::Table, if_exists, table, {"", node.newname, table.position}};
}

}  // namespace tideline::sql::parser
