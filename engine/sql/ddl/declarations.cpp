#include "sql/ddl/declarations.h"

#include "core/spelling.h"
#include "core/values/numbers/integer.h"
#include "expr/scalars/quoting.h"
#include "sql/binder/binder.h"

namespace tideline::sql {
namespace {

std::optional<expr::TypePattern> pseudo_type(const ast::TypeName& type) {
    if (!type.name.starts_with("any") || (!type.schema.empty() && type.schema != catalog::kSystemSchema))
        return {};
    for (auto kind = expr::TypePattern::Kind::AnyElement; kind < expr::TypePattern::Kind::AnyRecord;
         kind = static_cast<decltype(kind)>(static_cast<int>(kind) + 1)) {
        if (expr::TypePattern{kind}.name() == type.name) return expr::TypePattern{kind};
    }
    return {};
}

/// As in PostgreSQL, a parameter or a result has no length or precision of its own.
expr::TypePattern pattern_of(const ast::TypeName& type, Binder& binder) {
    if (const auto pseudo = pseudo_type(type)) return *pseudo;
    if (type.name == "void" || type.name == "trigger" || type.name == "event_trigger" ||
        type.name == "internal" || type.name == "refcursor")
        throw unsupported(fmt::format("a function that takes or returns {}", type.name)).at(type.position);
    const Type bound = binder.bind_type(type);
    return {.type = binder.find_domain(type) != nullptr ? bound : bound.without_modifiers()};
}

expr::Signature inputs_of(const std::vector<ast::RoutineParameter>& parameters, Binder& binder) {
    expr::Signature signature;
    for (const ast::RoutineParameter& parameter : parameters) {
        expr::TypePattern pattern = pattern_of(parameter.type, binder);
        if (parameter.is_output()) signature.results.push_back({parameter.name, pattern});
        if (!parameter.is_input()) continue;
        const auto refuse = [&](std::string_view why) {
            throw Error(sqlstate::kInvalidFunctionDefinition, "{}", why).at(parameter.type.position);
        };
        if (signature.variadic) refuse("VARIADIC parameter must be the last input parameter");
        if (!parameter.default_value && !signature.defaults.empty())
            refuse("input parameters after one with a default value must also have defaults");
        signature.variadic = parameter.mode == ast::RoutineParameter::Mode::Variadic;
        if (signature.variadic && (!pattern.type.array || parameter.default_value))
            throw unsupported("a VARIADIC parameter that is polymorphic, has a default or is no array")
                .at(parameter.type.position);
        if (signature.variadic) pattern.type = pattern.type.element();
        if (parameter.default_value) {
            Level level;
            binder.bind_in({.name = "a DEFAULT expression", .subqueries = false}, *parameter.default_value,
                           level);
            signature.defaults.push_back(parameter.default_text);
        }
        signature.parameters.push_back(std::move(pattern));
        signature.names.push_back(parameter.name);
    }
    return signature;
}

/// A function that returns `record`, or a table's rows, gets its columns when it is called.
void add_result(const ast::CreateFunction& function, expr::Signature& signature, Binder& binder,
                const Environment& environment) {
    if (!signature.results.empty()) return;
    if (!function.result)
        throw Error(sqlstate::kInvalidFunctionDefinition, "function result type must be specified");
    const ast::TypeName& type = *function.result;
    if (type.name == "record") return;
    const auto is_among = [&](catalog::NameSet set) {
        return environment.catalog.search(
                   catalog::bound_schema(environment.bindings, type.schema, type.name, set), type.name,
                   environment.search_path, set) != nullptr;
    };
    // A workspace restores its functions before its tables.
    const bool is_builtin = type.schema == catalog::kSystemSchema ||
                            (type.schema.empty() && !environment.bindings.contains(type.name) &&
                             !is_among(catalog::NameSet::Relations)) ||
                            expr::is_type_name(type.name);
    if (type.array || is_builtin || is_among(catalog::NameSet::Types)) {
        signature.results.push_back({"", pattern_of(type, binder)});
    } else {
        binder.bind_link({type.schema, type.name, type.position});
    }
}

}  // namespace

catalog::SequenceTerms define_terms(const ast::SequenceOptions& options, TypeId type,
                                    const std::optional<catalog::SequenceTerms>& before) {
    if (options.type) {
        const Type named = expr::named_type(options.type->name, {});
        if (!named.is_integer() || options.type->array)
            throw Error(sqlstate::kInvalidParameterValue,
                        "sequence type must be smallint, integer, or bigint");
        type = named.id;
    }
    // An option with no number goes back to the usual one.
    const auto option = [&](const char* name, Word usual, std::optional<Word> kept) {
        const auto given = options.numbers.find(name);
        return (given != options.numbers.end() ? given->second : kept).value_or(usual);
    };
    const auto kept = [&](Word catalog::SequenceTerms::* member) {
        return before ? std::optional(*before.*member) : std::nullopt;
    };
    // A bound that was that of the old type becomes that of the new.
    const auto kept_bound = [&](Word catalog::SequenceTerms::* member) {
        const bool was_usual =
            before && type != before->type &&
            *before.*member == catalog::SequenceTerms::usual(before->type, before->increment).*member;
        return was_usual ? std::nullopt : kept(member);
    };
    catalog::SequenceTerms terms =
        catalog::SequenceTerms::usual(type, option("increment", 1, kept(&catalog::SequenceTerms::increment)));
    terms.least = option("minvalue", terms.least, kept_bound(&catalog::SequenceTerms::least));
    terms.greatest = option("maxvalue", terms.greatest, kept_bound(&catalog::SequenceTerms::greatest));
    terms.start = option("start", terms.increment > 0 ? terms.least : terms.greatest,
                         kept(&catalog::SequenceTerms::start));
    terms.cache = option("cache", 1, kept(&catalog::SequenceTerms::cache));
    terms.cycles = option("cycle", 0, before ? Word{before->cycles} : 0) != 0;

    const auto require = [](bool holds, std::string_view rule) {
        if (!holds) throw Error(sqlstate::kInvalidParameterValue, "{}", rule);
    };
    require(terms.increment != 0, "INCREMENT must not be zero");
    require(fits_integer(type, terms.least) && fits_integer(type, terms.greatest),
            "MINVALUE or MAXVALUE is out of range for the sequence's type");
    require(terms.least < terms.greatest, "MINVALUE must be less than MAXVALUE");
    for (const Word first : {terms.start, option("restart", terms.start, {})})
        require(first >= terms.least && first <= terms.greatest,
                "START and RESTART must be from MINVALUE to MAXVALUE");
    require(terms.cache > 0, "CACHE must be greater than zero");
    return terms;
}

std::string sequence_statement(const catalog::Name& name, const catalog::Sequence& sequence) {
    std::string text = "CREATE SEQUENCE " + name.to_sql();
    if (sequence.terms.type != TypeId::BigInt) text += " AS " + Type(sequence.terms.type).name();
    text += sequence.terms.to_sql();
    if (const auto& owner = sequence.owned_by)
        text += fmt::format(" OWNED BY {}.{}", owner->table.to_qualified_sql(),
                            expr::quote_name_if_needed(owner->column));
    return text;
}

std::string enum_statement(const catalog::Name& name, const std::vector<NamedType::Label>& labels) {
    std::vector<std::string> quoted;
    quoted.reserve(labels.size());
    for (const NamedType::Label& label : labels) quoted.push_back(quote_literal(label.text));
    return fmt::format("CREATE TYPE {} AS ENUM ({})", name.to_sql(), fmt::join(quoted, ", "));
}

catalog::Object define_routine(const ast::StatementPtr& statement, Environment& environment) {
    Binder binder(environment);
    catalog::Object object{
        .details = catalog::Routine{statement, {}, statement->as<ast::CreateAggregate>() != nullptr}};
    expr::Signature& signature = object.as<catalog::Routine>()->overload.signature;
    if (const auto* function = statement->as<ast::CreateFunction>()) {
        signature = inputs_of(function->parameters, binder);
        add_result(*function, signature, binder, environment);
    } else {
        const ast::CreateAggregate& aggregate = *statement->as<ast::CreateAggregate>();
        object.name = {aggregate.name.schema, aggregate.name.name};
        signature = inputs_of(aggregate.parameters, binder);
        signature.results = {{"", pattern_of(aggregate.state, binder)}};
        object.columns = {{"", binder.check_aggregate(object)}};
    }
    object.bindings = binder.bindings();
    object.uses = binder.uses();
    return object;
}

bool has_parameters(const catalog::Object& routine, const std::vector<ast::TypeName>& types,
                    Environment& environment) {
    Binder binder(environment);
    expr::Signature signature = routine.as<catalog::Routine>()->overload.signature;
    if (signature.variadic) signature.parameters.back().type.array = true;
    return std::ranges::equal(
        signature.parameters, types, [&](const expr::TypePattern& own, const ast::TypeName& type) {
            const expr::TypePattern given = pattern_of(type, binder);
            return own.kind == given.kind && own.type.without_modifiers() == given.type.without_modifiers();
        });
}

void check_function_body(const catalog::Object& function, Environment& environment) {
    Binder(environment).check_body(function);
}

}  // namespace tideline::sql
