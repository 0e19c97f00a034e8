#include "sql/ddl/alter_table.h"

#include "catalog/references.h"
#include "core/overloaded.h"
#include "core/spelling.h"
#include "expr/scalars/quoting.h"
#include "sql/binder/row_binder.h"
#include "sql/ddl/declarations.h"
#include "sql/ddl/rewriting.h"
#include "sql/ddl/table_definition.h"
#include "sql/ddl/table_text.h"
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

class TableEditor {
public:
    TableEditor(const catalog::Object& table, Environment& environment)
        : table_(table),
          environment_(environment),
          binder_(environment),
          text_(table, environment.catalog),
          result_(same_columns(table, {})) {}

    Alteration finish() && {
        result_.definition = text_.to_sql();
        result_.bindings = binder_.bindings();
        return std::move(result_);
    }

    void operator()(const Alter::AddColumn& add) {
        const ast::ColumnDefinition& column = add.column;
        if (add.if_not_exists && has_column(column.name.name))
            return skip(
                fmt::format(R"(column "{}" of relation "{}" already exists)", column.name.name, name()));
        at_position(column.name.position, [&] { check_column_free(column.name.name); });
        const Field field = define_column(column, binder_);
        const catalog::Object* domain = binder_.find_domain(*column.type);
        Column& added = columns_.emplace_back(Column{field, written_type(field.type, domain), column.not_null,
                                                     column.default_text, column.generated_text});
        if (column.identity != Identity::None)
            added.identity = new_identity(column.identity, column.sequence, field);
        const bool takes_default = !column.default_value && domain != nullptr && !column.type->array;
        result_.columns.push_back(
            {{}, takes_default ? default_of(*domain) : bind_default(field, column.default_value, binder_)});
        if (column.generated)
            RowBinder(binder_, fields(), {name()}).bind("a generated column", *column.generated);
        for (const ast::Constraint& constraint : add.constraints) (*this)(Alter::AddConstraint{constraint});
    }

    void operator()(const Alter::DropColumn& drop) {
        if (drop.if_exists && !has_column(drop.column))
            return skip(fmt::format(R"(column "{}" of relation "{}" does not exist)", drop.column, name()));
        const auto column = find_column(drop.column);
        check_not_in_partition_key(*column, "drop");
        const std::optional<std::uint32_t> place = source_of(column).earlier;
        result_.columns.erase(result_.columns.begin() + (column - columns_.begin()));
        columns_.erase(column);
        for (const std::string& reader : generated_from(place)) {
            if (!drop.cascade)
                throw Error(sqlstate::kDependentObjectsExist,
                            "cannot drop column {} because generated column {} depends on it", drop.column,
                            reader)
                    .with_hint("Use DROP ... CASCADE to drop the dependent objects too.");
            (*this)(Alter::DropColumn{reader, false, true});
        }
        std::erase_if(constraints_, [&](const Constraint& each) { return each.mentions(drop.column); });
        result_.cascades |= drop.cascade;
    }

    void operator()(const Alter::RenameColumn& rename) {
        const auto column = find_column(rename.column);
        check_column_free(rename.new_name);
        column->field.name = rename.new_name;
        const auto rewrite = [&](std::string& value) {
            Environment own = stored_environment(table_, environment_.catalog);
            if (!value.empty())
                value = rewrite_condition(value, table_, {{rename.column, rename.new_name}}, own);
        };
        for (Column& each : columns_) rewrite(each.generated_text);
        if (!text_.partition_by.empty()) {
            std::string key = text_.partition_by.substr(text_.partition_by.find('('));
            rewrite(key);
            text_.partition_by.replace(text_.partition_by.find('('), std::string::npos, key);
        }
        for (Constraint& constraint : constraints_) {
            if (constraint.reference.parent == table_.name)
                std::ranges::replace(constraint.reference.parent_columns, rename.column, rename.new_name);
            if (!constraint.mentions(rename.column)) continue;
            std::ranges::replace(constraint.columns, rename.column, rename.new_name);
            rewrite(constraint.check);
        }
    }

