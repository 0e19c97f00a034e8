// CREATE SEQUENCE, CREATE FUNCTION and CREATE AGGREGATE. Each gives an object with its details and what it
// uses.
#pragma once

#include "sql/ast/statement.h"
#include "sql/environment.h"

namespace tideline::sql {

/// Those of a sequence of this type, unless the options name another. What they leave out is as in `before`.
catalog::SequenceTerms define_terms(const ast::SequenceOptions& options, TypeId type,
                                    const std::optional<catalog::SequenceTerms>& before = {});
/// The statement that makes it.
std::string sequence_statement(const catalog::Name& name, const catalog::Sequence& sequence);
std::string enum_statement(const catalog::Name& name, const std::vector<NamedType::Label>& labels);

/// `statement` is either kind.
catalog::Object define_routine(const ast::StatementPtr& statement, Environment& environment);
bool has_parameters(const catalog::Object& routine, const std::vector<ast::TypeName>& types,
                    Environment& environment);
/// Throws unless the function's body could be bound as things stand.
void check_function_body(const catalog::Object& function, Environment& environment);

}  // namespace tideline::sql
