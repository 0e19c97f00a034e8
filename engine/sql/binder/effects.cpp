// The functions that read or change what a session has: sequences and settings.
#include "expr/evaluator.h"
#include "sql/binder/binder.h"
#include "sql/optimizer/passes.h"
#include "sql/parser/parser.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;

/// For what cannot be run, since it is only being described or defined.
template <class Result, class... Arguments>
Result out_of_session(Arguments... /*arguments*/) {
    throw unsupported("a sequence or a setting here");
}

/// Coerces the arguments, of which the last `optional` may be left out.
expr::Exprs fitted(const ast::Call& call, expr::Exprs arguments, std::initializer_list<TypeId> types,
                   std::size_t optional = 0) {
    const auto fits = [](const ExprPtr& argument, TypeId type) {
        return expr::can_coerce(argument->type, type, expr::CastContext::Implicit);
    };
    if (arguments.size() > types.size() || arguments.size() + optional < types.size() ||
        !std::equal(arguments.begin(), arguments.end(), types.begin(), fits))
        throw Error(sqlstate::kUndefinedFunction, "function {} does not take these arguments", call.name);
    for (std::size_t i = 0; i < arguments.size(); ++i)
        arguments[i] = expr::coerce(arguments[i], types.begin()[i], expr::CastContext::Implicit);
    return arguments;
}

ExprPtr effect(std::string name, std::function<Value(const Row&)> call, expr::Exprs arguments,
               TypeId result) {
    return expr::apply({std::move(name), std::move(call), true, true}, std::move(arguments), result);
}

}  // namespace

std::optional<catalog::SequenceUse> Binder::bind_sequence(const ast::Expr& source, Level& level) {
    // A dump casts the name to regclass, and an old one to text before that.
    const ast::Expr* written = &source;
    for (const ast::Cast* cast = nullptr; (cast = written->as<ast::Cast>()) != nullptr &&
                                          (cast->type.name == "regclass" || cast->type.name == "text");)
        written = cast->operand.get();
    const ExprPtr text =
        fold_constants(expr::coerce(bind(*written, level), TypeId::Text, expr::CastContext::Implicit));
    const bool only_describes = !environment_.parameters.values && !environment_.is_generic;
    if (only_describes && !expr::is_constant(*text)) return {};
    if (!expr::is_constant(*text)) throw unsupported("a sequence whose name is not a constant");
    const Value value = expr::evaluate_row(text);
    if (value.is_null()) return {};

    const ast::Name name = parse_name(value.bytes());
    const std::string schema = schema_for(catalog::NameSet::Relations, name.schema, name.name);
    std::optional<catalog::SequenceUse> sequence =
        environment_.catalog.search_sequence(schema, name.name, search_path());
    if (!sequence) {
        environment_.catalog.resolve(schema, name.name, "relation", search_path()).check_usable();
        throw Error(sqlstate::kWrongObjectType, "\"{}\" is not a sequence", name.name);
    }
    const catalog::Object& holder = environment_.catalog.get(sequence->holder);
    note_name(holder, sequence->name, name.schema,
              written->as<ast::Literal>() != nullptr ? written->position : std::nullopt);
    if (owner_ == nullptr && std::ranges::count(uses_, holder.id) == 0) uses_.push_back(holder.id);
    return sequence;
}

SequenceHandle Binder::open_sequence(const catalog::SequenceUse& sequence) const {
    if (environment_.maintained) throw unsupported("a sequence in a maintained query");
    if (environment_.open_sequence && environment_.parameters.values)
        return environment_.open_sequence(sequence);
    return {out_of_session<Word>, out_of_session<Word>, out_of_session<void, Word, bool>, Row(2)};
}

ExprPtr Binder::next_number(const catalog::SequenceUse& sequence) const {
    return effect(
        "nextval " + sequence.name.to_string(),
        [next = open_sequence(sequence).next](const Row&) { return Value(next()); }, {}, TypeId::BigInt);
}

std::optional<catalog::SequenceUse> Binder::sequence_drawn_by(const ast::Expr& source) {
    const auto* call = source.as<ast::Call>();
    Level level;
    return call != nullptr && call->name == "nextval" && call->arguments.size() == 1
               ? bind_sequence(*call->arguments.front(), level)
               : std::nullopt;
}

