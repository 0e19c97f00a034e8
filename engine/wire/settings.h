// The settings that a client brings when it connects, and those that it is told about.
#pragma once

#include "wire/engine_link.h"
#include "wire/startup.h"

namespace tideline::wire {

class ClientSettings {
public:
    ClientSettings(Channel& channel, EngineLink& link) : channel_(channel), link_(link) {}

    /// Applies the login's settings, or throws Fatal. Then it sends the first ParameterStatus messages.
    Async<> start(const Login& login);
    void report_changes();

private:
    Channel& channel_;
    EngineLink& link_;
    std::map<std::string, std::string> reported_;
};

}  // namespace tideline::wire
