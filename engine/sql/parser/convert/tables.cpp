// Columns, constraints and index keys.
#include "core/values/order.h"
#include "sql/parser/converter.h"

namespace tideline::sql::parser {
namespace {

using Identity = ast::ColumnDefinition::Identity;

void expand_serial(ast::ColumnDefinition& column) {
    constexpr auto kSerials =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"smallserial", "int2"},
                                                                      {"serial2", "int2"},
                                                                      {"serial", "int4"},
                                                                      {"serial4", "int4"},
                                                                      {"bigserial", "int8"},
                                                                      {"serial8", "int8"}});
    for (const auto& [serial, integer] : kSerials) {
        if (column.type->name != serial) continue;
        column.type->name = integer;
        column.identity = Identity::ByDefault;
    }
}

void check_has_no_default(const ast::ColumnDefinition& column, ast::Position position) {
    if (!column.default_value && column.identity == Identity::None) return;
    throw Error(sqlstate::kSyntaxError, "multiple default values specified for column \"{}\"",
                column.name.name)
        .at(position);
}

}  // namespace

void Converter::check_column_options(const PgQuery__ColumnDef& column) {
    if (*column.compression != '\0' || column.n_fdwoptions > 0) refuse("a storage option on a column");
    if (const PgQuery__CollateClause* clause = column.coll_clause) {
        try {
            check_collation(builtin_name({clause->collname, clause->n_collname}));
        } catch (Error& error) {
            throw std::move(error).at(locate(clause->location));
        }
    }
}

/// The text of the expression that was last converted, which follows a `keyword` at or after `from`. The
/// keyword is a reserved word, so no name spells it. A comma ends the expression, and so may a column's next
/// option.
std::string Converter::phrase_after(std::string_view keyword, int from, bool ends_at_options) const {
    const std::string_view text = excerpt_.text();
    Lexer lexer(text.substr(from));
    Lexer phrase = lexer;
    for (auto token = lexer.next(); token && token->start < text.data() + last_location_;
         token = lexer.next()) {
        if (token->is(keyword)) phrase = lexer;
    }
    return phrase.take_phrase([&](const Token& token) {
        return token.is_any({",", ")"}) ||
               (ends_at_options && token.is_any({"not", "null", "constraint", "check", "unique", "primary",
                                                 "collate", "default", "generated", "no", "initially"}));
    });
}

void Converter::table_element(const PgNode& node, ast::CreateTable& table) {
    if (node.node_case == PG_QUERY__NODE__NODE_CONSTRAINT) {
        constraint(*node.constraint, table, nullptr);
        return;
    }
    if (node.node_case != PG_QUERY__NODE__NODE_COLUMN_DEF) refuse("LIKE in CREATE TABLE");
    const PgQuery__ColumnDef& definition = *node.column_def;
    ast::ColumnDefinition column{{"", definition.colname, locate(definition.location)},
                                 type_name(*definition.type_name)};
    expand_serial(column);
    check_column_options(definition);
    for (const PgNode* item : PgNodes(definition.constraints, definition.n_constraints))
        constraint(*item->constraint, table, &column);
    table.columns.push_back(std::move(column));
}

void Converter::constraint(const PgQuery__Constraint& node, ast::CreateTable& table,
                           ast::ColumnDefinition* column) {
    using Kind = ast::Constraint::Kind;
    ast::Constraint result{.kind = Kind::Check, .name = node.conname, .position = locate(node.location)};
    if (column != nullptr) {
        if (node.contype == PG_QUERY__CONSTR_TYPE__CONSTR_NOTNULL) {
            column->not_null = true;
            return;
        }
        if (node.contype == PG_QUERY__CONSTR_TYPE__CONSTR_DEFAULT) {
            check_has_no_default(*column, result.position);
            column->default_value = expression(node.raw_expr);
            column->default_text = phrase_after("default", node.location, true);
            return;
        }
        if (node.contype == PG_QUERY__CONSTR_TYPE__CONSTR_IDENTITY) {
            check_has_no_default(*column, result.position);
            if (node.n_options > 0) refuse("a sequence option on an identity column");
            column->identity = *node.generated_when == 'a' ? Identity::Always : Identity::ByDefault;
            return;
        }
        result.columns.push_back(column->name);
    }
    switch (node.contype) {
        // These only spell out the default.
        case PG_QUERY__CONSTR_TYPE__CONSTR_NULL:
        case PG_QUERY__CONSTR_TYPE__CONSTR_ATTR_NOT_DEFERRABLE:
        case PG_QUERY__CONSTR_TYPE__CONSTR_ATTR_IMMEDIATE: return;
        case PG_QUERY__CONSTR_TYPE__CONSTR_CHECK:
            result.check = expression(node.raw_expr);
            result.check_text = phrase_after("check", node.location, true);
            break;
        case PG_QUERY__CONSTR_TYPE__CONSTR_PRIMARY: result.kind = Kind::PrimaryKey; break;
        case PG_QUERY__CONSTR_TYPE__CONSTR_UNIQUE: result.kind = Kind::Unique; break;
        case PG_QUERY__CONSTR_TYPE__CONSTR_FOREIGN: refuse("a foreign key");
        case PG_QUERY__CONSTR_TYPE__CONSTR_GENERATED: refuse("a generated column");
        case PG_QUERY__CONSTR_TYPE__CONSTR_EXCLUSION: refuse("an exclusion constraint");
        default: refuse("a deferrable constraint");
    }
    if (node.deferrable || node.initdeferred) refuse("a deferrable constraint");
    if (node.nulls_not_distinct) refuse("NULLS NOT DISTINCT");
    if (node.n_including > 0 || node.n_options > 0 || *node.indexname != '\0' || *node.indexspace != '\0') {
        refuse("an index parameter on a constraint");
    }
    for (std::string& key : strings_of({node.keys, node.n_keys}))
        result.columns.push_back({"", std::move(key), result.position});
    table.constraints.push_back(std::move(result));
}

/// A direction is accepted and has no effect, since an index is a hash table.
ast::ExprPtr Converter::index_element(const PgQuery__IndexElem& element) {
    if (element.n_opclass > 0) refuse("an operator class");
    ast::ExprPtr key =
        is_absent(element.expr) ? make(-1, ast::ColumnRef{{element.name}}) : expression(element.expr);
    if (element.n_collation == 0) return key;
    return make(-1, ast::Collate{key, builtin_name({element.collation, element.n_collation})});
}

}  // namespace tideline::sql::parser
