#include "expr/resolution.h"

#include "core/spelling.h"
#include "core/values/failures.h"
#include "expr/coercion.h"
#include "expr/registry.h"
#include "expr/type_category.h"

namespace tideline::expr {
namespace {

using Candidates = std::vector<const Function*>;
using ArgumentTypes = std::span<const Type>;

bool is_unknown(const Type& type) {
    return type.is(TypeId::Unknown);
}

bool is_exactly(const TypePattern& pattern, const Type& type) {
    return pattern.is_exact() && same_base_type(pattern.type, type);
}

Category pattern_category(const TypePattern& pattern) {
    return pattern.is_exact() ? category_of(pattern.type) : Category::Pseudo;
}

bool is_polymorphic(const TypePattern& pattern) {
    return !pattern.is_exact() && pattern.kind != TypePattern::Kind::Any;
}

bool is_compatible_kind(const TypePattern& pattern) {
    return pattern.kind == TypePattern::Kind::AnyCompatible ||
           pattern.kind == TypePattern::Kind::AnyCompatibleArray;
}

bool admits(const TypePattern& pattern, const Type& type) {
    if (is_unknown(type)) return true;
    if (pattern.is_exact()) return can_coerce(type, pattern.type, CastContext::Implicit);
    if (pattern.kind == TypePattern::Kind::AnyRecord) return type.is(TypeId::Record);
    if (pattern.kind == TypePattern::Kind::AnyNonArray) return !type.array;
    if (pattern.kind == TypePattern::Kind::AnyEnum) return type.is(TypeId::Enum);
    return type.array || !pattern.wants_array();
}

/// The type that a signature's pseudo-types stand for. Unknown if nothing says; nothing if they disagree.
std::optional<Type> polymorphic_type(const Signature& signature, ArgumentTypes arguments) {
    std::vector<Type> types;
    bool coercible = false;
    bool in_array = false;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const TypePattern& pattern = signature.parameter(i);
        if (!is_polymorphic(pattern)) continue;
        coercible |= is_compatible_kind(pattern);
        in_array |= pattern.wants_array();
        types.push_back(pattern.wants_array() ? arguments[i].element() : arguments[i]);
    }
    const auto known = std::ranges::find_if_not(types, is_unknown);
    if (known == types.end()) return coercible ? TypeId::Text : TypeId::Unknown;
    const auto agrees = [&](const Type& type) {
        return is_unknown(type) || (!(in_array && type.array) && (coercible || same_base_type(type, *known)));
    };
    if (!std::ranges::all_of(types, agrees)) return std::nullopt;
    try {
        return common_type(types, "argument");
    } catch (const Error&) {
        return std::nullopt;
    }
}

bool accepts(const Signature& signature, ArgumentTypes arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (!admits(signature.parameter(i), arguments[i])) return false;
    }
    return polymorphic_type(signature, arguments).has_value();
}

/// Keeps the candidates with the most parameters for which `counts(pattern, argument)` holds.
template <class Counts>
void keep_best(Candidates& candidates, ArgumentTypes arguments, Counts counts) {
    const auto score = [&](const Function* candidate) {
        std::size_t total = 0;
        for (std::size_t i = 0; i < arguments.size(); ++i)
            total += counts(candidate->signature.parameter(i), arguments[i]);
        return total;
    };
    std::size_t best = 0;
    for (const Function* candidate : candidates) best = std::max(best, score(candidate));
    std::erase_if(candidates, [&](const Function* candidate) { return score(candidate) < best; });
}

/// An unknown literal leans to a string, or else to the one category on offer; then to a preferred type.
void settle_unknowns_by_category(Candidates& candidates, ArgumentTypes arguments) {
    Candidates kept = candidates;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (!is_unknown(arguments[i])) continue;
        const auto category = [&](const Function* f) { return pattern_category(f->signature.parameter(i)); };
        const bool string = std::ranges::count(candidates, Category::String, category) > 0;
        const Category wanted = string ? Category::String : category(candidates.front());
        if (!string && std::ranges::count(candidates, wanted, category) < std::ssize(candidates)) return;
        const auto preferred = [&](const Function* f) {
            return category(f) == wanted && is_preferred(f->signature.parameter(i).type);
        };
        const bool choosy = std::ranges::any_of(candidates, preferred);
        std::erase_if(kept,
                      [&](const Function* f) { return choosy ? !preferred(f) : category(f) != wanted; });
    }
    if (!kept.empty()) candidates = std::move(kept);
}

/// The arguments with each unknown given the type of the others, if they have just one.
std::vector<Type> assume_one_type(ArgumentTypes arguments) {
    std::vector<Type> assumed(arguments.begin(), arguments.end());
    const auto known = std::ranges::find_if_not(arguments, is_unknown);
    if (known == arguments.end()) return assumed;
    if (std::ranges::all_of(
            arguments, [&](const Type& type) { return is_unknown(type) || same_base_type(type, *known); })) {
        std::ranges::replace_if(assumed, is_unknown, *known);
    }
    return assumed;
}

