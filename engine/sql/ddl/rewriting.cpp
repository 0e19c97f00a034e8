#include "sql/ddl/rewriting.h"

#include "core/spelling.h"
#include "core/values/times/time_zone.h"
#include "expr/scalars/quoting.h"
#include "plan/equality.h"
#include "sql/binder/row_binder.h"
#include "sql/ddl/declarations.h"
#include "sql/ddl/table_definition.h"
#include "sql/parser/parser.h"
#include "sql/parser/text_editor.h"
#include "sql/planner.h"

namespace tideline::sql {
namespace {

using expr::quote_name_if_needed;

std::string aliased(const std::string& name, const std::string& alias) {
    return quote_name_if_needed(name) + (name == alias ? "" : " AS " + quote_name_if_needed(alias));
}

/// Gives each mention of a column its new name, and writes out each `*` that covers the table.
class ColumnRenamer final : public BindingObserver {
public:
    /// With no `table`, the text reads nothing else.
    ColumnRenamer(std::string_view text, const catalog::Object* table, const ColumnNames& names)
        : editor_(text), table_(table), names_(names) {}

    std::string result() const { return editor_.result(); }
    bool has_lost_a_column() const { return has_lost_a_column_; }

    void saw_unnamed_output(const ast::Expr& value) override { unnamed_outputs_.insert(&value); }

    void saw_column(const ast::Expr& reference, const ColumnOrigin& column) override {
        const std::optional<std::string> name = name_now(column);
        has_lost_a_column_ |= !name;
        if (!name || *name == column.name) return;
        const bool is_qualified = reference.as<ast::ColumnRef>()->names.size() > 1;
        editor_.replace_name(*reference.position,
                             qualifier(column, is_qualified) +
                                 aliased(*name, unnamed_outputs_.contains(&reference) ? column.name : *name));
    }

    void saw_star(const ast::Expr& star, const std::vector<ColumnOrigin>& columns) override {
        if (std::ranges::count(columns, table_, &ColumnOrigin::object) == 0) return;
        std::vector<std::string> items;
        for (const ColumnOrigin& column : columns) {
            if (const auto name = name_now(column))
                items.push_back(qualifier(column, false) + aliased(*name, column.name));
        }
        editor_.replace_name(*star.position, fmt::to_string(fmt::join(items, ", ")));
    }

private:
    /// Nothing if it has been dropped. One that the query gives an alias keeps that.
    std::optional<std::string> name_now(const ColumnOrigin& column) const {
        if (column.object != table_ ||
            (table_ != nullptr && table_->columns[column.place].name != column.name))
            return column.name;
        const auto found = names_.find(column.name);
        return found != names_.end() ? std::optional(found->second) : std::nullopt;
    }

    static std::string qualifier(const ColumnOrigin& column, bool is_wanted) {
        return !column.range.empty() && (is_wanted || !column.is_alone)
                   ? quote_name_if_needed(column.range) + "."
                   : "";
    }

    TextEditor editor_;
    const catalog::Object* table_;
    const ColumnNames& names_;
    std::set<const ast::Expr*> unnamed_outputs_;
    bool has_lost_a_column_ = false;
};

class ViewRewriter {
public:
    ViewRewriter(const catalog::Object& view, const catalog::Object& table, const ColumnNames& kept,
                 const Environment& before)
        : view_(view),
          table_(table),
          kept_(kept),
          before_(before),
          meaning_(planned(view.definition, before)) {}

    /// Plans read a table by its slots, which do not change. So two texts mean the same if their plans are
    /// equal.
    bool keeps_meaning(const std::string& text, const Environment& after) const try {
        const PlannedQuery query = planned(text, after);
        return query.columns == meaning_.columns && plan::is_same(*query.plan, *meaning_.plan);
    } catch (const Error&) {
        return false;
    }

    std::string with_columns_renamed() const {
        const std::string text = spelled_out();
        ColumnRenamer renamer(text, &table_, kept_);
        Environment environment = within_view(before_);
        Binder(environment, &renamer).bind_query(*query_in(text), nullptr);
        return renamer.result();
    }

    /// This serves where names are matched or gathered without being written, as by NATURAL JOIN or a whole
    /// row.
    std::string with_old_table_as_subquery() const {
        std::vector<std::string> items;
        for (const Field& column : table_.columns) {
            if (kept_.contains(column.name)) items.push_back(aliased(kept_.at(column.name), column.name));
        }
        const std::string subquery =
            fmt::format("(SELECT {} FROM {})", fmt::join(items, ", "), table_.name.to_sql());
        return at_each_mention(spelled_out(), [&](TextEditor& editor, std::size_t position, bool has_alias) {
            editor.replace_relation(position, subquery, has_alias ? "" : table_.name.name);
        });
    }

private:
    static ast::QueryPtr query_in(const std::string& text) {
        return parse_statement(text)->as<ast::CreateView>()->query;
    }

    Environment within_view(const Environment& usual) const {
        return {.catalog = usual.catalog,
                .maintained = view_.is<catalog::Maintained>(),
                .bindings = view_.bindings,
                .is_definition = true,
                .setting = usual.setting};
    }

