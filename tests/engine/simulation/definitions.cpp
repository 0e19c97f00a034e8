// The simulation's transactions of definitions. Whatever they do, each view means the same.

#include <fmt/ranges.h>

#include "engine/simulation/simulation.h"

namespace tideline::testing::simulation {

void Simulation::define() {
    if (is_busy("definer") || undecided_) return;
    Definitions after = definitions_;
    std::deque<std::string> statements;
    if (below(3) == 0) {
        statements.push_back(below(2) == 0 ? redefine_view(after) : alter_items());
    } else {
        after.number = ++events_;
        statements = {"BEGIN", fmt::format("UPDATE definer SET number = {}", after.number)};
        for (unsigned left = 1 + below(3); left > 0; --left) {
            const unsigned choice = below(6);
            Definitions undone = after;
            std::vector<std::string> step;
            if (choice < 2) step = {redefine_view(after)};
            if (choice == 2) step = rename_and_back(after);
            if (choice == 3) step = {"SAVEPOINT s", redefine_view(undone), "ROLLBACK TO s"};
            if (choice > 3) step = {alter_items()};
            statements.insert(statements.end(), step.begin(), step.end());
        }
        statements.emplace_back(below(6) == 0 ? "ROLLBACK" : "COMMIT");
    }
    if (statements.back() != "ROLLBACK") undecided_ = after;
    submit_all("definer", statements, [this, count = statements.size()](const Outcome& outcome) {
        if (outcome.error && outcome.error->state == sqlstate::kIoError) return;
        if (!outcome.error && undecided_) {
            definitions_ = *undecided_;
            ++tally_[count > 1 ? "transactions of definitions" : "definitions"];
        }
        undecided_.reset();
    });
}

std::string Simulation::redefine_view(Definitions& definitions) {
    const Relation& view = any_relation(2);
    const std::string kind =
        definitions.kinds.try_emplace(view.name, pick({"VIEW", "MATERIALIZED VIEW"})).first->second;
    if (below(5) > 0) {
        return fmt::format("CREATE OR REPLACE {} {} {} AS SELECT * FROM ({}) AS version{}", kind, view.name,
                           kind == "VIEW" ? "" : "IN CLUSTER " + any_cluster(), view.query, below(3));
    }
    for (const Relation& other : relations()) {
        if (other.name == view.name || other.needs == view.name) definitions.kinds.erase(other.name);
    }
    return fmt::format("DROP {} {} CASCADE", kind, view.name);
}

/// Nobody else may notice, though every reader of the relation is rewritten twice.
std::vector<std::string> Simulation::rename_and_back(const Definitions& definitions) {
    if (below(3) == 0)
        return {"ALTER TABLE items RENAME ends TO away", "ALTER TABLE items RENAME away TO ends"};
    const std::string& name = any_relation().name;
    const auto view = definitions.kinds.find(name);
    const std::string kind = view != definitions.kinds.end() ? view->second : "TABLE";
    return {fmt::format("ALTER {} {} RENAME TO away", kind, name),
            fmt::format("ALTER {} away RENAME TO {}", kind, name)};
}

std::string Simulation::alter_items() {
    return "ALTER TABLE items " +
           pick({"ADD COLUMN IF NOT EXISTS seven int NOT NULL DEFAULT 7",
                 "DROP COLUMN IF EXISTS seven, ADD COLUMN seven bigint DEFAULT 7",
                 "DROP COLUMN IF EXISTS seven",
                 "ADD COLUMN IF NOT EXISTS seven int DEFAULT 7, ALTER seven TYPE numeric",
                 "DROP CONSTRAINT IF EXISTS c, ADD CONSTRAINT c UNIQUE (k, id)", "ALTER k SET NOT NULL"});
}

/// A row that was written as the column was added or retyped must have its default too.
void Simulation::check_added_column(const std::string& client) {
    if (is_busy(client)) return;
    submit_all(client, {"SET statement_timeout = 500", "SELECT id FROM items WHERE seven IS DISTINCT FROM 7"},
               [this](const Outcome& outcome) {
                   if (!outcome.error && !outcome.rows.empty())
                       throw Violation("the added column lacks its default in row " + outcome.rows[0]);
                   tally_["added columns checked"] += outcome.error ? 0 : 1;
               });
}

/// A transaction that a crash has cut short must have happened whole, or not at all.
void Simulation::check_definitions() {
    must("SET cluster = introspection");  // The others may have no replica.
    Definitions found;
    for (const std::string& row : must("SELECT name, upper(kind) FROM tideline.objects").rows) {
        const std::string name = row.substr(0, row.find(" | "));
        const auto view = std::ranges::find(relations(), name, &Relation::name);
        if (view != relations().end() && !view->query.empty())
            found.kinds[name] = row.substr(name.size() + 3);
    }
    found.number = std::stoul(must("SELECT number FROM definer").rows.at(0));
    must("RESET cluster");
    if (found != definitions_ && found != undecided_) {
        throw Violation(fmt::format("transaction {} made {}, but {} is there with {}", definitions_.number,
                                    definitions_.kinds, found.number, found.kinds));
    }
    definitions_ = found;
    undecided_.reset();
}

}  // namespace tideline::testing::simulation
