#include "expr/expr.h"

#include <algorithm>

#include "expr/zoned_function.h"

namespace tideline::expr {
namespace {

ExprPtr share(Expr node) {
    return std::make_shared<const Expr>(std::move(node));
}

void call_closure(const Invocation& call) {
    Row arguments(call.arguments.size());
    for (std::uint32_t row = 0; row < call.size; ++row) {
        for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = Value(call.arguments[i].datum(row));
        try {
            const bool gives_null =
                call.closure->is_strict && std::ranges::any_of(arguments, &Value::is_null);
            call.result.push(gives_null ? Value() : call.closure->call(arguments));
        } catch (const Error& error) {
            call.errors.push_back({row, error});
            call.result.push_null();
        }
    }
}

ExprPtr connective(Kind kind, const Exprs& conditions) {
    Exprs flat;
    for (const ExprPtr& condition : conditions) {
        if (condition->is(kind)) {
            flat.insert(flat.end(), condition->arguments.begin(), condition->arguments.end());
        } else {
            flat.push_back(condition);
        }
    }
    if (flat.empty()) return boolean(kind == Kind::And);
    return flat.size() == 1 ? flat.front() : combine(kind, std::move(flat), TypeId::Boolean);
}

}  // namespace

bool Expr::calls(std::string_view name) const {
    return kind == Kind::Call && function->name == name;
}

ExprPtr column(std::uint32_t column, Type type) {
    return share({.kind = Kind::Column, .type = std::move(type), .column = column});
}

ExprPtr literal(Value value, Type type) {
    return share({.kind = Kind::Literal, .type = std::move(type), .literal = std::move(value)});
}

ExprPtr null(Type type) {
    return literal(Value(), std::move(type));
}

ExprPtr boolean(bool value) {
    return literal(Value(Word{value}), TypeId::Boolean);
}

ExprPtr bigint(Word value) {
    return literal(Value(value), TypeId::BigInt);
}

ExprPtr now() {
    return share({.kind = Kind::Now, .type = TypeId::BigInt});
}

ExprPtr apply(const ScalarFunction& function, Exprs arguments, Type result) {
    const ScalarFunction* zoned = in_local_zone(&function, arguments, result);
    return share({.kind = Kind::Call,
                  .type = std::move(result),
                  .arguments = std::move(arguments),
                  .function = zoned});
}

ExprPtr apply(Closure closure, Exprs arguments, Type result) {
    static const ScalarFunction stable{{"$closure"}, call_closure, false};
    static const ScalarFunction changing{{"$closure"}, call_closure, false, true, true};
    Expr call = *apply(closure.is_volatile ? changing : stable, std::move(arguments), std::move(result));
    call.closure = std::make_shared<const Closure>(std::move(closure));
    return share(std::move(call));
}

ExprPtr combine(Kind kind, Exprs arguments, Type result) {
    return share({.kind = kind, .type = std::move(result), .arguments = std::move(arguments)});
}

ExprPtr all_of(const Exprs& conditions) {
    return connective(Kind::And, conditions);
}

ExprPtr any_of(const Exprs& conditions) {
    return connective(Kind::Or, conditions);
}

ExprPtr in_set(ExprPtr needle, std::vector<Value> members) {
    std::ranges::sort(members);
    members.erase(std::ranges::unique(members).begin(), members.end());
    return share({.kind = Kind::InSet,
                  .type = TypeId::Boolean,
                  .arguments = {std::move(needle)},
                  .members = std::make_shared<const std::vector<Value>>(std::move(members))});
}

ExprPtr error_of(ExprPtr value) {
    return combine(Kind::ErrorOf, {std::move(value)}, TypeId::Text);
}

ExprPtr null_on_error(const ExprPtr& value) {
    return with_span(combine(Kind::Try, {value}, value->type), value->span);
}

Exprs conjuncts(const ExprPtr& condition) {
    if (condition->is(Kind::Literal) && condition->literal.word() != 0) return {};
    if (!condition->is(Kind::And)) return {condition};
    Exprs all;
    for (const ExprPtr& part : condition->arguments)
        std::ranges::move(conjuncts(part->span ? part : with_span(part, condition->span)),
                          std::back_inserter(all));
    return all;
}

bool equal(const Expr& a, const Expr& b) {
    if (&a == &b) return true;
    return a.kind == b.kind && a.column == b.column && a.function == b.function && a.literal == b.literal &&
           a.type == b.type && (!a.members || *a.members == *b.members) &&
           (!a.closure || a.closure->name == b.closure->name) && equal(a.arguments, b.arguments);
}

bool equal(std::span<const ExprPtr> a, std::span<const ExprPtr> b) {
    return std::ranges::equal(a, b, [](const ExprPtr& x, const ExprPtr& y) { return equal(*x, *y); });
}

bool contains(const Expr& root, const std::function<bool(const Expr&)>& test) {
    return test(root) || std::ranges::any_of(root.arguments, [&](const ExprPtr& argument) {
               return contains(*argument, test);
           });
}

void for_each_column(const Expr& root, const std::function<void(const Expr&)>& visit) {
    if (root.is(Kind::Column)) visit(root);
    for (const ExprPtr& argument : root.arguments) for_each_column(*argument, visit);
}

bool can_fail(const Expr& root) {
    if (root.is(Kind::ErrorOf) || root.is(Kind::Try)) return false;
    if (root.is(Kind::Call) && root.function->can_fail &&
        (root.function->is_safe_with == nullptr || !root.function->is_safe_with(root.arguments)))
        return true;
    return can_any_fail(root.arguments);
}

bool can_any_fail(std::span<const ExprPtr> roots) {
    return std::ranges::any_of(roots, [](const ExprPtr& root) { return can_fail(*root); });
}

bool is_random(const Expr& root) {
    return contains(root, [](const Expr& node) { return node.is(Kind::Call) && node.function->random; });
}

bool is_any_random(std::span<const ExprPtr> roots) {
    return std::ranges::any_of(roots, [](const ExprPtr& root) { return is_random(*root); });
}

bool reads_now(const Expr& root) {
    return contains(root, [](const Expr& node) { return node.is_clock(); });
}

bool is_constant(const Expr& root) {
    return !contains(root, [](const Expr& node) {
        return node.is(Kind::Column) || node.is_clock() || node.is(Kind::Parameter) ||
               (node.is(Kind::Call) && node.function->random);
    });
}

ExprPtr rewrite(const ExprPtr& root, const std::function<ExprPtr(const ExprPtr&)>& replace) {
    if (ExprPtr replacement = replace(root)) return replacement;
    Exprs arguments;
    arguments.reserve(root->arguments.size());
    for (const ExprPtr& argument : root->arguments) arguments.push_back(rewrite(argument, replace));
    return with_arguments(root, std::move(arguments));
}

ExprPtr watermark(std::span<const ObjectId> relations, Word ticks_per_ms, Type type) {
    auto ids = std::make_shared<std::vector<Value>>();
    for (const ObjectId id : relations) ids->emplace_back(static_cast<Word>(id));
    return share(
        {.kind = Kind::Watermark, .type = std::move(type), .literal = Value(ticks_per_ms), .members = ids});
}

ExprPtr with_span(const ExprPtr& original, SqlSpanPtr span) {
    if (!span) return original;
    Expr copy = *original;
    copy.span = std::move(span);
    return share(std::move(copy));
}

ExprPtr with_arguments(const ExprPtr& original, Exprs arguments) {
    if (arguments == original->arguments) return original;
    Expr copy = *original;
    copy.arguments = std::move(arguments);
    return share(std::move(copy));
}

}  // namespace tideline::expr
