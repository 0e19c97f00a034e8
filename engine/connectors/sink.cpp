#include "connectors/destinations.h"
#include "expr/scalars/quoting.h"

namespace tideline::connectors {

std::string SinkRequest::definition_head() const {
    const auto written = [](const sql::ast::Name& name) {
        return (name.schema.empty() ? "" : expr::quote_name_if_needed(name.schema) + ".") +
               expr::quote_name_if_needed(name.name);
    };
    return fmt::format("CREATE SINK {}{} FROM {} INTO", written(statement.name),
                       statement.cluster ? " IN CLUSTER " + written(*statement.cluster) : "",
                       written(statement.relation));
}

PreparedSink prepare_sink(const sql::ast::CreateSink& statement, const Schema& columns,
                          const Preparation& preparation) {
    const SinkRequest request{statement, columns, preparation};
    PreparedSink prepared =
        std::visit([&](const auto& destination) { return prepare_destination(destination, request); },
                   statement.destination);
    prepared.columns = columns;
    return prepared;
}

}  // namespace tideline::connectors
