// CREATE and ALTER for sequences, types, domains, functions and aggregates.
#include "sql/parser/converter.h"
#include "sql/parser/parser.h"

namespace tideline::sql::parser {
namespace {

ast::SequenceOptions parse_sequence_options(const Cursor& in) {
    Excerpt excerpt;
    Converter converter(excerpt.add("CREATE SEQUENCE s").add(in));
    const PgQuery__CreateSeqStmt& node = *converter.root().create_seq_stmt;
    return converter.sequence_options({node.options, node.n_options});
}

ast::CreateType parse_new_type(Cursor& in, ast::CreateType type) {
    if (in.at("(")) throw in.refusal("a base type");
    if (in.accept("as enum")) {
        type.labels.emplace();
        Cursor list = in.take_parenthesized();
        for (bool more = !list.done(); more; more = list.accept(",")) type.labels->push_back(list.string());
        list.expect_end();
    } else if (in.accept("as range") || in.accept("as")) {
        in.take_parenthesized();
    }
    return type;
}

/// The query in a body, which is a string, `RETURN value` or `BEGIN ATOMIC query; END`.
ast::QueryPtr parse_body(const std::string& text, const Cursor& place) try {
    if (split_statements(text).size() != 1) throw unsupported("a function whose body is not one statement");
    const ast::StatementPtr statement = parse_statement(text);
    const auto* select = statement->as<ast::SelectStatement>();
    if (select == nullptr || select->as_of) throw unsupported("a function whose body is not a query");
    return select->query;
} catch (Error& error) {
    error.position = place.position();
    throw;
}

ast::CreateFunction parse_function(Cursor& in, ast::CreateFunction function) {
    const std::size_t length = std::min(in.find("return"), in.find("begin atomic"));
    Cursor place = in;
    place.take(std::min(length, in.find("as")));
    Excerpt excerpt;
    Converter converter(excerpt.add("CREATE FUNCTION f").add(in.take(length)));
    converter.function(*converter.root().create_function_stmt, function);
    if (in.accept("begin atomic")) {
        const bool returns = in.accept("return");
        function.body_text =
            (returns ? "SELECT " : "") + std::string(in.take(start_of_suffix(in, {"; end"})).text());
        in.expect("; end");
    } else if (in.accept("return")) {
        function.body_text = "SELECT " + std::string(in.take_rest().text());
    }
    if (function.body_text.empty())
        throw Error(sqlstate::kInvalidFunctionDefinition, "no function body specified");
    function.body = parse_body(function.body_text, place);
    return function;
}

ast::CreateExtension parse_extension(Cursor& in, ast::CreateExtension extension) {
    for (in.accept("with"); !in.done();) {
        if (in.accept("schema")) {
            extension.schema = in.identifier();
        } else if (in.accept("version")) {
            in.option_value();
        } else {
            in.expect("cascade");
        }
    }
    return extension;
}

std::optional<StatementNode> parse_enum_change(Cursor& in, ast::AlterEnum change) {
    if (in.accept("rename value")) {
        change.old_label = in.string();
        in.expect("to");
        change.label = in.string();
        return change;
    }
    if (!in.accept("add value")) return {};
    change.if_not_exists = in.accept("if not exists");
    change.label = in.string();
    change.is_after = !in.accept("before");
    if (!change.is_after || in.accept("after")) change.neighbour = in.string();
    return change;
}

std::optional<StatementNode> parse_domain_change(Cursor& in, const ast::Name& name) {
    const bool is_of_value =
        in.at("set default") || in.at("drop default") || in.at("set not null") || in.at("drop not null");
    if (!is_of_value && !in.at("add check") && !in.at("constraint", 1)) return {};
    Excerpt excerpt;
    StatementNode statement =
        Converter(
            excerpt.add(is_of_value ? "ALTER TABLE t ALTER value" : "ALTER TABLE t").add(in.take_rest()))
            .statement()
            .value();
    std::get<ast::AlterTable>(statement).name = name;
    std::get<ast::AlterTable>(statement).is_domain = true;
    return statement;
}

}  // namespace

std::optional<StatementNode> parse_declaration(Cursor& in, const ast::Create& create) {
    const Token kind = in.peek();
    if (!kind.is_any({"sequence", "type", "domain", "function", "aggregate", "extension"})) return {};
    in.take(1);
    ast::Create named = create;
    parse_new_name(in, named);
    if (kind.is("sequence")) return ast::CreateSequence{named, parse_sequence_options(in.take_rest())};
    if (kind.is("type")) return parse_new_type(in, {named});
    if (kind.is("function")) return parse_function(in, {named});
    if (kind.is("extension")) return parse_extension(in, {named});
    if (kind.is("domain")) {
        ast::CreateDomain domain{named};
        in.accept("as");
        if (Cursor rest = in; rest.take(rest.find(",")), !rest.done()) throw rest.syntax_error();
        parse_table_elements(in.take_rest(), domain.table, "value");
        return domain;
    }
    ast::CreateAggregate aggregate{named};
    Excerpt excerpt;
    Converter converter(excerpt.add("CREATE AGGREGATE a").add(in.take_rest()));
    converter.aggregate(*converter.root().define_stmt, aggregate);
    return aggregate;
}

std::optional<StatementNode> parse_declaration_change(Cursor& in, const ast::Rename& subject) {
    if (subject.kind == ast::ObjectKind::Type) return parse_enum_change(in, {subject.name});
    if (subject.kind == ast::ObjectKind::Domain) return parse_domain_change(in, subject.name);
    if (subject.kind != ast::ObjectKind::Sequence || in.done()) return {};
    return ast::AlterSequence{subject.name, subject.if_exists, parse_sequence_options(in.take_rest())};
}

ast::ParameterTypes parse_parameter_types(Cursor& in) {
    if (!in.at("(")) return {};
    std::vector<ast::TypeName> types;
    const Cursor list = in.take_parenthesized();
    if (list.done() || list.at("*")) return types;
    Excerpt excerpt;
    Converter converter(excerpt.add("DROP FUNCTION f(").add(list).add(")"));
    const PgQuery__ObjectWithArgs& routine = *converter.root().drop_stmt->objects[0]->object_with_args;
    for (const PgNode* type : PgNodes(routine.objargs, routine.n_objargs))
        types.push_back(converter.type_name(*type->type_name));
    return types;
}

}  // namespace tideline::sql::parser
