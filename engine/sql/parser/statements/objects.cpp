// DROP, ALTER and SHOW, which name objects by their kind.
#include "sql/parser/grammar.h"

namespace tideline::sql::parser {

namespace {

struct KindSpelling {
    ast::ObjectKind kind;
    std::string_view singular, plural;
};

constexpr auto kKindSpellings = std::to_array<KindSpelling>({
    {ast::ObjectKind::Table, "table", "tables"},
    {ast::ObjectKind::Source, "source", "sources"},
    {ast::ObjectKind::View, "view", "views"},
    {ast::ObjectKind::MaterializedView, "materialized view", "materialized views"},
    {ast::ObjectKind::Index, "index", "indexes"},
    {ast::ObjectKind::Sink, "sink", "sinks"},
    {ast::ObjectKind::Schema, "schema", "schemas"},
    {ast::ObjectKind::Timeline, "timeline", "timelines"},
    {ast::ObjectKind::Replica, "cluster replica", "cluster replicas"},
    {ast::ObjectKind::Cluster, "cluster", "clusters"},
});

std::optional<ast::ObjectKind> accept_kind(Cursor& in, std::string_view KindSpelling::* form) {
    for (const KindSpelling& spelling : kKindSpellings) {
        if (in.accept(spelling.*form)) return spelling.kind;
    }
    return std::nullopt;
}

StatementNode parse_shown(Cursor& in) {
    const Cursor whole = in;
    in.expect("show");
    if (in.accept("create")) {
        const auto kind = accept_kind(in, &KindSpelling::singular);
        if (!kind) throw in.syntax_error("a kind of object, such as VIEW");
        return ast::ShowCreate{*kind, in.name()};
    }
    // Every listing is full.
    in.accept("full");
    in.refuse_any({"materialized sources"}, "SHOW ");
    if (in.accept("columns")) {
        if (!in.accept("in")) in.expect("from");
        return ast::ShowColumns{in.name()};
    }
    ast::ShowObjects show{in.accept("index") ? ast::ObjectKind::Index
                                             : accept_kind(in, &KindSpelling::plural)};
    if (!show.kind && !in.accept("objects")) {
        in.take_rest();
        return parse_standard_statement(whole);
    }
    if (in.accept("from") || in.accept("on") || (!in.at("in cluster") && in.accept("in")))
        show.from = in.name();
    if (in.accept("in cluster")) show.cluster = in.unqualified_name();
    if (in.accept("like")) show.like = in.string();
    in.refuse_any({"where"}, "SHOW … ");
    return show;
}

ast::AlterSystem parse_system_setting(Cursor& in) {
    if (in.accept("reset")) return {in.unqualified_name(), {}};
    in.expect("set");
    ast::AlterSystem alter{in.unqualified_name(), {}};
    if (!in.accept("to")) in.expect("=");
    if (!in.accept("default")) alter.value = in.option_value();
    return alter;
}

StatementNode parse_alteration(Cursor& in) {
    if (in.at("alter table")) return parse_standard_statement(in.take_rest());
    in.expect("alter");
    if (in.accept("system")) return parse_system_setting(in);
    const auto kind = accept_kind(in, &KindSpelling::singular);
    if (!kind) throw in.refusal("ALTER for this kind of object");
    ast::Rename rename{.kind = *kind, .if_exists = in.accept("if exists"), .name = in.name()};
    if (in.accept("rename to")) {
        rename.new_name = in.unqualified_name();
        return rename;
    }
    if (kind == ast::ObjectKind::Cluster && in.accept("set"))
        return ast::AlterCluster{rename.name, in.options()};
    if (kind == ast::ObjectKind::Source && in.accept("pause")) return ast::PauseSource{rename.name, true};
    if (kind == ast::ObjectKind::Source && in.accept("resume")) return ast::PauseSource{rename.name, false};
    if (kind == ast::ObjectKind::Source && in.accept("restart")) return ast::RestartSource{rename.name};
    if (kind == ast::ObjectKind::Source && in.accept("set"))
        return ast::PaceSource{rename.name, in.options()};
    if (kind == ast::ObjectKind::Source && in.accept("reset")) return ast::PaceSource{rename.name, {}};
    throw in.refusal("this form of ALTER")
        .with_hint(
            "Any object can be renamed, a table altered, a source paused, resumed, paced or restarted, and a "
            "cluster resized. "
            "For other changes, use CREATE OR REPLACE.");
}

}  // namespace

ast::Drop parse_drop(Cursor in) {
    const Cursor whole = in;
    in.expect("drop");
    in.refuse_any({"connection", "secret", "index concurrently"}, "DROP ");
    const auto kind = accept_kind(in, &KindSpelling::singular);
    if (!kind) {
        // Tells a misspelling from a kind of object that only PostgreSQL has.
        parse_standard_statement(whole);
        throw in.syntax_error();
    }
    ast::Drop drop{.kind = *kind, .if_exists = in.accept("if exists")};
    do drop.names.push_back(in.name());
    while (in.accept(","));
    drop.cascade = in.accept("cascade");
    if (!drop.cascade) in.accept("restrict");
    in.expect_end();
    return drop;
}

StatementNode parse_alter(Cursor in) {
    StatementNode statement = parse_alteration(in);
    in.expect_end();
    return statement;
}

StatementNode parse_show(Cursor in) {
    StatementNode statement = parse_shown(in);
    in.expect_end();
    return statement;
}

}  // namespace tideline::sql::parser