    /// As in PostgreSQL, USING sees the row as it was before the statement.
    void operator()(const Alter::SetType& change) {
        const auto column = find_column(change.column);
        if (!source_of(column).earlier) throw undefined_column(change.column);
        const std::uint32_t earlier = *source_of(column).earlier;
        check_not_in_partition_key(*column, "alter");
        if (!generated_from(earlier).empty())
            throw unsupported("altering the type of a column that a generated column reads");
        column->field = define_column(
            {.name = {"", change.column, {}}, .type = change.type, .collation = change.collation}, binder_);
        column->type = written_type(column->field.type, binder_.find_domain(change.type));
        if (column->identity && column->field.type.is_integer())
            column->identity->terms = define_terms({}, column->field.type.id, column->identity->terms);
        const expr::ExprPtr value =
            change.conversion ? RowBinder(binder_, table_.columns, {name()}).bind("USING", *change.conversion)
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
        source_of(column).value = assigned_to(column->field, value);
    }

    /// A serial column's numbering is its default.
    void operator()(const Alter::SetDefault& change) {
        const auto column = find_column(change.column);
        if (column->identity && column->identity->is_always) throw identity_column(change.column);
        if (!column->generated_text.empty())
            throw Error(sqlstate::kSyntaxError, R"(column "{}" of relation "{}" is a generated column)",
                        change.column, name());
        // A column whose default is set to its own sequence stays as it is.
        const auto sequence = change.value ? binder_.sequence_drawn_by(*change.value) : std::nullopt;
        if (sequence && column->identity && sequence->holder == table_.id &&
            sequence->name.name == column->identity->sequence)
            return;
        bind_default(column->field, change.value, binder_);
        column->identity.reset();
        column->default_text = change.value ? as_column_default(change.text) : "";
    }

    void operator()(const Alter::SetNotNull& change) {
        const auto column = find_column(change.column);
        column->not_null = change.not_null;
        if (change.not_null) return;
        if (std::ranges::any_of(constraints_, [&](const Constraint& key) {
                return key.kind == Kind::PrimaryKey && key.mentions(change.column);
            }))
            throw Error(sqlstate::kInvalidTableDefinition, "column \"{}\" is in a primary key",
                        change.column);
        if (column->identity) throw identity_column(change.column);
        const catalog::Object* parent = catalog::parent_of(environment_.catalog, table_);
        if (parent != nullptr &&
            parent->constraints()
                .not_null[resolve_columns(parent->columns, {{"", change.column, {}}}).front()])
            throw Error(sqlstate::kInvalidTableDefinition, "column \"{}\" is marked NOT NULL in parent table",
                        change.column);
    }

