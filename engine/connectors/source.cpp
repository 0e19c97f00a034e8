#include "connectors/source.h"

#include <filesystem>

#include "connectors/connectors.h"

namespace tideline::connectors {

void Source::drive(const ManualCommand& /*command*/, const Task& /*accepted*/) {
    throw Error(sqlstate::kWrongObjectType, "only a manual source can be driven by hand");
}

void Source::add_relation(const Source& /*redefined*/, std::size_t /*relation*/) {
    ensure(false, "only a source that can gain relations is given one");
}

void Source::remove_relation(std::size_t /*relation*/) {
    ensure(false, "only a source that can lose relations is asked to");
}

std::string Preparation::locate(const std::string& path) const {
    return path.empty() ? "" : std::filesystem::absolute(std::filesystem::path(folder) / path).string();
}

PreparedSource prepare_source(const sql::ast::CreateSource& statement, const Preparation& preparation) {
    try {
        PreparedSource prepared = std::visit(
            [&](const auto& connector) { return prepare_connector(connector, statement, preparation); },
            statement.connector);
        add_event_time(statement, prepared);
        return prepared;
    } catch (Error& error) {
        throw std::move(error).at(statement.connector_position);
    }
}

}  // namespace tideline::connectors
