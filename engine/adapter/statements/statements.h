// Runs each kind of statement. Those that never wait are plain functions.
#pragma once

#include "adapter/session.h"

namespace tideline::adapter {

namespace ast = sql::ast;

Async run_statement(Execution& execution);

// Each of these announces its own result, and so can be described.
Async run_select(Execution& execution, const ast::SelectStatement& select);
Async run_subscribe(Execution& execution, const ast::Subscribe& subscribe);
/// INSERT, UPDATE or DELETE, or anything else that `plan` makes into a write. `command` starts the tag.
Async run_write(Execution& execution, std::string command,
                std::function<sql::PlannedWrite(sql::Environment&)> plan);
Async create_table_as(Execution& execution, const ast::CreateTableAs& statement);
Async copy_from(Execution& execution, const ast::CopyFrom& statement);
/// To STDOUT, it sends the rows as their query would, and leaves it to the client's side to encode them.
Async copy_to(Execution& execution, const ast::CopyTo& statement);
Async declare_cursor(Execution& execution, const ast::DeclareCursor& statement);
Async fetch(Execution& execution, const ast::Fetch& statement);
void explain(Execution& execution, const ast::Explain& statement);
void show(Execution& execution, const ast::ShowObjects& statement);
void show(Execution& execution, const ast::ShowCreate& statement);
void show(Execution& execution, const ast::ShowColumns& statement);
void show(Execution& execution, const ast::ShowVariable& statement);

void close_cursor(Execution& execution, const ast::CloseCursor& statement);
void truncate(Execution& execution, const ast::Truncate& statement);
Async call_procedure(Execution& execution, const ast::CallProcedure& statement);

/// Any statement that changes the catalog or the clock. It does not commit.
Async run_definition(Execution& execution);
/// The same, as a transaction of its own. It is either the whole of a statement, or one step of it.
Async define_and_commit(Execution& execution, bool is_whole_statement = false);
void define(Execution& execution, const ast::CreateTable& statement);
void define(Execution& execution, const ast::CreateView& statement);
void define(Execution& execution, const ast::CreateSchema& statement);
void define(Execution& execution, const ast::CreateTimeline& statement);
void define(Execution& execution, const ast::CreateCluster& statement);
void define(Execution& execution, const ast::CreateReplica& statement);
void define(Execution& execution, const ast::AlterCluster& statement);
void define(Execution& execution, const ast::PauseSource& statement);
void define(Execution& execution, const ast::AlterSystem& statement);
void define(Execution& execution, const ast::Rename& statement);
void define(Execution& execution, const ast::Drop& statement);
Async define(Execution& execution, const ast::CreateIndex& statement);
Async define(Execution& execution, const ast::CreateSource& statement);
Async define(Execution& execution, const ast::CreateSink& statement);

}  // namespace tideline::adapter
