#include "connectors/postgres/definitions.h"

#include "connectors/postgres/locale_validator.h"
#include "core/spelling.h"
#include "core/values/ascii.h"
#include "sql/parser/lexer.h"
#include "sql/parser/parser.h"

namespace tideline::connectors::postgres {
namespace {

constexpr std::string_view kIsUsers = "nspname !~ '^(pg_|information_schema$|epsio$)'";

std::string is_no_extensions(std::string_view catalog, std::string_view oid) {
    return fmt::format(
        "NOT EXISTS (SELECT FROM pg_depend WHERE classid = '{}'::regclass AND objid = {} AND deptype = 'e')",
        catalog, oid);
}

constexpr const char* kDescribeRelation = R"(
    SELECT nspname, relname, relkind, nspname IN ('pg_catalog', 'information_schema'), relrowsecurity,
           has_table_privilege(coalesce(nullif($2, ''), current_user), c.oid, 'SELECT'),
           CASE WHEN relkind IN ('v', 'm') THEN rtrim(pg_get_viewdef(c.oid), ';') END,
           (SELECT ev_action FROM pg_rewrite WHERE ev_class = c.oid AND rulename = '_RETURN')
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = $1)";

constexpr const char* kDescribeRoutine = R"(
    SELECT nspname, proname, oidvectortypes(proargtypes), prokind, lanname,
           has_function_privilege(coalesce(nullif($2, ''), current_user), p.oid, 'EXECUTE'),
           CASE prokind WHEN 'a' THEN
               format('(%s) (SFUNC = %s, STYPE = %s', coalesce(nullif(pg_get_function_arguments(p.oid), ''), '*'), aggtransfn, aggtranstype::regtype)
               || coalesce(', FINALFUNC = ' || nullif(aggfinalfn::oid, 0)::regproc::text, '') || coalesce(', INITCOND = ' || quote_literal(agginitval), '') || ')'
           ELSE format('(%s) RETURNS %s LANGUAGE sql %s%s', pg_get_function_arguments(p.oid), pg_get_function_result(p.oid),
               CASE provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' ELSE 'VOLATILE' END, CASE WHEN proisstrict THEN ' STRICT' END) END,
           coalesce({}, 'AS ' || quote_literal(prosrc)), aggtransfn::oid, aggfinalfn::oid, aggkind <> 'n' OR aggfinalextra,
           (SELECT '{{' || substr(setting, 13) || '}}' FROM unnest(proconfig) setting WHERE setting ~ '^search_path='),
           (SELECT min(setting) FROM unnest(proconfig) setting WHERE setting !~ '^search_path='),
           EXISTS (SELECT FROM pg_type t WHERE t.oid = ANY (proargtypes) AND typtype = 'p')
    FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
         LEFT JOIN pg_aggregate ON aggfnoid = p.oid
    WHERE p.oid = $1)";

enum RoutineFact : std::uint8_t {
    RoutineSchema,
    RoutineName,
    ParameterTypes,
    RoutineKind,
    Language,
    MayExecute,
    RoutineSignature,
    Body,
    StepFunction,
    FinalFunction,
    IsUnusualAggregate,
    OwnPath,
    OtherSetting,
    IsPolymorphic
};

/// The names in a text. PostgreSQL does not record what a function's body uses, so these stand in for that.
struct WrittenNames {
    explicit WrittenNames(const std::string& text) {
        using Kind = sql::parser::Token::Kind;
        sql::parser::Lexer lexer(text);
        std::string last;
        while (const auto token = lexer.next()) {
            if (token->is("(") && !last.empty()) called.insert(last);
            last.clear();
            if (token->kind == Kind::Word) last = ascii::lowered(token->text());
            if (token->kind == Kind::QuotedName && token->length > 2)
                last = sql::parse_name(token->text()).name;
            if (!last.empty()) all.insert(last);
        }
    }

    bool has_any(std::initializer_list<const char*> names) const {
        return std::ranges::any_of(names, [&](const char* name) { return all.contains(name); });
    }

    std::set<std::string> all, called;
};

class DefinitionReader {
public:
    DefinitionReader(UpstreamCatalog& catalog, std::string caller, std::vector<std::string> search_path)
        : catalog_(catalog),
          connection_(catalog.connection()),
          locale_(connection_),
          caller_(std::move(caller)),
          search_path_(std::move(search_path)) {}

    UpstreamDefinitions read(const std::string& query, const Mentions& mentions) && {
        names_ = WrittenNames(query).all;
        for (want(mentions); !open_.relations.empty() || !open_.routines.empty();) {
            const Mentions open = std::exchange(open_, {});
            for (const Oid oid : open.routines) read_routine(oid);
            for (const Oid oid : open.relations) read_relation(oid);
        }
        read_types();
        found_.time_zone = locale_.setting("TimeZone");
        return std::move(found_);
    }

