#include "sql/ast/query.h"

#include "core/overloaded.h"

namespace tideline::sql::ast {

Position start_of(const Query& query) {
    return std::visit(Overloaded{
                          [](const Select& select) {
                              if (!select.items.empty()) return select.items.front().value->position;
                              return select.from.empty() ? std::nullopt : start_of(*select.from.front());
                          },
                          [](const Values& values) { return values.rows.front().front()->position; },
                          [](const SetOperation& operation) { return start_of(*operation.left); },
                      },
                      query.body);
}

Position start_of(const FromItem& item) {
    return std::visit(Overloaded{
                          [](const OneOf<Name, WindowTable> auto& named) { return named.position; },
                          [](const DerivedTable& derived) {
                              const std::vector<CommonTable>& tables = derived.query->with.tables;
                              return tables.empty() ? start_of(*derived.query) : tables.front().position;
                          },
                          [](const FunctionTable& functions) { return functions.calls.front()->position; },
                          [](const Join& join) { return start_of(*join.left); },
                      },
                      item.node);
}

}  // namespace tideline::sql::ast
