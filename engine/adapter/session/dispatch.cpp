#include "adapter/session/statements.h"

#include "adapter/ddl/statements.h"

namespace tideline::adapter {
namespace {

template <class Node>
concept Definition = requires(Draft& draft, const Node& statement) { plan_statement(draft, statement, ""); };

class Dispatcher {
public:
    explicit Dispatcher(Execution& execution) : execution_(execution) {}

    Async operator()(const ast::SelectStatement& select) { return run_select(execution_, select); }
    Async operator()(const ast::Subscribe& subscribe) { return run_subscribe(execution_, subscribe); }
    Async operator()(const ast::Insert& /*insert*/) { return write("INSERT 0"); }
    Async operator()(const ast::Update& /*update*/) { return write("UPDATE"); }
    Async operator()(const ast::Delete& /*removal*/) { return write("DELETE"); }
    Async operator()(const ast::CreateTableAs& table) { return create_table_as(execution_, table); }
    Async operator()(const ast::CopyFrom& copy) { return copy_from(execution_, copy); }
    Async operator()(const ast::CopyTo& copy) { return copy_to(execution_, copy); }
    Async operator()(const ast::DeclareCursor& declare) { return declare_cursor(execution_, declare); }
    Async operator()(const ast::Fetch& statement) { return fetch(execution_, statement); }

    Async operator()(const ast::CallProcedure& call) { return call_procedure(execution_, call); }

    Async operator()(const ast::Explain& statement) {
        explain(execution_, statement);
        return {};
    }

    template <class Show>
        requires requires(Execution& execution, const Show& statement) { show(execution, statement); }
    Async operator()(const Show& statement) {
        execution_.tag = "SHOW";
        show(execution_, statement);
        return {};
    }

    /// The rest give no rows.
    template <class Command>
    Async operator()(const Command& command) {
        return execution_.announce({}) ? run(command) : Async();
    }

private:
    Async write(std::string command) {
        return run_write(execution_, std::move(command),
                         {[statement = execution_.statement](sql::Environment& environment) {
                             return sql::plan_write(*statement, environment);
                         }});
    }

    Async run(const ast::TransactionControl& control) {
        return execution_.session.control(execution_, control);
    }

    Async run(const ast::SetVariable& variable) {
        execution_.session.set(variable);
        execution_.tag = variable.value ? "SET" : "RESET";
        return {};
    }

    Async run(const ast::Truncate& statement) {
        truncate(execution_, statement);
        return {};
    }

    Async run(const ast::CloseCursor& statement) {
        close_cursor(execution_, statement);
        return {};
    }

    Async run(const ast::DiscardAll& /*statement*/) {
        execution_.session.set({"all"});
        execution_.tag = "DISCARD ALL";
        return {};
    }

    Async run(const ast::Deallocate& statement) {
        if (!statement.name.empty())
            throw Error(sqlstate::kInvalidStatementName, "prepared statement \"{}\" does not exist",
                        statement.name);
        execution_.tag = "DEALLOCATE ALL";
        return {};
    }

    Async run(const Definition auto& statement) {
        return define(execution_, [&statement, &text = execution_.statement->text](Draft& draft) {
            return plan_statement(draft, statement, text);
        });
    }
    Async run(const ast::CreateSource& statement) { return define(execution_, statement); }
    Async run(const ast::CreateSink& statement) { return define(execution_, statement); }
    Async run(const ast::AlterSystem& statement) { return alter_system(execution_, statement); }

    Execution& execution_;
};

}  // namespace

Async run_statement(Execution& execution) {
    return std::visit(Dispatcher(execution), execution.statement->node);
}

}  // namespace tideline::adapter