const Function* exact_match(const Candidates& candidates, ArgumentTypes arguments) {
    for (const Function* candidate : candidates) {
        std::size_t i = 0;
        while (i < arguments.size() && is_exactly(candidate->signature.parameter(i), arguments[i])) ++i;
        if (i == arguments.size()) return candidate;
    }
    return nullptr;
}

/// Leaves one candidate, if any is best.
void narrow(Candidates& candidates, std::string_view name, ArgumentTypes arguments) {
    std::erase_if(candidates, [&](const Function* f) { return !f->signature.takes(arguments.size()); });
    const std::vector<Type> assumed = assume_one_type(arguments);
    if (const Function* exact = exact_match(candidates, is_operator(name) ? assumed : arguments)) {
        candidates = {exact};
        return;
    }
    std::erase_if(candidates, [&](const Function* f) { return !accepts(f->signature, arguments); });
    keep_best(candidates, arguments, is_exactly);
    keep_best(candidates, arguments, [](const TypePattern& pattern, const Type& type) {
        return is_exactly(pattern, type) ||
               (is_preferred(pattern.type) && pattern_category(pattern) == category_of(type));
    });
    if (candidates.size() > 1) settle_unknowns_by_category(candidates, arguments);
    if (candidates.size() <= 1) return;
    Candidates kept = candidates;
    std::erase_if(kept, [&](const Function* f) { return !accepts(f->signature, assumed); });
    if (kept.size() == 1) candidates = kept;
}

std::string describe_call(std::string_view name, ArgumentTypes arguments) {
    std::vector<std::string> types;
    for (const Type& type : arguments) types.push_back(type.without_modifiers().name());
    if (!is_operator(name) || types.empty()) return fmt::format("{}({})", name, fmt::join(types, ", "));
    return fmt::format("{}{} {}", types.size() == 2 ? types.front() + " " : "", name, types.back());
}

Error no_overload(std::string_view name, ArgumentTypes arguments) {
    const std::string call = describe_call(name, arguments);
    const std::string advice =
        "matches the given name and argument types. You might need to add explicit type casts.";
    if (const auto opaque = std::ranges::find(arguments, TypeId::Opaque, &Type::id);
        opaque != arguments.end()) {
        return unsupported(call).with_hint(
            fmt::format("A value of type {} can only be stored, printed and cast to text.", opaque->name()));
    }
    if (is_operator(name)) {
        return Error(sqlstate::kUndefinedFunction, "operator does not exist: {}", call)
            .with_hint("No operator " + advice);
    }
    const Registry& registry = Registry::instance();
    const std::string near =
        registry.find(name) == nullptr ? suggest_near_misses(name, registry.function_names()) : "";
    return Error(sqlstate::kUndefinedFunction, "function {} does not exist", call)
        .with_hint(near.empty() ? "No function " + advice : near);
}

Error no_best_overload(std::string_view name, ArgumentTypes arguments) {
    const std::string call = describe_call(name, arguments);
    const bool symbol = is_operator(name);
    return Error(sqlstate::kAmbiguousFunction, "{}",
                 symbol ? "operator is not unique: " + call : "function " + call + " is not unique")
        .with_hint(
            fmt::format("Could not choose a best candidate {}. You might need to add explicit type casts.",
                        symbol ? "operator" : "function"));
}

Type instantiate(const TypePattern& pattern, const Type& polymorphic) {
    if (pattern.is_exact()) return pattern.type;
    if (is_unknown(polymorphic)) {
        throw Error(sqlstate::kDatatypeMismatch,
                    "could not determine polymorphic type because input has type unknown");
    }
    if (pattern.wants_array() && polymorphic.array) throw nested_array();
    return pattern.wants_array() ? Type::array_of(polymorphic) : polymorphic;
}

}  // namespace

Resolution resolve(std::string_view name, std::span<const Type> arguments,
                   std::span<const Function* const> others) {
    const Registry::Overloads* overloads = Registry::instance().find(name);
    Candidates candidates = overloads == nullptr ? Candidates() : overloads->functions;
    candidates.insert(candidates.end(), others.begin(), others.end());
    narrow(candidates, name, arguments);
    if (candidates.empty()) throw no_overload(name, arguments);
    if (candidates.size() > 1) throw no_best_overload(name, arguments);

    Resolution resolution{candidates.front()};
    const Signature& signature = resolution.function->signature;
    Type polymorphic = *polymorphic_type(signature, arguments);
    if (!signature.keeps_modifiers) polymorphic = polymorphic.without_modifiers();
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const TypePattern& pattern = signature.parameter(i);
        resolution.parameters.push_back(
            pattern.kind == TypePattern::Kind::Any ? arguments[i] : instantiate(pattern, polymorphic));
    }
    for (const auto& [column, pattern] : signature.results)
        resolution.results.push_back({column, instantiate(pattern, polymorphic)});
    return resolution;
}

}  // namespace tideline::expr