    void operator()(const Alter::AddConstraint& add) {
        const ast::Constraint& given = add.constraint;
        at_position(given.position, [&] { check_constraint_free(given.name); });
        Constraint constraint{given.kind,       given.name,     {},
                              given.check_text, given.is_valid, given.nulls_are_equal};
        if (given.check)
            RowBinder(binder_, fields(), {name()}).bind_condition("a check constraint", *given.check);
        if (given.kind == Kind::ForeignKey) constraint.reference = define_reference(given.reference, binder_);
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

    void operator()(const Alter::ValidateConstraint& validate) {
        find_constraint(validate.constraint)->is_valid = true;
    }

    void operator()(const Alter::SetIdentity& change) {
        const auto column = find_column(change.column);
        const auto refuse = [&](std::string_view why) {
            throw Error(sqlstate::kObjectNotInPrerequisiteState, R"(column "{}" of relation "{}" {})",
                        change.column, name(), why);
        };
        if (change.adds) {
            if (column->identity || !column->default_text.empty() || !column->generated_text.empty())
                refuse("already has a default value");
            if (!column->not_null) refuse("must be declared NOT NULL before identity can be added");
            column->identity = new_identity(change.identity.value(), change.sequence, column->field);
            result_.restarts[change.column];
            return;
        }
        if (!column->identity && change.if_exists)
            return skip(fmt::format(R"(column "{}" of relation "{}" is not an identity column)",
                                    change.column, name()));
        if (!column->identity) refuse("is not an identity column");
        if (change.identity == Identity::None) return column->identity.reset();
        if (change.identity) column->identity->is_always = change.identity == Identity::Always;
        if (!change.sequence.name.empty()) column->identity->sequence = change.sequence.name;
        // Its numbers are always of its column's type.
        ast::SequenceOptions options = change.sequence;
        options.type.reset();
        column->identity->terms = define_terms(options, column->field.type.id, column->identity->terms);
        if (options.numbers.contains("restart"))
            result_.restarts[change.column] = options.numbers.at("restart");
    }

    void operator()(const OneOf<Alter::Attach, Alter::Detach, Alter::Inert> auto& /*others*/) {}

private:
    using Column = TableText::Column;
    using Constraint = TableText::Constraint;
    using Kind = ast::Constraint::Kind;

    static catalog::Identity new_identity(Identity kind, const ast::SequenceOptions& options,
                                          const Field& column) {
        return {0, kind == Identity::Always, kind == Identity::Serial, options.name,
                define_terms(options, column.type.is_integer() ? column.type.id : TypeId::BigInt)};
    }

    expr::ExprPtr default_of(const catalog::Object& domain) {
        const auto own_names = binder_.reading(domain);
        return bind_default(domain.columns.front(), domain.constraints().defaults.front().value, binder_);
    }

    Schema fields() const {
        Schema all;
        for (const Column& column : columns_) all.push_back(column.field);
        return all;
    }

    ColumnSource& source_of(std::vector<Column>::iterator column) {
        return result_.columns[column - columns_.begin()];
    }

    static bool reads(const expr::ExprPtr& value, std::optional<std::uint32_t> place) {
        return value && expr::contains(*value, [&](const expr::Expr& node) {
                   return node.is(expr::Kind::Column) && node.column == place;
               });
    }

    /// The generated columns that are still there, and read the one that was in that place.
    std::vector<std::string> generated_from(std::optional<std::uint32_t> place) const {
        std::vector<std::string> names;
        for (std::size_t i = 0; i < table_.columns.size(); ++i) {
            if (reads(table_.constraints().generated[i].value, place) && has_column(table_.columns[i].name))
                names.push_back(table_.columns[i].name);
        }
        return names;
    }

    void check_not_in_partition_key(const Column& column, std::string_view verb) const {
        const std::optional<std::uint32_t> place = result_.columns[&column - columns_.data()].earlier;
        const auto* table = table_.as<catalog::Table>();
        if (table == nullptr || !table->partitioning ||
            std::ranges::none_of(table->partitioning->key,
                                 [&](const expr::ExprPtr& part) { return reads(part, place); }))
            return;
        throw Error(sqlstate::kInvalidTableDefinition,
                    R"(cannot {} column "{}" because it is part of the partition key of relation "{}")", verb,
                    column.field.name, name());
    }

    const std::string& name() const { return table_.name.name; }
    void skip(const std::string& why) { result_.notices.push_back(why + ", skipping"); }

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
    Binder binder_;
    TableText text_;
    std::vector<Column>& columns_ = text_.columns;
    std::vector<Constraint>& constraints_ = text_.constraints;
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

Alteration same_columns(const catalog::Object& table, std::string definition) {
    Alteration alteration{std::move(definition), {}};
    for (std::uint32_t column = 0; column < table.columns.size(); ++column)
        alteration.columns.push_back({column});
    return alteration;
}

std::vector<Alter::Action> actions_to_stop_using(const catalog::Object& table,
                                                 const std::set<ObjectId>& objects,
                                                 const catalog::Catalog& catalog) {
    Environment environment = stored_environment(table, catalog);
    const auto uses_any = [&](const auto& bind) {
        Binder binder(environment);
        bind(binder);
        return std::ranges::any_of(binder.uses(), [&](ObjectId id) { return objects.contains(id); });
    };
    const auto is_lost = [&](const ast::ExprPtr& value) {
        return value && uses_any([&](Binder& binder) {
                   RowBinder(binder, table.columns, {table.name.name}).bind("a definition", *value);
               });
    };
    const ast::StatementPtr statement = parse_statement(table.definition);
    std::vector<Alter::Action> actions;
    for (const ast::ColumnDefinition& column : statement->as<ast::CreateTable>()->columns) {
        if (is_lost(column.generated) || uses_any([&](Binder& binder) { binder.bind_type(*column.type); })) {
            actions.emplace_back(Alter::DropColumn{column.name.name, true, true});
        } else if (is_lost(column.default_value)) {
            actions.emplace_back(Alter::SetDefault{column.name.name, nullptr, {}});
        }
    }
    auto check = table.constraints().checks.begin();
    for (const ast::Constraint& constraint : statement->as<ast::CreateTable>()->constraints) {
        if (is_lost(constraint.check))
            actions.insert(actions.begin(), Alter::DropConstraint{check->name, true, true});
        if (constraint.check) ++check;
    }
    return actions;
}

Alteration plan_alteration(const catalog::Object& table, const Alter& statement, Environment& environment) {
    std::vector<Alter::Action> actions = statement.actions;
    std::ranges::stable_sort(actions, {}, pass_of);
    TableEditor editor(table, environment);
    for (const Alter::Action& action : actions)
        at_position(statement.name.position, [&] { std::visit(editor, action); });
    return std::move(editor).finish();
}

}  // namespace tideline::sql
