#include "expr/registry.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "core/values/ascii.h"
#include "expr/library.h"

namespace tideline::expr {
namespace {

bool is_internal(std::string_view name) {
    return name.starts_with('$');
}

/// The signatures that "(T) -> T for int4 int8" stands for.
std::vector<std::string> expand_signature(const std::string& text) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(text, " for ");
    if (parts.second.empty()) return {text};
    std::vector<std::string> signatures = absl::StrSplit(parts.second, ' ');
    for (std::string& type : signatures) type = absl::StrReplaceAll(parts.first, {{"T", type}});
    return signatures;
}

}  // namespace

bool is_operator(std::string_view name) {
    return !name.empty() && ascii::is_operator(name.front());
}

Registry::Registry() {
    const auto chapter = [&](const char* title, std::initializer_list<void (*)(Registry&)> parts) {
        chapters_.push_back({title});
        for (const auto add_part : parts) add_part(*this);
    };
    chapter("Comparison", {add_internals, add_comparisons});
    chapter("Mathematics", {add_arithmetic, add_float_math, add_numeric_math});
    chapter("Text", {add_strings, add_quoting});
    chapter("Binary strings", {add_binary_strings});
    chapter("Patterns", {add_like, add_regex_functions});
    chapter("Formatting", {add_time_writing, add_time_reading, add_number_formatting});
    chapter("Dates and times", {add_time_arithmetic, add_time_fields, add_time_construction});
    chapter("JSON",
            {add_json_access, add_json_building, add_json_editing, add_json_paths, add_json_operator_names});
    chapter("Arrays", {add_arrays});
    chapter("Enums", {add_enum_functions});
    chapter("Randomness and the system", {add_system, add_catalog_information});
    chapter("Aggregates", {add_sums, add_statistics, add_collections, add_ordered_sets});
    chapter("Set-returning functions", {add_series, add_expansions});
}

const Registry& Registry::instance() {
    static const Registry registry;
    return registry;
}

const Registry::Overloads* Registry::find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : &found->second;
}

std::vector<std::string> Registry::function_names() const {
    std::vector<std::string> names;
    for (const auto& [name, overloads] : by_name_) {
        if (!is_internal(name) && !is_operator(name)) names.push_back(name);
    }
    return names;
}

template <class Kind>
void Registry::add(std::deque<Kind>& store, FunctionKind kind, Kind function, std::string_view declaration,
                   std::string_view summary) {
    if (!summary.empty()) last_summary_ = summary;
    function.name = declaration.substr(0, declaration.find('('));
    function.summary = last_summary_;
    Overloads& overloads = by_name_.try_emplace(function.name, Overloads{kind}).first->second;
    ensure(overloads.kind == kind, "a name's overloads are of one kind");
    for (const std::string& signature :
         expand_signature(std::string(declaration.substr(function.name.size())))) {
        Kind& overload = store.emplace_back(function);
        overload.signature = Signature::parse(signature);
        overloads.functions.push_back(&overload);
        if (!is_internal(function.name)) chapters_.back().functions.push_back(&overload);
    }
}

void Registry::scalar(std::string_view declaration, Implementation code, std::string_view summary,
                      bool can_fail) {
    add(scalars_, FunctionKind::Scalar,
        {.kernel = code.kernel,
         .strict = code.strict,
         .can_fail = can_fail,
         .random = code.random,
         .is_safe_with = code.is_safe_with},
        declaration, summary);
}

void Registry::total(std::string_view declaration, Implementation code, std::string_view summary) {
    scalar(declaration, code, summary, false);
}

void Registry::partial(std::string_view declaration, Implementation code, std::string_view summary) {
    scalar(declaration, code, summary, true);
}

void Registry::name_operator(std::string_view declaration, std::string_view symbol) {
    const Signature wanted = Signature::parse(declaration.substr(declaration.find('(')));
    const auto& overloads = find(symbol)->functions;
    const Function* same = *std::ranges::find_if(overloads, [&](const Function* each) {
        return std::ranges::equal(each->signature.parameters, wanted.parameters, {}, &TypePattern::name,
                                  &TypePattern::name);
    });
    add(scalars_, FunctionKind::Scalar, *static_cast<const ScalarFunction*>(same), declaration,
        fmt::format("The function behind `{}`.", symbol));
}

void Registry::aggregate(std::string_view declaration, const AggregateFunction& code,
                         std::string_view summary) {
    add(aggregates_, FunctionKind::Aggregate, code, declaration, summary);
}

void Registry::table(std::string_view declaration, decltype(TableFunction::make_generator) make,
                     std::string_view summary) {
    add(tables_, FunctionKind::Table, {.make_generator = make}, declaration, summary);
}

}  // namespace tideline::expr
