#include "sql/ddl/table_definition.h"

#include "core/values/collation.h"
#include "core/values/order.h"
#include "core/values/utf8.h"
#include "expr/evaluator.h"
#include "sql/binder/row_binder.h"
#include "sql/ddl/declarations.h"
#include "sql/ddl/event_time.h"
#include "sql/parser/parser.h"
#include "sql/planner.h"

namespace tideline::sql {
namespace {

using ConstraintKind = ast::Constraint::Kind;

class TableBinder {
public:
    TableBinder(const ast::CreateTable& statement, ast::Name name, Environment& environment, bool is_domain)
        : name_(std::move(name)), is_domain_(is_domain), environment_(environment), binder_(environment) {
        table_.constraints.resize(statement.columns.size());
        for (const ast::Constraint& constraint : statement.constraints) taken_names_.insert(constraint.name);
        for (const ast::ColumnDefinition& column : statement.columns) add_column(column);
        // These are bound once, here, so they must mean the same at every time.
        const Override deterministic(environment_.maintained, true);
        for (std::uint32_t i = 0; i < columns_.size(); ++i) {
            if (statement.columns[i].generated) add_generated(i, statement);
        }
        for (const ast::Constraint& constraint : statement.constraints) add_constraint(constraint);
        if (statement.partition_by) add_partitioning(*statement.partition_by);
        if (const auto& partition = statement.partition_of)
            table_.partition =
                define_partition(binder_.bind_link(partition->parent), partition->bound, {}, binder_);
    }

    catalog::Object finish() && {
        table_.layout = catalog::Layout::of(columns_);
        catalog::Object object{.name = {"", name_.name},
                               .details = table_,
                               .columns = columns_,
                               .bindings = binder_.bindings(),
                               .uses = binder_.uses()};
        if (is_domain_) object.details = catalog::Domain{table_.constraints};
        return object;
    }

private:
    void add_column(const ast::ColumnDefinition& column) {
        if (std::ranges::count(columns_, column.name.name, &Field::name) > 0) {
            throw Error(sqlstate::kDuplicateColumn, "column \"{}\" specified more than once",
                        column.name.name)
                .at(column.name.position);
        }
        const auto place = static_cast<std::uint32_t>(columns_.size());
        const Field& field = columns_.emplace_back(define_column(column, binder_));
        catalog::Constraints& rules = table_.constraints;
        if (const catalog::Object* domain = binder_.find_domain(*column.type)) {
            const expr::ExprPtr value = expr::column(place, field.type);
            const expr::ExprPtr guarded = column.type->array ? value : Binder::within_domain(value, *domain);
            rules.domains[place] = {domain->id, guarded != value ? guarded : nullptr};
        }
        bind_default(field, column.default_value, binder_);
        using enum ast::ColumnDefinition::Identity;
        rules.not_null[place] = column.not_null || column.identity != None;
        rules.defaults[place] = {column.default_value, column.default_text};
        if (column.identity == None) return;
        if (!field.type.is_integer()) {
            throw Error(sqlstate::kInvalidParameterValue,
                        "identity column type must be smallint, integer, or bigint")
                .at(column.type->position);
        }
        const std::string sequence =
            column.sequence.name.empty() ? unused_name({place}, "seq") : column.sequence.name;
        rules.identities.push_back({place, column.identity == Always, column.identity == Serial, sequence,
                                    at_position(column.name.position, [&] {
                                        return define_terms(column.sequence, field.type.id);
                                    })});
    }

    /// What a maintained query refuses is what could give another value later.
    expr::ExprPtr bind_generation(const ast::Expr& source) {
        try {
            return row_binder().bind("a generated column", source);
        } catch (const Error&) {
            const Override once(environment_.maintained, false);
            row_binder().bind("a generated column", source);
            throw Error(sqlstate::kInvalidObjectDefinition, "generation expression is not immutable");
        }
    }

    void add_generated(std::uint32_t place, const ast::CreateTable& statement) {
        const ast::ColumnDefinition& column = statement.columns[place];
        at_position(column.generated->position, [&] {
            const expr::ExprPtr value = assigned_to(columns_[place], bind_generation(*column.generated));
            expr::for_each_column(*value, [&](const expr::Expr& read) {
                if (statement.columns[read.column].generated)
                    throw Error(sqlstate::kInvalidObjectDefinition,
                                "cannot use generated column \"{}\" in column generation expression",
                                columns_[read.column].name);
            });
            table_.constraints.generated[place] = {value, column.generated_text};
        });
    }

    void add_constraint(const ast::Constraint& constraint) {
        if (constraint.kind == ConstraintKind::Check) return add_check(constraint);
        if (is_domain_)
            throw Error(sqlstate::kSyntaxError, "a domain cannot have a key").at(constraint.position);
        constraint.kind == ConstraintKind::ForeignKey ? add_foreign_key(constraint) : add_key(constraint);
    }