Binder::From Binder::bind_sequence_state(const catalog::SequenceUse& sequence) {
    const Row state = open_sequence(sequence).state;
    Range range{sequence.name.name};
    Bindings values;
    for (const auto& [name, value] : {std::pair{"last_value", expr::literal(state[0], TypeId::BigInt)},
                                      std::pair{"log_cnt", expr::bigint(0)},
                                      std::pair{"is_called", expr::literal(state[1], TypeId::Boolean)}}) {
        range.columns.push_back({name, builder_.add_column(name, value->type)});
        values.emplace_back(range.columns.back().id, value);
    }
    return {Builder::project(Builder::unit(), values), Scope::of(std::move(range))};
}

Binder::From Binder::bind_settings() {
    if (environment_.maintained) throw unsupported("pg_settings in a maintained query");
    Range range{"pg_settings"};
    for (const char* name : {"name", "setting"})
        range.columns.push_back({name, builder_.add_column(name, TypeId::Text)});
    BlockWriter rows({TypeId::Text, TypeId::Text});
    for (const auto& [name, value] :
         environment_.all_settings ? environment_.all_settings() : std::map<std::string, std::string>())
        rows.push({Value(name), Value(value)});
    return {make(rel::Constant{rows.take()}, {}, ids_of(range.columns)), Scope::of(range)};
}

ExprPtr Binder::bind_effect(const ast::Call& call, Level& level) {
    using enum TypeId;
    if (call.name == "current_setting" || call.name == "set_config") return bind_setting(call, level);
    if (call.name == "lastval" && call.arguments.empty()) {
        const auto last = environment_.effects ? environment_.effects().last_number : out_of_session<Word>;
        return effect(call.name, [last](const Row&) { return Value(last()); }, {}, BigInt);
    }
    if ((call.name != "nextval" && call.name != "currval" && call.name != "setval") || call.arguments.empty())
        return nullptr;

    const std::optional<catalog::SequenceUse> sequence = bind_sequence(*call.arguments.front(), level);
    expr::Exprs others = bind_all({call.arguments.begin() + 1, call.arguments.end()}, level);
    others = call.name == "setval" ? fitted(call, others, {BigInt, Boolean}, 1) : fitted(call, others, {});
    if (!sequence) return expr::null(BigInt);
    if (call.name == "nextval") return next_number(*sequence);
    return effect(
        call.name + " " + sequence->name.to_string(),
        [handle = open_sequence(*sequence)](const Row& values) {
            if (values.empty()) return Value(handle.current());
            handle.set(values[0].word(), values.size() == 1 || values[1].word() != 0);
            return values[0];
        },
        others, BigInt);
}

ExprPtr Binder::bind_setting(const ast::Call& call, Level& level) {
    using enum TypeId;
    if (environment_.maintained) throw unsupported(fmt::format("{}() in a maintained query", call.name));
    if (call.name == "set_config") {
        const auto set = environment_.effects && environment_.parameters.values
                             ? environment_.effects().set_setting
                             : out_of_session<std::string, const std::string&, const std::string&, bool>;
        return effect(
            call.name,
            [set](const Row& values) {
                return Value(set(values[0].bytes(), values[1].bytes(), values[2].word() != 0));
            },
            fitted(call, bind_all(call.arguments, level), {Text, Text, Boolean}), Text);
    }
    const expr::Exprs arguments = fitted(call, bind_all(call.arguments, level), {Text, Boolean}, 1);
    if (!environment_.parameters.values || !environment_.setting) return expr::null(Text);
    if (!std::ranges::all_of(arguments, [](const ExprPtr& each) { return expr::is_constant(*each); }))
        throw unsupported("current_setting() of a name that is not a constant");
    try {
        const Value name = expr::evaluate_row(arguments[0]);
        return expr::literal(name.is_null() ? name : Value(environment_.setting(name.bytes())), Text);
    } catch (const Error& error) {
        if (arguments.size() > 1 && expr::evaluate_row(arguments[1]).word() != 0) return expr::null(Text);
        // A definition may name one that only the sessions that use it will have.
        return effect(call.name, [error](const Row&) -> Value { throw Error(error); }, {}, Text);
    }
}

}  // namespace tideline::sql
