#include "connectors/postgres/importer.h"

#include "connectors/encoded_rows.h"
#include "core/spelling.h"
#include "core/values/ascii.h"
#include "core/values/times/time_zone.h"
#include "core/values/utf8.h"
#include "sql/ddl/declarations.h"
#include "sql/parser/parser.h"
#include "sql/planner.h"

namespace tideline::connectors::postgres {
namespace {

sql::ast::QueryPtr query_in(const std::string& text) {
    return std::get<sql::ast::SelectStatement>(sql::parse_statement(text)->node).query;
}

std::string body_clause(const std::vector<std::string>& search_path, const std::string& body) {
    std::vector<std::string> schemas{"pg_catalog"};
    std::ranges::transform(search_path, std::back_inserter(schemas), quote_identifier);
    return fmt::format(" SET search_path = {} AS {}", fmt::join(schemas, ", "), quote_literal(body));
}

std::string keywords_of(const UpstreamDefinition& definition) {
    return ascii::uppered(to_string(definition.kind));
}

/// Up to where its signature starts.
std::string stand_in_head(const UpstreamDefinition& routine) {
    return fmt::format("CREATE {} {}", keywords_of(routine), routine.name.to_qualified_sql());
}

}  // namespace

Importer::Importer(const UpstreamDefinitions& definitions, const std::vector<UpstreamTable>& tables,
                   LocalNames& names, Naming naming)
    : definitions_(definitions), names_(names), naming_(std::move(naming)) {
    // A domain stands in as its base type.
    for (const auto& [name, type] : definitions.types)
        stand_ins_.put(catalog::Object{next_id(), name, catalog::DeclaredType{type}});
    for (const UpstreamTable& table : tables) add_table(table);
    std::vector<const UpstreamDefinition*> waiting;
    waiting.reserve(definitions.all.size());
    for (const UpstreamDefinition& definition : definitions.all) waiting.push_back(&definition);
    std::ranges::sort(waiting, {}, &UpstreamDefinition::oid);
    const auto is_added = [this](const UpstreamDefinition* definition) {
        const catalog::Catalog untried = stand_ins_;
        failures_.erase(definition);
        try {
            add_definition(*definition);
        } catch (Error& error) {
            stand_ins_ = untried;
            error.position.reset();
            failures_.emplace(definition, error);
        }
        return !failures_.contains(definition);
    };
    while (std::erase_if(waiting, is_added) > 0) continue;
    // Only now does each know the last word on what it needs.
    std::ranges::for_each(waiting, is_added);
}

void Importer::add_table(const UpstreamTable& table) {
    const FollowedTable whole = table.as_followed();
    catalog::Object stand_in{
        next_id(), {table.schema, table.name}, whole.relation().details(), whole.columns};
    stand_in.timeline = catalog::kSystemTimeline;
    stand_in.default_collation = table.default_collation;
    tables_[stand_in.id] = &table;
    available_.relations.insert(table.oid);
    stand_ins_.put(std::move(stand_in));
}

sql::Environment Importer::environment(const std::vector<std::string>& search_path) const {
    return {.catalog = stand_ins_,
            .maintained = true,
            .search_path = {search_path},
            .time_zone = TimeZone::of_setting(definitions_.time_zone),
            .is_definition = true};
}

void Importer::require(const Mentions& needs) const {
    const auto refuse = [&](Oid oid, bool is_routine) {
        for (const auto& [definition, failure] : failures_) {
            if (definition->oid != oid || definition->is_routine() != is_routine) continue;
            throw Error(failure.state, "it needs {}: {}", definition->title, failure.message)
                .with_hint(failure.hint);
        }
        if (!is_routine && definitions_.unreadable.contains(oid))
            throw Error(definitions_.unreadable.at(oid));
        if (!is_routine && definitions_.tables.contains(oid))
            throw Error(sqlstate::kUndefinedTable, "it reads table {}, which is not followed",
                        definitions_.tables.at(oid));
        throw Error(sqlstate::kUndefinedObject,
                    "it needs a view or a function that cannot be brought in before it");
    };
    for (const Oid oid : needs.relations) {
        if (!available_.relations.contains(oid)) refuse(oid, false);
    }
    for (const Oid oid : needs.routines) {
        if (!available_.routines.contains(oid)) refuse(oid, true);
    }
}

void Importer::add_definition(const UpstreamDefinition& definition) {
    if (definition.problem) throw Error(*definition.problem);
    require(definition.needs);
    sql::Environment within = environment({});
    catalog::Object stand_in;
    if (definition.is_routine()) {
        const bool has_body = definition.kind == catalog::Kind::Function;
        stand_in = sql::define_routine(
            sql::parse_statement(stand_in_head(definition) + definition.signature +
                                 (has_body ? body_clause(definition.search_path, definition.query) : "")),
            within);
    } else {
        const sql::ast::QueryPtr query = query_in(definition.query);
        const sql::PlannedQuery planned = sql::plan_query(*query, within);
        stand_in = {.details = catalog::View{query, within.time_zone},
                    .columns = planned.columns,
                    .dependencies = planned.dependencies,
                    .bindings = planned.bindings,
                    .uses = planned.uses};
        if (!planned.dependencies.empty())
            stand_in.default_collation = stand_ins_.get(planned.dependencies.front()).default_collation;
    }
    const ObjectId id = stand_in.id = next_id();
    stand_in.name = definition.name;
    // Two domains of one base type can make overloads alike.
    if (stand_ins_.entry(key_of(stand_in)) != nullptr)
        throw unsupported("an overload that differs from another only in its domains");
    stand_ins_.put(std::move(stand_in));
    try {
        if (definition.kind == catalog::Kind::Function) sql::check_function_body(stand_ins_.get(id), within);
    } catch (const Error& error) {
        if (error.state == sqlstate::kUndefinedTable) require({definition.may_read});
        throw;
    }
    bound_[id] = &definition;
    (definition.is_routine() ? available_.routines : available_.relations).insert(definition.oid);
}

void Importer::rename_in(sql::Environment& environment, sql::TextEditor& editor) {
    environment.on_name = [this, &editor](const catalog::Object& named, const catalog::Name&,
                                          std::size_t position) {
        editor.replace_name(position, local_name(named));
    };
    environment.on_reference = [this, &editor](const catalog::Object& relation, std::size_t position,
                                               bool has_alias) {
        const std::string name = local_name(relation);
        const bool keeps_name = sql::parse_name(name).name == relation.name.name;
        editor.replace_relation(position, name, has_alias || keeps_name ? "" : relation.name.name);
    };
}

std::string Importer::local_name(const catalog::Object& stand_in) {
    if (const auto known = local_names_.find(stand_in.id); known != local_names_.end()) return known->second;
    std::string name;
    if (const auto* declared = stand_in.as<catalog::DeclaredType>()) {
        name = names_.type_for(declared->type).short_name();
    } else if (tables_.contains(stand_in.id)) {
        name = catalog::Name{names_.source().schema, naming_.alias_of(*tables_.at(stand_in.id))}
                   .to_qualified_sql();
    } else {
        name = bring_in(stand_in, *bound_.at(stand_in.id));
    }
    return local_names_[stand_in.id] = name;
}

std::string Importer::local_text(const catalog::Object& stand_in, const UpstreamDefinition& definition) {
    sql::Environment within = environment({});
    sql::TextEditor query(definition.query);
    if (!definition.is_routine()) {
        rename_in(within, query);
        sql::describe_query(*stand_in.as<catalog::View>()->query, within);
        return fmt::format(" WITH (timezone = {}) AS\n{}", quote_literal(definitions_.time_zone),
                           query.result());
    }
    const std::string head = stand_in_head(definition);
    const std::string declaration = head + definition.signature;
    sql::TextEditor editor(declaration);
    rename_in(within, editor);
    sql::define_routine(stand_in.as<catalog::Routine>()->statement, within);
    std::string text = editor.result().substr(head.size());
    if (definition.kind == catalog::Kind::Aggregate) return text;
    rename_in(within, query);
    within.is_about_body = true;
    sql::check_function_body(stand_in, within);
    return text + body_clause({}, query.result());
}

std::string Importer::bring_in(const catalog::Object& stand_in, const UpstreamDefinition& definition) {
    const std::string text = local_text(stand_in, definition);
    const catalog::NameSet set = name_set_of(definition.kind);
    if (naming_.is_versioned) {
        const std::string upstream_name = definition.name.schema + "." + definition.name.name;
        const catalog::Name name{names_.source().schema,
                                 fmt::format("{} {:016x}", utf8::clip(upstream_name, 40),
                                             fingerprint(upstream_name + text).first)};
        if (names_.catalog().all_named(set, name).empty()) {
            names_.declarations().imports.push_back(
                {definition.title,
                 {fmt::format("CREATE {} {}{}", definition.is_routine() ? keywords_of(definition) : "VIEW",
                              name.to_qualified_sql(), text)}});
        }
        return name.to_qualified_sql();
    }
    std::string name = names_.name_for(set, definition.name).to_qualified_sql();
    std::string parameters;
    if (definition.is_routine()) {
        std::vector<std::string> types;
        const expr::Signature& signature = stand_in.as<catalog::Routine>()->overload.signature;
        types.reserve(signature.parameters.size());
        for (const expr::TypePattern& parameter : signature.parameters)
            types.push_back(names_.type_for(parameter.type).short_name());
        if (signature.variadic) types.back() += "[]";
        parameters = fmt::format("({})", types.empty() && definition.kind == catalog::Kind::Aggregate
                                             ? "*"
                                             : fmt::to_string(fmt::join(types, ", ")));
    }
    names_.declarations().imports.push_back(
        {definition.title,
         {fmt::format("CREATE OR REPLACE {} {}{}", keywords_of(definition), name, text),
          fmt::format("COMMENT ON {} {}{} IS {}", keywords_of(definition), name, parameters,
                      quote_literal(names_.comment_for(definition.name)))}});
    return name;
}

std::vector<std::string> Importer::import_all() {
    for (const auto& [id, definition] : bound_) {
        try {
            local_name(stand_ins_.get(id));
        } catch (const Error& error) {
            failures_.emplace(definition, error);
        }
    }
    std::vector<std::string> lines;
    lines.reserve(failures_.size());
    for (const auto& [definition, failure] : failures_)
        lines.push_back(definition->title + ": " + explain_in_line(failure));
    std::ranges::transform(definitions_.unreadable, std::back_inserter(lines),
                           [](const auto& entry) { return entry.second.message; });
    return lines;
}

Importer::Translation Importer::translate(const std::string& query, const Mentions& mentions,
                                          const std::vector<std::string>& search_path) {
    require(mentions);
    sql::TextEditor editor(query);
    sql::Environment within = environment(search_path);
    const sql::ast::QueryPtr parsed = query_in(query);
    Schema columns = sql::plan_query(*parsed, within).columns;
    rename_in(within, editor);
    sql::describe_query(*parsed, within);
    return {editor.result(), std::move(columns)};
}

std::vector<std::string> import_all(const UpstreamDefinitions& definitions,
                                    const std::vector<UpstreamTable>& upstream,
                                    const std::vector<FollowedTable>& tables, LocalNames& names) {
    std::vector<UpstreamTable> followed;
    std::map<Oid, std::string> aliases;
    for (const FollowedTable& table : tables) {
        names.reserve(table.alias);
        const UpstreamTable* found = find_table(upstream, table.schema, table.name);
        if (found == nullptr || !aliases.try_emplace(found->oid, table.alias).second) continue;
        std::erase_if(followed.emplace_back(*found).columns,
                      [&](const UpstreamColumn& column) { return !table.place_of(column.name); });
    }
    names.reserve(names.source().name);
    const std::vector<std::string> left_out =
        Importer(definitions, followed, names,
                 {[&](const UpstreamTable& table) { return aliases.at(table.oid); }})
            .import_all();
    if (left_out.empty()) return {};
    return {fmt::format("these are not brought in:\n{}", fmt::join(left_out, "\n"))};
}

}  // namespace tideline::connectors::postgres
