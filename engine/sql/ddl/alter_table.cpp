#include "sql/ddl/alter_table.h"

#include "core/spelling.h"
#include "expr/scalars/quoting.h"
#include "sql/binder/row_binder.h"
#include "sql/ddl/rewriting.h"
#include "sql/ddl/table_definition.h"
#include "sql/parser/lexer.h"
#include "sql/parser/parser.h"
#include "sql/planner.h"

namespace tideline::sql {
namespace {

using Alter = ast::AlterTable;
using Identity = ast::ColumnDefinition::Identity;
using expr::quote_name_if_needed;

/// Beside a column, some operators would be taken for the start of its next option.
std::string as_column_default(const std::string& text) {
    const std::string start = parser::Lexer(text).take_phrase([](const parser::Token& token) {
        return token.is_any({"and", "or", "not", "is", "isnull", "notnull", "in", "like", "ilike", "similar",
                             "between", "at", "collate", "overlaps", "null", "any", "all", "some"});
    });
    return start == text && !parser::Lexer(text).next()->is("not") ? text : "(" + text + ")";
}

/// A table's definition in pieces that can be changed, and then written out again.
class TableEditor {
public:
    TableEditor(const catalog::Object& table, Environment& environment)
        : table_(table), environment_(environment) {
        const catalog::Constraints& rules = table.constraints();
        for (std::uint32_t i = 0; i < table.columns.size(); ++i) {
            Column& column = columns_.emplace_back(
                Column{table.columns[i], rules.not_null[i], rules.defaults[i].text, {i}});
            if (const catalog::Identity* identity = rules.identity_of(i))
                column.identity = identity->is_always ? Identity::Always : Identity::ByDefault;
        }
        for (const catalog::UniqueKey& key : rules.keys) {
            if (!key.index) constraints_.push_back({key.name, names_at(key.columns), key.primary});
        }
        for (const catalog::Check& check : rules.checks) {
            plan::Columns read;
            expr::for_each_column(*check.condition,
                                  [&](const expr::Expr& column) { read.push_back(column.column); });
            constraints_.push_back({check.name, names_at(read), false, check.text});
        }
    }

    Alteration finish() && {
        std::vector<std::string> elements;
        for (const Column& column : columns_) {
            elements.push_back(column.to_sql());
            result_.columns.push_back(column.source);
        }
        for (const Constraint& constraint : constraints_) elements.push_back(constraint.to_sql());
        result_.definition = fmt::format(
            "CREATE TABLE {} ({}){}{}", table_.name.to_sql(), fmt::join(elements, ", "),
            table_.as<catalog::Table>()->access == catalog::Table::Access::InsertOnly ? " APPEND ONLY" : "",
            with_clause());
        return std::move(result_);
    }

    void operator()(const Alter::AddColumn& add) {
        const ast::ColumnDefinition& column = add.column;
        if (add.if_not_exists && has_column(column.name.name))
            return skip(
                fmt::format(R"(column "{}" of relation "{}" already exists)", column.name.name, name()));
        at_position(column.name.position, [&] { check_column_free(column.name.name); });
        const Field field = define_column(column);
        columns_.push_back({field,
                            column.not_null,
                            column.default_text,
                            {{}, bind_default(field, column.default_value, environment_)},
                            column.identity});
        for (const ast::Constraint& constraint : add.constraints) (*this)(Alter::AddConstraint{constraint});
    }

    void operator()(const Alter::DropColumn& drop) {
        if (drop.if_exists && !has_column(drop.column))
            return skip(fmt::format(R"(column "{}" of relation "{}" does not exist)", drop.column, name()));
        columns_.erase(find_column(drop.column));
        std::erase_if(constraints_, [&](const Constraint& each) { return each.mentions(drop.column); });
        result_.cascades |= drop.cascade;
    }

    void operator()(const Alter::RenameColumn& rename) {
        const auto column = find_column(rename.column);
        check_column_free(rename.new_name);
        column->field.name = rename.new_name;
        for (Constraint& constraint : constraints_) {
            if (!constraint.mentions(rename.column)) continue;
            std::ranges::replace(constraint.columns, rename.column, rename.new_name);
            if (!constraint.check.empty())
                constraint.check = rewrite_condition(constraint.check, table_,
                                                     {{rename.column, rename.new_name}}, environment_);
        }
    }

