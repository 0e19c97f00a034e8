#include "expr/signature.h"

#include <absl/strings/str_split.h>

#include <array>

#include "expr/coercion.h"

namespace tideline::expr {
namespace {

/// In the order of TypePattern::Kind.
constexpr std::array<std::string_view, 9> kPseudoTypeNames{
    "",         "any",           "anyelement",         "anynonarray", "anyenum",
    "anyarray", "anycompatible", "anycompatiblearray", "record"};

bool remove_ending(std::string_view& text, std::string_view ending) {
    if (!text.ends_with(ending)) return false;
    text.remove_suffix(ending.size());
    return true;
}

TypePattern parse_pattern(std::string_view name) {
    const auto* pseudo = std::ranges::find(kPseudoTypeNames, name);
    if (pseudo != kPseudoTypeNames.end())
        return {static_cast<TypePattern::Kind>(pseudo - kPseudoTypeNames.begin())};
    const bool array = remove_ending(name, "[]");
    return {.type = array ? Type::array_of(named_type(name, {})) : named_type(name, {})};
}

/// "key text", or just "text".
Signature::Result parse_named_pattern(const std::string& text) {
    const std::size_t space = text.find(' ');
    if (space == std::string::npos) return {"", parse_pattern(text)};
    return {text.substr(0, space), parse_pattern(text.substr(space + 1))};
}

std::vector<std::string> split_list(std::string_view list) {
    return absl::StrSplit(std::string(list), ", ", absl::SkipEmpty());
}

}  // namespace

std::string TypePattern::name() const {
    return is_exact() ? type.short_name() : std::string(kPseudoTypeNames[static_cast<std::size_t>(kind)]);
}

Signature Signature::parse(std::string_view declaration) {
    constexpr std::string_view kArrow = ") -> ";
    Signature signature;
    signature.keeps_modifiers = remove_ending(declaration, " as is");
    const std::size_t arrow = declaration.find(kArrow);
    std::string_view parameters = declaration.substr(1, arrow - 1);
    signature.variadic = remove_ending(parameters, "...");
    for (const std::string& parameter : split_list(parameters)) {
        const std::size_t equals = parameter.find(" = ");
        auto [name, pattern] = parse_named_pattern(parameter.substr(0, equals));
        signature.names.push_back(std::move(name));
        signature.parameters.push_back(std::move(pattern));
        if (equals == std::string::npos) continue;
        std::string_view value = std::string_view(parameter).substr(equals + 3);
        if (remove_ending(value, "'")) value.remove_prefix(1);
        signature.defaults.emplace_back(value);
    }
    for (const std::string& result : split_list(declaration.substr(arrow + kArrow.size())))
        signature.results.push_back(parse_named_pattern(result));
    return signature;
}

}  // namespace tideline::expr
