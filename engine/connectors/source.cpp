#include "connectors/source.h"

#include <filesystem>

#include "connectors/connectors.h"

namespace tideline::connectors {

void Source::drive(const ManualCommand& /*command*/, const Task& /*accepted*/) {
    throw Error(sqlstate::kWrongObjectType, "only a manual source can be driven by hand");
}

void Source::redefine(const Source& /*redefined*/,
                      const std::vector<std::optional<std::size_t>>& /*places*/) {
    ensure(false, "only a source whose relations can change is redefined");
}

void Source::refresh(const std::function<void(Refreshed)>& done) {
    done({Error(sqlstate::kWrongObjectType, "only a PostgreSQL source can be refreshed")});
}

catalog::Subsource SourceRelation::details() const {
    catalog::Subsource subsource;
    for (const plan::Columns& key : keys)
        subsource.constraints.keys.push_back({.columns = key, .primary = subsource.constraints.keys.empty()});
    return subsource;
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