    /// As in PostgreSQL, USING sees the row as it was before the statement.
    void operator()(const Alter::SetType& change) {
        const auto column = find_column(change.column);
        if (!column->source.earlier) throw undefined_column(change.column);
        const std::uint32_t earlier = *column->source.earlier;
        column->field = define_column({{"", change.column, {}}, change.type});
        Binder binder(environment_);
        const expr::ExprPtr value =
            change.conversion ? RowBinder(binder, table_.columns, {name()}).bind("USING", *change.conversion)
                              : expr::column(earlier, table_.columns[earlier].type);
        if (!change.conversion && value->type == column->field.type) return;
        if (!expr::can_coerce(value->type, column->field.type, expr::CastContext::Assignment)) {
            const std::string type = column->field.type.name();
            throw Error(sqlstate::kDatatypeMismatch, "column \"{}\" cannot be cast automatically to type {}",
                        change.column, type)
                .with_hint(fmt::format("You might need to specify \"USING {}::{}\".",
                                       quote_name_if_needed(change.column), type))
                .at(change.type.position);
        }
        column->source.value = assigned_to(column->field, value);
    }

    /// A serial column's numbering is its default.
    void operator()(const Alter::SetDefault& change) {
        const auto column = find_column(change.column);
        if (column->identity == Identity::Always) throw identity_column(change.column);
        bind_default(column->field, change.value, environment_);
        column->identity = Identity::None;
        column->default_text = change.value ? as_column_default(change.text) : "";
    }

    void operator()(const Alter::SetNotNull& change) {
        const auto column = find_column(change.column);
        column->not_null = change.not_null;
        if (change.not_null) return;
        if (std::ranges::any_of(constraints_, [&](const Constraint& key) {
                return key.primary && key.mentions(change.column);
            }))
            throw Error(sqlstate::kInvalidTableDefinition, "column \"{}\" is in a primary key",
                        change.column);
        if (column->identity != Identity::None) throw identity_column(change.column);
    }

    void operator()(const Alter::AddConstraint& add) {
        const ast::Constraint& given = add.constraint;
        at_position(given.position, [&] { check_constraint_free(given.name); });
        Constraint constraint{
            given.name, {}, given.kind == ast::Constraint::Kind::PrimaryKey, given.check_text};
        for (const ast::Name& column : given.columns) constraint.columns.push_back(column.name);
        constraints_.push_back(std::move(constraint));
    }

    void operator()(const Alter::DropConstraint& drop) {
        if (drop.if_exists && std::ranges::count(constraints_, drop.constraint, &Constraint::name) == 0)
            return skip(
                fmt::format(R"(constraint "{}" of relation "{}" does not exist)", drop.constraint, name()));
        constraints_.erase(find_constraint(drop.constraint));
        result_.cascades |= drop.cascade;
    }

    void operator()(const Alter::RenameConstraint& rename) {
        const auto constraint = find_constraint(rename.constraint);
        check_constraint_free(rename.new_name);
        constraint->name = rename.new_name;
    }

private:
    struct Column {
        std::string to_sql() const {
            std::string text = quote_name_if_needed(field.name) + " " + field.type.short_name();
            if (identity != Identity::None)
                return text + fmt::format(" GENERATED {} AS IDENTITY",
                                          identity == Identity::Always ? "ALWAYS" : "BY DEFAULT");
            return text + (not_null ? " NOT NULL" : "") +
                   (default_text.empty() ? "" : " DEFAULT " + default_text);
        }

        Field field;
        bool not_null;
        std::string default_text;
        ColumnSource source;
        Identity identity = Identity::None;
    };

    struct Constraint {
        bool mentions(const std::string& column) const { return std::ranges::count(columns, column) > 0; }
        std::string to_sql() const {
            const std::string named = name.empty() ? "" : "CONSTRAINT " + quote_name_if_needed(name) + " ";
            if (!check.empty()) return named + "CHECK " + check;
            std::vector<std::string> key;
            key.reserve(columns.size());
            for (const std::string& column : columns) key.push_back(quote_name_if_needed(column));
            return fmt::format("{}{} ({})", named, primary ? "PRIMARY KEY" : "UNIQUE", fmt::join(key, ", "));
        }

