// Prepared statements, and portals: statements with their parameters, part of the way through running.
#pragma once

#include "wire/engine_link.h"
#include "wire/messages/replies.h"
#include "wire/script.h"

namespace tideline::wire {

struct Prepared {
    ScriptStatement statement;  ///< With no tree if the text was empty.
    /// As the client knows them. One may be a type such as `json`, for which another stands in.
    std::vector<Oid> parameter_oids{};
    std::vector<Type> parameter_types{};
    std::optional<Schema> columns{};
};

using PreparedPtr = std::shared_ptr<const Prepared>;

/// Asks the engine for the columns, and for the types of the parameters that `oids` leaves open.
Async<PreparedPtr> prepare(EngineLink& link, ScriptStatement statement, std::vector<Oid> oids);

struct Portal {
    /// From the rest of a Bind message.
    static std::shared_ptr<Portal> bind(const PreparedPtr& prepared, Reader& in);

    PreparedPtr prepared;
    Row parameters{};
    Formats formats{};
    /// False in a simple query, whose columns are announced only once it runs.
    bool described = true;

    bool started = false;
    std::unique_ptr<Answer> answer{};  ///< Has the rows that are not sent yet.
    std::string cursor{};              ///< If not empty, the rows come from the engine's cursor of this name.
};

}  // namespace tideline::wire
