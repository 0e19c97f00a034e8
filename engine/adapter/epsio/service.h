// The epsio calls, as a client of the engine. All that they make is ordinary objects, by ordinary
// transactions.
#pragma once

#include "adapter/ddl/restore.h"
#include "adapter/epsio/attachment.h"
#include "adapter/session/execution.h"

namespace tideline::adapter::epsio {

class Service {
public:
    explicit Service(Coordinator& coordinator) : coordinator_(coordinator), watcher_(watch()) {}

    /// These refer to the service, which must outlive their use.
    std::vector<Procedure> procedures();
    BuiltinRelation views_relation() const;

    /// From now on, the workspace is attached for as long as its source runs.
    void start() const { watcher_.start(); }

private:
    /// The attachment's source, if that has been started.
    std::optional<ObjectId> running_source() const;
    bool is_in_step() const;
    /// Null if there is none.
    Attachment* attachment();
    Async watch();

    Async attach(Execution& execution, Row arguments);
    Async detach(Execution& execution, Row arguments);
    Async call(std::string action, Row arguments);

    Coordinator& coordinator_;
    std::optional<Attachment> attachment_;
    Async watcher_;
};

}  // namespace tideline::adapter::epsio