        std::string name;  ///< Empty for a new one that is to get the usual name.
        std::vector<std::string> columns;
        bool primary;
        std::string check{};  ///< Empty for a key.
    };

    const std::string& name() const { return table_.name.name; }
    void skip(const std::string& why) { result_.notices.push_back(why + ", skipping"); }

    std::vector<std::string> names_at(const plan::Columns& places) const {
        std::vector<std::string> names;
        for (const auto place : places) names.push_back(table_.columns[place].name);
        return names;
    }

    std::string with_clause() const {
        const ast::StatementPtr statement = parse_statement(table_.definition);
        std::vector<std::string> options;
        for (const auto& [option, value, position] : statement->as<ast::CreateTable>()->options)
            options.push_back((option == "retain history" ? "RETAIN HISTORY FOR " : option + " = ") +
                              quote_literal(value));
        return options.empty() ? "" : fmt::format(" WITH ({})", fmt::join(options, ", "));
    }

    bool has_column(const std::string& column) const {
        return std::ranges::any_of(columns_, [&](const Column& each) { return each.field.name == column; });
    }

    std::vector<Column>::iterator find_column(const std::string& column) {
        if (!has_column(column)) throw undefined_column(column);
        return std::ranges::find_if(columns_, [&](const Column& each) { return each.field.name == column; });
    }

    void check_column_free(const std::string& column) const {
        if (has_column(column))
            throw Error(sqlstate::kDuplicateColumn, R"(column "{}" of relation "{}" already exists)", column,
                        name());
    }

    Error undefined_column(const std::string& column) const {
        std::vector<std::string> known;
        known.reserve(columns_.size());
        for (const Column& each : columns_) known.push_back(each.field.name);
        return Error(sqlstate::kUndefinedColumn, R"(column "{}" of relation "{}" does not exist)", column,
                     name())
            .with_hint(suggest_near_misses(column, known));
    }

    Error identity_column(const std::string& column) const {
        return {sqlstate::kSyntaxError, R"(column "{}" of relation "{}" is an identity column)", column,
                name()};
    }

    std::vector<Constraint>::iterator find_constraint(const std::string& constraint) {
        const auto found = std::ranges::find(constraints_, constraint, &Constraint::name);
        if (found != constraints_.end()) return found;
        std::vector<std::string> known;
        std::ranges::transform(constraints_, std::back_inserter(known), &Constraint::name);
        throw Error(sqlstate::kUndefinedObject, R"(constraint "{}" of relation "{}" does not exist)",
                    constraint, name())
            .with_hint(known.empty() ? "" : fmt::format("Its constraints are {}.", fmt::join(known, ", ")));
    }

    void check_constraint_free(const std::string& constraint) const {
        if (constraint.empty() || std::ranges::count(constraints_, constraint, &Constraint::name) == 0)
            return;
        throw Error(sqlstate::kDuplicateObject, R"(constraint "{}" for relation "{}" already exists)",
                    constraint, name());
    }

    const catalog::Object& table_;
    Environment& environment_;
    std::vector<Column> columns_;
    std::vector<Constraint> constraints_;
    Alteration result_;
};

/// PostgreSQL's order: what is dropped, then types, new columns, and the rest.
int pass_of(const Alter::Action& action) {
    if (std::holds_alternative<Alter::DropColumn>(action) ||
        std::holds_alternative<Alter::DropConstraint>(action))
        return 0;
    if (std::holds_alternative<Alter::SetType>(action)) return 1;
    return std::holds_alternative<Alter::AddColumn>(action) ? 2 : 3;
}

}  // namespace

Alteration plan_alteration(const catalog::Object& table, const Alter& statement, Environment& environment) {
    std::vector<Alter::Action> actions = statement.actions;
    std::ranges::stable_sort(actions, {}, pass_of);
    TableEditor editor(table, environment);
    for (const Alter::Action& action : actions)
        at_position(statement.name.position, [&] { std::visit(editor, action); });
    return std::move(editor).finish();
}

}  // namespace tideline::sql
