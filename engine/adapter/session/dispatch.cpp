#include "adapter/session/statements.h"

#include "adapter/ddl/names.h"
#include "adapter/ddl/statements.h"
#include "adapter/session/qualify.h"

namespace tideline::adapter {
namespace {

template <class Node>
concept Definition = requires(Draft& draft, const Node& statement) { plan_statement(draft, statement, ""); };

template <class Node>
concept Shown = requires(Execution& execution, const Node& statement) { show(execution, statement); };

bool has_storage_settings(const ast::Statement& statement) {
    return std::visit(
        []<class Node>(const Node& node) {
            if constexpr (std::derived_from<Node, ast::Create>) return node.has_storage_settings;
            return false;
        },
        statement.node);
}

class Dispatcher {
public:
    explicit Dispatcher(Execution& execution) : execution_(execution) {}

    Async operator()(const ast::SelectStatement& select) { return run_select(execution_, select); }
    Async operator()(const ast::Subscribe& subscribe) { return run_subscribe(execution_, subscribe); }
    Async operator()(const std::derived_from<ast::Write> auto& /*write*/) {
        return run_write(execution_, write_command(*execution_.statement),
                         {[&execution = execution_](sql::Environment& environment) {
                             return execution.session.plans().plan_write(execution, environment);
                         }});
    }
    Async operator()(const ast::Execute& statement) { return execute(execution_, statement); }
    Async operator()(const ast::CreateTableAs& table) { return create_table_as(execution_, table); }
    Async operator()(const ast::CopyFrom& copy) { return copy_from(execution_, copy); }
    Async operator()(const ast::CopyTo& copy) { return copy_to(execution_, copy); }
    Async operator()(const ast::DeclareCursor& declare) { return declare_cursor(execution_, declare); }
    Async operator()(const ast::Fetch& statement) { return fetch(execution_, statement); }

    Async operator()(const ast::CallProcedure& call) { return call_procedure(execution_, call); }

    Async operator()(const ast::Explain& statement) { return explain(execution_, statement); }

    Async operator()(const Shown auto& statement) {
        execution_.tag = "SHOW";
        show(execution_, statement);
        return {};
    }

    /// The rest give no rows.
    template <class Command>
        requires(!std::derived_from<Command, ast::Write> && !Shown<Command>)
    Async operator()(const Command& command) {
        return execution_.announce({}) ? run(command) : Async();
    }

private:
    Async run(const ast::TransactionControl& control) {
        return execution_.session.control(execution_, control);
    }

    Async run(const ast::SetVariable& variable) {
        for (const ast::SetVariable& other : variable.others) execution_.session.set(other);
        execution_.session.set(variable);
        if (execution_.session.settings().is_without_effect(variable.name)) execution_.note_no_effect();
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

    Async run(const ast::Discard& statement) {
        return execution_.session.discard(execution_, statement.what);
    }
    Async run(const ast::Prepare& statement) { return prepare(execution_, statement); }
    Async run(const ast::Deallocate& statement) {
        deallocate(execution_, statement);
        return {};
    }
    Async run(const ast::SetConstraints& statement) {
        set_constraints(execution_, statement);
        return {};
    }
    Async run(const ast::Inert& statement) {
        const catalog::SearchPath path = execution_.session.search_path();
        for (const ast::Name& name : statement.relations) {
            if (!execution_.catalog().search_sequence(name.schema, name.name, path))
                execution_.catalog().resolve(name.schema, name.name, "relation", path);
        }
        if (statement.deserves_notice) execution_.note_no_effect();
        execution_.tag = statement.tag;
        return {};
    }
    Async run(const ast::CreateTable& statement) {
        return define(execution_, [&statement, &execution = execution_](Draft& draft) {
            const catalog::Name name = full_name(statement.name);
            const bool is_new = draft.catalog.find(name) == nullptr;
            std::string tag = plan_statement(draft, statement, execution.statement->text);
            if (is_new && statement.drops_on_commit)
                execution.session.drop_on_commit(draft.catalog.find(name)->id);
            return tag;
        });
    }
    Async run(const Definition auto& statement) {
        return define(execution_, [&statement, &text = execution_.statement->text](Draft& draft) {
            return plan_statement(draft, statement, text);
        });
    }
    Async run(const ast::CreateSchema& statement) { return define(execution_, statement); }
    Async run(const ast::CreateSource& statement) { return define(execution_, statement); }
    Async run(const ast::CreateSink& statement) { return define(execution_, statement); }
    Async run(const ast::CreateSourceTable& statement) { return define(execution_, statement); }
    Async run(const ast::RefreshSource& statement) { return refresh_source(execution_, statement); }
    Async run(const ast::ReleaseSource& statement) { return release_source(execution_, statement); }
    Async run(const ast::AlterSystem& statement) { return alter_system(execution_, statement); }

    Execution& execution_;
};

}  // namespace

Async run_statement(Execution& execution) {
    // A transaction whose catalog has come to conflict must still be able to roll back.
    if (execution.statement->as<ast::TransactionControl>() == nullptr)
        execution.statement =
            qualified(execution.statement, execution.catalog(), execution.session.search_path());
    if (const ast::With* with = writing_with(*execution.statement)) return run_with_writes(execution, *with);
    if (has_storage_settings(*execution.statement) && !execution.only_describes()) execution.note_no_effect();
    return std::visit(Dispatcher(execution), execution.statement->node);
}

}  // namespace tideline::adapter
