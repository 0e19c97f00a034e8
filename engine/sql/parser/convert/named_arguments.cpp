// Arguments given as `name => value`, which are put in their places if they fit a built-in function.
#include "expr/registry.h"
#include "sql/parser/converter.h"

namespace tideline::sql::parser {

namespace {

using NamedArguments = std::map<std::string, ast::ExprPtr>;

/// Nothing if the names do not fit the signature. What is left out gets its default.
std::optional<ast::Exprs> in_declared_order(const expr::Signature& signature, ast::Exprs arguments,
                                            NamedArguments named) {
    const std::size_t required = signature.parameters.size() - signature.defaults.size();
    for (std::size_t place = arguments.size(); place < signature.parameters.size(); ++place) {
        if (const auto given = named.extract(signature.names[place])) {
            arguments.push_back(given.mapped());
        } else if (place >= required) {
            const ast::Literal fallback{ast::Literal::Kind::String, signature.defaults[place - required]};
            arguments.push_back(std::make_shared<const ast::Expr>(ast::Expr{fallback}));
        } else {
            return std::nullopt;
        }
    }
    return named.empty() ? std::optional(std::move(arguments)) : std::nullopt;
}

}  // namespace

void Converter::take_arguments(const PgQuery__FuncCall& node, ast::Call& call) {
    ast::Exprs& positional = call.arguments;
    NamedArguments named;
    for (const PgNode* argument : PgNodes(node.args, node.n_args)) {
        if (argument->node_case != PG_QUERY__NODE__NODE_NAMED_ARG_EXPR) {
            positional.push_back(expression(argument));
            if (named.empty()) continue;
            throw Error(sqlstate::kSyntaxError, "positional argument cannot follow named argument")
                .at(positional.back()->position);
        }
        const PgQuery__NamedArgExpr& given = *argument->named_arg_expr;
        if (!named.emplace(given.name, expression(given.arg)).second) {
            throw Error(sqlstate::kSyntaxError, "argument name \"{}\" used more than once",
                        std::string_view(given.name))
                .at(locate(given.location));
        }
    }
    if (const auto* overloads = named.empty() ? nullptr : expr::Registry::instance().find(call.name)) {
        for (const expr::Function* overload : overloads->functions) {
            if (auto arguments = in_declared_order(overload->signature, positional, named)) {
                call.arguments = std::move(*arguments);
                return;
            }
        }
    }
    for (const auto& [name, value] : named) {
        call.argument_names.push_back(name);
        call.arguments.push_back(value);
    }
}

}  // namespace tideline::sql::parser