    void add_check(const ast::Constraint& check) {
        const Override at_writes(environment_.runs_at_writes, !is_domain_);
        const expr::ExprPtr condition = row_binder().bind_condition("a check constraint", *check.check);
        std::set<std::uint32_t> read;
        expr::for_each_column(*condition, [&](const expr::Expr& column) { read.insert(column.column); });
        const plan::Columns named =
            read.size() == 1 && !is_domain_ ? plan::Columns{*read.begin()} : plan::Columns();
        table_.constraints.checks.push_back(
            {name_of(check, named, "check"), condition, check.check_text, check.is_valid});
    }

    void add_key(const ast::Constraint& written) {
        catalog::Constraints& rules = table_.constraints;
        const bool primary = written.kind == ConstraintKind::PrimaryKey;
        if (primary && std::ranges::count(rules.keys, true, &catalog::UniqueKey::primary) > 0) {
            throw Error(sqlstate::kInvalidTableDefinition,
                        "multiple primary keys for table \"{}\" are not allowed", name_.name)
                .at(written.position);
        }
        expr::Exprs parts;
        for (const auto column : resolve_columns(columns_, written.columns)) {
            parts.push_back(expr::column(column, columns_[column].type));
            rules.not_null[column] = rules.not_null[column] || primary;
        }
        catalog::UniqueKey& key =
            rules.keys.emplace_back(at_position(written.position, [&] { return unique_key_of(parts); }));
        key.name = primary ? name_of(written, {}, "pkey") : name_of(written, key.columns, "key");
        key.primary = primary;
        key.nulls_are_equal = written.nulls_are_equal;
    }

    void add_foreign_key(const ast::Constraint& written) {
        const ast::Reference& reference = written.reference;
        const plan::Columns own = resolve_columns(columns_, written.columns);
        // A table may refer to itself before it is in the catalog.
        const bool is_own = reference.table.name == name_.name && reference.table.schema.empty() &&
                            !environment_.bindings.contains(name_.name);
        if (is_own) environment_.bindings[name_.name] = name_.schema;
        catalog::ForeignKey& key =
            table_.constraints.foreign_keys.emplace_back(define_reference(reference, binder_));
        key.name = name_of(written, own, "fkey");
        key.columns = own;
        key.is_valid = written.is_valid;
    }

    void add_partitioning(const ast::PartitionBy& written) {
        catalog::Partitioning partitioning{
            static_cast<catalog::PartitionStrategy>(written.strategy), {}, written.text};
        if (written.strategy == ast::PartitionStrategy::List && written.key.size() > 1)
            throw Error(sqlstate::kInvalidObjectDefinition,
                        "cannot use \"list\" partition strategy with more than one column");
        for (const ast::ExprPtr& part : written.key) {
            const Type& type =
                partitioning.key.emplace_back(Binder::as_key(row_binder().bind("a partition key", *part)))
                    ->type;
            if (written.strategy == ast::PartitionStrategy::Hash && !catalog::has_partition_hash(type))
                throw unsupported(fmt::format("hash partitioning on type {}", type.name()))
                    .at(part->position);
        }
        table_.partitioning = std::move(partitioning);
    }

    RowBinder row_binder() { return {binder_, columns_, {name_.name}}; }

    std::string name_of(const ast::Constraint& constraint, const plan::Columns& named,
                        const std::string& suffix) {
        return constraint.name.empty() ? unused_name(named, suffix) : constraint.name;
    }

    /// As PostgreSQL would name it: `orders_pkey`, `orders_amount_check`, `orders_amount_check1`.
    std::string unused_name(const plan::Columns& named, const std::string& suffix) {
        std::string stem = name_.name;
        for (const auto column : named) stem += "_" + columns_[column].name;
        for (int number = 0;; ++number) {
            const std::string ending = "_" + suffix + (number > 0 ? std::to_string(number) : "");
            std::string name = std::string(utf8::clip(stem, kMaxNameBytes - ending.size())) + ending;
            if (taken_names_.insert(name).second) return name;
        }
    }

