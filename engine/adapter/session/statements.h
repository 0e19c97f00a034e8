// Runs each kind of statement. Those that never wait are plain functions.
#pragma once

#include "adapter/session/session.h"

namespace tideline::adapter {

Async run_statement(Execution& execution);

// Each of these announces its own result, and so can be described.
Async run_select(Execution& execution, const ast::SelectStatement& select);
Async run_subscribe(Execution& execution, const ast::Subscribe& subscribe);

/// A write may be planned more than once.
struct WritePlanner {
    std::function<sql::PlannedWrite(sql::Environment&)> plan;
    Task before{};  ///< If there is one, it is run first, each time.
};
/// INSERT, UPDATE or DELETE, or anything else that can be planned as a write. `command` starts the tag.
Async run_write(Execution& execution, std::string command, WritePlanner plan);
std::string write_command(const ast::Statement& statement);
/// Null unless the statement has a WITH with an INSERT, UPDATE or DELETE in it.
const ast::With* writing_with(const ast::Statement& statement);
Async run_with_writes(Execution& execution, const ast::With& with);
Async execute(Execution& execution, const ast::Execute& statement);
Async create_table_as(Execution& execution, const ast::CreateTableAs& statement);
Async copy_from(Execution& execution, const ast::CopyFrom& statement);
/// To STDOUT, it sends the rows as their query would, and leaves it to the client's side to encode them.
Async copy_to(Execution& execution, const ast::CopyTo& statement);
Async declare_cursor(Execution& execution, const ast::DeclareCursor& statement);
Async fetch(Execution& execution, const ast::Fetch& statement);
Async explain(Execution& execution, const ast::Explain& statement);
void show(Execution& execution, const ast::ShowObjects& statement);
void show(Execution& execution, const ast::ShowCreate& statement);
void show(Execution& execution, const ast::ShowColumns& statement);
void show(Execution& execution, const ast::ShowVariable& statement);

void close_cursor(Execution& execution, const ast::CloseCursor& statement);
void truncate(Execution& execution, const ast::Truncate& statement);
Async prepare(Execution& execution, const ast::Prepare& statement);
void deallocate(Execution& execution, const ast::Deallocate& statement);
void set_constraints(Execution& execution, const ast::SetConstraints& statement);
Async call_procedure(Execution& execution, const ast::CallProcedure& statement);

/// Adds a definition to the transaction. `plan` gives the command tag.
Async define(Execution& execution, std::function<std::string(Draft&)> plan);
Async define(Execution& execution, const ast::CreateSchema& statement);
Async define(Execution& execution, const ast::CreateSource& statement);
Async define(Execution& execution, const ast::CreateSink& statement);
Async define(Execution& execution, const ast::CreateSourceTable& statement);
/// Waits until these tables of PostgreSQL's have their rows, or their sources cannot go on.
Async await_copies(Coordinator& coordinator, std::vector<ObjectId> tables);
/// Throws if the source is dropped before it has answered.
Async await_source(Coordinator& coordinator, ObjectId id, const std::string& name,
                   const std::function<bool()>& has_answered);
Async refresh_source(Execution& execution, const ast::RefreshSource& statement);
Async release_source(Execution& execution, const ast::ReleaseSource& statement);
Async alter_system(Execution& execution, const ast::AlterSystem& statement);
/// Runs work that moves the clock or changes its pace, and saves the outcome.
Async change_clock(Execution& execution, Async change);

/// Those of schema `tideline`.
std::vector<Procedure> tideline_procedures();

/// Answers the proposals of running sources, each in a transaction of its own, for as long as it lives.
Async answer_proposals(Coordinator& coordinator);

}  // namespace tideline::adapter
