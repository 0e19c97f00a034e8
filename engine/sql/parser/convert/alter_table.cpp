// ALTER TABLE.
#include "sql/parser/converter.h"

namespace tideline::sql::parser {

ast::AlterTable Converter::alter_table(const PgQuery__AlterTableStmt& node) {
    ast::AlterTable alter{relation(*node.relation), node.missing_ok != 0};
    for (const PgNode* command : PgNodes(node.cmds, node.n_cmds))
        alter.actions.push_back(table_action(*command->alter_table_cmd));
    return alter;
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
            if (node.def->constraint->skip_validation) refuse("NOT VALID");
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
            check_column_options(column);
            return Alter::SetType{node.name, type_name(*column.type_name), expression(column.raw_default)};
        }
        default:
            throw unsupported("this form of ALTER TABLE")
                .with_hint(
                    "It can add, drop, rename and retype columns, and change their defaults, NOT NULL and "
                    "constraints.")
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