    PlannedQuery planned(const std::string& text, const Environment& usual) const {
        Environment environment = within_view(usual);
        return plan_query(*query_in(text), environment);
    }

    template <class Edit>
    std::string at_each_mention(const std::string& text, const Edit& edit) const {
        TextEditor editor(text);
        Environment environment = within_view(before_);
        environment.on_reference = [&](const catalog::Object& object, std::size_t position, bool has_alias) {
            if (object.id == table_.id) edit(editor, position, has_alias);
        };
        describe_query(*query_in(text), environment);
        return editor.result();
    }

    std::string spelled_out() const {
        return at_each_mention(view_.definition, [](TextEditor& editor, std::size_t position, bool) {
            editor.spell_out_table(position);
        });
    }

    const catalog::Object& view_;
    const catalog::Object& table_;
    const ColumnNames& kept_;
    const Environment& before_;
    PlannedQuery meaning_;
};

void observe(const ast::Exprs& values, const catalog::Object& table, ColumnRenamer& renamer,
             Environment& environment) {
    Binder binder(environment, &renamer);
    RowBinder row(binder, table.columns, {table.name.name});
    for (const ast::ExprPtr& value : values) row.bind("a table's definition", *value);
}

}  // namespace

std::optional<std::string> rewrite_view(const catalog::Object& view, const catalog::Object& table,
                                        const ColumnNames& kept, const Environment& before,
                                        const Environment& after) {
    const LocalZone zone(view.as<catalog::View>()->time_zone);
    const ViewRewriter rewriter(view, table, kept, before);
    if (rewriter.keeps_meaning(view.definition, after)) return view.definition;
    for (const auto rewrite :
         {&ViewRewriter::with_columns_renamed, &ViewRewriter::with_old_table_as_subquery}) {
        if (std::string text = (rewriter.*rewrite)(); rewriter.keeps_meaning(text, after)) return text;
    }
    return {};
}

std::optional<std::string> rewrite_index(const catalog::Object& index, const catalog::Object& table,
                                         const ColumnNames& kept, Environment& before) {
    ColumnRenamer renamer(index.definition, nullptr, kept);
    const ast::StatementPtr statement = parse_statement(index.definition);
    ast::Exprs values = statement->as<ast::CreateIndex>()->key.value_or(ast::Exprs());
    if (const ast::ExprPtr& condition = statement->as<ast::CreateIndex>()->condition)
        values.push_back(condition);
    before.bindings = index.bindings;
    observe(values, table, renamer, before);
    return renamer.has_lost_a_column() ? std::nullopt : std::optional(renamer.result());
}

Environment stored_environment(const catalog::Object& object, const catalog::Catalog& catalog) {
    const TimeZone* zone = object.time_zone.empty() ? nullptr : TimeZone::of_setting(object.time_zone);
    return {.catalog = catalog,
            .bindings = object.bindings,
            .time_zone = object.is<catalog::View>() ? object.as<catalog::View>()->time_zone : zone,
            .is_definition = true};
}

std::string rewrite_names(const catalog::Object& object, const catalog::Catalog& catalog,
                          const NewName& new_name) {
    TextEditor editor(object.definition);
    Environment environment = stored_environment(object, catalog);
    environment.on_name = [&](const catalog::Object& holder, const catalog::Name& name,
                              std::size_t position) {
        if (const auto written = new_name(holder, name))
            editor.replace_name(position, editor.is_string(position) ? quote_literal(*written) : *written);
    };
    environment.on_reference = [&](const catalog::Object& relation, std::size_t position, bool) {
        if (const auto written = new_name(relation, relation.name)) editor.replace_name(position, *written);
    };
    const ast::StatementPtr statement = parse_statement(object.definition);
    if (const auto* table = statement->as<ast::CreateTable>()) {
        ast::CreateTable named = *table;
        named.name.schema = object.name.schema;
        define_table(named, environment);
    } else if (const auto* domain = statement->as<ast::CreateDomain>()) {
        define_domain(*domain, environment);
    } else if (const auto* view = statement->as<ast::CreateView>()) {
        describe_query(*view->query, environment);
    } else if (const auto* index = statement->as<ast::CreateIndex>()) {
        plan_index(catalog.get(object.owner.value()), *index, environment);
    } else if (object.is<catalog::Routine>()) {
        define_routine(statement, environment);
    } else if (const auto* source = statement->as<ast::CreateSource>()) {
        for (const ast::ChosenTable& chosen :
             std::get<ast::PostgresConnector>(source->connector).tables.value()) {
            for (const ast::ColumnDefinition& column : chosen.columns)
                resolve_type(column.type.value(), environment);
        }
    }
    return editor.result();
}

std::string rewrite_condition(const std::string& condition, const catalog::Object& table,
                              const ColumnNames& renamed, Environment& before) {
    constexpr std::string_view kLead = "SELECT WHERE ";
    const std::string text = std::string(kLead) + condition;
    ColumnRenamer renamer(text, nullptr, renamed);
    const ast::QueryPtr query = parse_statement(text)->as<ast::SelectStatement>()->query;
    observe({std::get<ast::Select>(query->body).where}, table, renamer, before);
    return renamer.result().substr(kLead.size());
}

}  // namespace tideline::sql