    ast::Name name_;
    bool is_domain_;
    Environment& environment_;
    Binder binder_;
    Schema columns_;
    catalog::Table table_;
    std::set<std::string> taken_names_;
};

catalog::Partition::Limit bind_limit(const ast::Expr& source, const Type& wanted, Type& type,
                                     Binder& binder) {
    if (const auto* word = source.as<ast::ColumnRef>();
        word != nullptr && word->names.size() == 1 &&
        (word->names[0] == "minvalue" || word->names[0] == "maxvalue"))
        return {word->names[0] == "minvalue" ? -1 : 1};
    return at_position(source.position, [&] {
        expr::ExprPtr value = RowBinder(binder, {}, {}).bind("a partition bound", source);
        if (!wanted.is(TypeId::Unknown)) value = assigned_to({"the partition key", wanted}, value);
        if (!value->type.is(TypeId::Unknown)) type = value->type;
        return catalog::Partition::Limit{0, expr::evaluate_row(value)};
    });
}

}  // namespace

catalog::Object define_table(const ast::CreateTable& statement, Environment& environment) {
    if (statement.columns.size() > kMaxTableColumns)
        throw Error(sqlstate::kTooManyColumns, "tables can have at most {} columns", kMaxTableColumns);
    catalog::Object table = TableBinder(statement, statement.name, environment, false).finish();
    table.event_time =
        define_event_time(statement.name.name, table.columns, statement.watermark, nullptr, environment);
    catalog::Table& details = *table.as<catalog::Table>();
    if (table.event_time.column) details.constraints.not_null[*table.event_time.column] = true;
    if (statement.is_append_only || statement.watermark) details.access = catalog::Table::Access::InsertOnly;
    return table;
}

catalog::Object define_domain(const ast::CreateDomain& statement, Environment& environment) {
    const ast::ColumnDefinition& value = statement.table.columns.front();
    if (value.generated || value.identity != ast::ColumnDefinition::Identity::None)
        throw Error(sqlstate::kSyntaxError, "a domain cannot generate its values");
    return TableBinder(statement.table, statement.name, environment, true).finish();
}

Field define_column(const ast::ColumnDefinition& column, Binder& binder) {
    Field field{column.name.name, binder.bind_type(*column.type)};
    at_position(column.type->position, [&] {
        expr::check_column_type(field);
        if (column.collation.empty()) return;
        field.type = expr::collated(expr::null(field.type), Collation::named(column.collation))->type;
        field.type.has_collate_clause = false;
        if (column.collation == "default") field.type.collation = nullptr;
    });
    return field;
}

expr::ExprPtr bind_default(const Field& column, const ast::ExprPtr& value, Binder& binder) {
    if (!value) return expr::null(column.type);
    return at_position(value->position, [&] {
        return assigned_to(column, RowBinder(binder, {}, {}).bind("a DEFAULT expression", *value));
    });
}

catalog::UniqueKey unique_key_of(expr::Exprs parts) {
    catalog::UniqueKey key{};
    for (const expr::ExprPtr& part : parts) {
        check_comparable(part->type);
        if (part->is(expr::Kind::Column)) key.columns.push_back(part->column);
    }
    if (key.columns.size() < parts.size()) key.columns.clear();
    key.parts = std::move(parts);
    return key;
}

catalog::ForeignKey define_reference(const ast::Reference& reference, Binder& binder) {
    using Action = catalog::ForeignKey::Action;
    return {{},
            {},
            binder.bind_link(reference.table),
            reference.columns,
            static_cast<Action>(reference.on_update),
            static_cast<Action>(reference.on_delete),
            reference.matches_fully,
            reference.is_deferrable || reference.is_initially_deferred,
            reference.is_initially_deferred};
}

catalog::Partition define_partition(const catalog::Name& parent, const ast::PartitionBound& bound,
                                    std::span<const Type> key_types, Binder& binder) {
    catalog::Partition partition{.parent = parent, .modulus = bound.modulus, .remainder = bound.remainder};
    if (bound.strategy) partition.strategy = static_cast<catalog::PartitionStrategy>(*bound.strategy);
    const auto refuse = [&](std::string_view why) {
        throw Error(sqlstate::kInvalidTableDefinition, "{}", why).at(bound.position);
    };
    if (bound.strategy == ast::PartitionStrategy::Hash &&
        (bound.modulus <= 0 || bound.remainder >= bound.modulus))
        refuse("the remainder of a hash partition must be less than its modulus");
    if (bound.strategy == ast::PartitionStrategy::Range &&
        (bound.from.size() != bound.to.size() ||
         (!key_types.empty() && bound.from.size() != key_types.size())))
        refuse("FROM and TO must specify exactly one value per partitioning column");

    partition.types.resize(std::max<std::size_t>(bound.from.size(), 1));
    const auto limit = [&](const ast::Expr& source, std::size_t i) {
        return bind_limit(source, key_types.empty() ? Type() : key_types[i], partition.types[i], binder);
    };
    for (std::size_t i = 0; i < bound.from.size(); ++i) {
        for (const auto* added : {&partition.from.emplace_back(limit(*bound.from[i], i)),
                                  &partition.to.emplace_back(limit(*bound.to[i], i))}) {
            if (added->infinity == 0 && added->value.is_null()) refuse("cannot specify NULL in range bound");
        }
    }
    for (const ast::ExprPtr& member : bound.list) {
        const auto [infinity, value] = limit(*member, 0);
        if (infinity != 0) refuse("only a range can have MINVALUE or MAXVALUE");
        partition.list.push_back(value);
    }
    return partition;
}

}  // namespace tideline::sql