    std::set<Oid> oids_from(const std::string& query) {
        const Result rows = connection_.run(query);
        std::set<Oid> oids;
        for (int row = 0; row < rows.size(); ++row) oids.insert(rows.oid(row, 0));
        return oids;
    }

private:
    void want(const Mentions& mentions) {
        for (const Oid oid : mentions.relations) {
            if (seen_.relations.insert(oid).second) open_.relations.insert(oid);
        }
        for (const Oid oid : mentions.routines) {
            if (seen_.routines.insert(oid).second) open_.routines.insert(oid);
        }
    }

    /// An error of the checks' own is the definition's problem, and any other is the connection's.
    void add(UpstreamDefinition definition, const std::function<void(UpstreamDefinition&)>& examine) {
        try {
            examine(definition);
            want(definition.needs);
            names_.merge(WrittenNames(definition.signature + " " + definition.query).all);
        } catch (Error& error) {
            if (error.state.code.starts_with("08") || error.state.code.starts_with("57")) throw;
            error.position.reset();
            definition.problem = error;
        }
        found_.all.push_back(std::move(definition));
    }

    void read_relation(Oid oid) {
        const Result facts = connection_.run(kDescribeRelation, {std::to_string(oid), caller_});
        if (facts.size() == 0) return;
        const catalog::Name name{facts.text(0, 0), facts.text(0, 1)};
        const std::string shown = name.to_qualified_sql();
        const std::string kind = facts.text(0, 2);
        const bool is_table = kind == "r" || kind == "p";
        if (facts.flag(0, 3) || (!is_table && !facts.cell(0, 6))) {
            found_.unreadable.emplace(
                oid, Error(sqlstate::kWrongObjectType,
                           "a view can read only ordinary tables and views, and {} is not one", shown));
        } else if (!facts.flag(0, 5) && (!is_table || !caller_.empty())) {
            found_.unreadable.emplace(oid,
                                      Error(sqlstate::kInsufficientPrivilege, "permission denied for {} {}",
                                            is_table ? "table" : "view", shown));
        } else if (facts.flag(0, 4) && !caller_.empty()) {
            found_.unreadable.emplace(
                oid, unsupported(fmt::format("reading {}, which has row-level security,", shown)));
        } else if (is_table) {
            found_.tables.emplace(oid, shown);
        } else {
            const catalog::Kind local_kind =
                kind == "m" ? catalog::Kind::MaterializedView : catalog::Kind::View;
            add({oid, local_kind, name, fmt::format("{} {}", to_string(local_kind), shown)},
                [&](UpstreamDefinition& view) {
                    view.query = facts.text(0, 6);
                    view.needs = validate_tree(catalog_, parse_node_tree(facts.text(0, 7)).children.at(0));
                    view.needs.relations.erase(oid);
                });
        }
    }

    void read_routine(Oid oid) {
        const Result facts = connection_.run(
            fmt::format(fmt::runtime(kDescribeRoutine),
                        connection_.server_version() >= 140'000 ? "pg_get_function_sqlbody(p.oid)" : "NULL"),
            {std::to_string(oid), caller_});
        if (facts.size() == 0) return;
        const catalog::Name name{facts.text(0, RoutineSchema), facts.text(0, RoutineName)};
        const catalog::Kind kind =
            facts.text(0, RoutineKind) == "a" ? catalog::Kind::Aggregate : catalog::Kind::Function;
        const std::string parameters = facts.text(0, ParameterTypes);
        const std::string title =
            fmt::format("{} {}({})", to_string(kind), name.to_qualified_sql(), parameters);
        add({oid, kind, name, title, facts.text(0, RoutineSignature)}, [&](UpstreamDefinition& routine) {
            if (!facts.flag(0, MayExecute))
                throw Error(sqlstate::kInsufficientPrivilege, "permission denied for {}", title);
            if (facts.flag(0, IsPolymorphic)) throw unsupported("bringing in a polymorphic function");
            kind == catalog::Kind::Aggregate ? examine_aggregate(facts, routine)
                                             : examine_function(facts, routine);
        });
    }

    static void examine_aggregate(const Result& facts, UpstreamDefinition& aggregate) {
        if (facts.flag(0, IsUnusualAggregate))
            throw unsupported("an ordered-set aggregate, or one with FINALFUNC_EXTRA,");
        for (const RoutineFact step : {StepFunction, FinalFunction}) {
            if (facts.oid(0, step) >= kFirstUserOid) aggregate.needs.routines.insert(facts.oid(0, step));
        }
    }

    void examine_function(const Result& facts, UpstreamDefinition& function) {
        if (facts.text(0, Language) != "sql") throw unsupported("a function in " + facts.text(0, Language));
        if (facts.cell(0, OtherSetting))
            throw unsupported("a function that sets " + facts.text(0, OtherSetting));
        function.query =
            sql::parse_statement("CREATE FUNCTION f() RETURNS int LANGUAGE sql " + facts.text(0, Body))
                ->as<sql::ast::CreateFunction>()
                ->body_text;
        function.search_path =
            facts.cell(0, OwnPath) ? names_in(connection_, facts.text(0, OwnPath)) : search_path_;
        const WrittenNames names(function.signature + " " + function.query);
        check_body(names);
        function.needs.routines = oids_from(fmt::format(
            "SELECT p.oid FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE proname = ANY "
            "({}) AND p.oid <> {} AND {} AND {}",
            text_array(names.called), function.oid, kIsUsers, is_no_extensions("pg_proc", "p.oid")));
        const Result relations = connection_.run(
            fmt::format("SELECT c.oid, count(*) OVER (PARTITION BY relname) > 1 FROM pg_class c JOIN "
                        "pg_namespace n ON n.oid = relnamespace "
                        "WHERE relname = ANY ({}) AND relkind IN ('r', 'p', 'v', 'm', 'f') AND {}",
                        text_array(names.all), kIsUsers));
        for (int row = 0; row < relations.size(); ++row) {
            want({{relations.oid(row, 0)}});
            function.may_read.insert(relations.oid(row, 0));
            if (relations.flag(row, 1)) function.needs.relations.insert(relations.oid(row, 0));
        }
    }

    /// With no tree to walk, these are a tree's checks, for whatever the names could mean.
    void check_body(const WrittenNames& names) {
        const Result unrepeatable =
            connection_.run(fmt::format("SELECT proname FROM pg_proc WHERE pronamespace = "
                                        "'pg_catalog'::regnamespace AND proname = ANY ({}) AND {}",
                                        text_array(names.called), kIsUnrepeatable));
        if (unrepeatable.size() > 0)
            throw unsupported(fmt::format("function {}, whose result is not decided by its arguments,",
                                          unrepeatable.text(0, 0)));
        if (names.has_any({"current_user", "session_user", "current_role", "current_schema",
                           "current_catalog", "pg_settings"}))
            throw unsupported("the current user, schema or settings in a function");
        const Result collations = connection_.run(
            fmt::format("SELECT oid, collname FROM pg_collation WHERE {} AND collname = ANY ({}) AND "
                        "collencoding IN (-1, pg_char_to_encoding(getdatabaseencoding()))",
                        names.has_any({"collate"}), text_array(names.all)));
        for (int row = 0; row < collations.size(); ++row) {
            if (!catalog_.collations().means_the_same(collations.oid(row, 0)))
                throw unsupported(
                    fmt::format("collation {}, which does not mean here what it does in PostgreSQL,",
                                collations.text(row, 1)));
        }
        if (names.has_any({"to_char", "to_number"})) locale_.check_number_format();
        if (names.has_any({"date", "timestamp", "timestamptz"})) locale_.check_reading(oid_of(TypeId::Date));
        locale_.check_styles(
            {oid_of(TypeId::Date), oid_of(TypeId::Interval), oid_of(TypeId::Bytea), oid_of(TypeId::Double)});
    }

    /// A table's own type is left to its table.
    void read_types() {
        const Result rows = connection_.run(
            fmt::format("SELECT t.oid, nspname, typname FROM pg_type t JOIN pg_namespace n ON n.oid = "
                        "typnamespace WHERE typname = ANY ({}) AND {} "
                        "AND NOT EXISTS (SELECT FROM pg_class WHERE oid = typrelid AND relkind <> 'c')",
                        text_array(names_), kIsUsers));
        std::set<Oid> oids;
        for (int row = 0; row < rows.size(); ++row) oids.insert(rows.oid(row, 0));
        const UpstreamTypes types(connection_, oids);
        for (int row = 0; row < rows.size(); ++row)
            found_.types.push_back({{rows.text(row, 1), rows.text(row, 2)}, types.type(rows.oid(row, 0))});
    }

    UpstreamCatalog& catalog_;
    Connection& connection_;
    LocaleValidator locale_;
    std::string caller_;
    std::vector<std::string> search_path_;
    Mentions seen_, open_;
    std::set<std::string> names_;
    UpstreamDefinitions found_;
};

}  // namespace

std::vector<std::string> names_in(Connection& connection, const std::string& array) {
    const Result rows = connection.run("SELECT unnest($1::name[])", {array});
    std::vector<std::string> names;
    names.reserve(rows.size());
    for (int row = 0; row < rows.size(); ++row) names.push_back(rows.text(row, 0));
    return names;
}

UpstreamDefinitions read_definitions(UpstreamCatalog& catalog, const std::string& query,
                                     const Mentions& mentions, const std::string& caller,
                                     const std::vector<std::string>& search_path) {
    return DefinitionReader(catalog, caller, search_path).read(query, mentions);
}

UpstreamDefinitions read_all_definitions(UpstreamCatalog& catalog) {
    DefinitionReader reader(catalog, "", names_in(catalog.connection(), catalog.connection().schemas()));
    const Mentions all{
        reader.oids_from(fmt::format("SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = "
                                     "relnamespace WHERE relkind IN ('v', 'm') AND {} AND {}",
                                     kIsUsers, is_no_extensions("pg_class", "c.oid"))),
        reader.oids_from(
            fmt::format("SELECT p.oid FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE "
                        "prokind IN ('f', 'a') "
                        "AND prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype) AND {} AND {}",
                        kIsUsers, is_no_extensions("pg_proc", "p.oid")))};
    return std::move(reader).read("", all);
}

}  // namespace tideline::connectors::postgres
