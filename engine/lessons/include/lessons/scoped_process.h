// Something temporary that goes when this does, or when the program ends in any way: a script makes it, and
// clears it away once its standard input closes.
#pragma once

#include <string>

namespace tideline::lessons {

class ScopedProcess {
public:
    /// Runs that script of the resources, and waits for it to print `ready` and a value. Throws
    /// std::runtime_error, with whatever else it printed.
    explicit ScopedProcess(const std::string& script);
    ScopedProcess(const ScopedProcess&) = delete;
    ScopedProcess& operator=(const ScopedProcess&) = delete;
    ~ScopedProcess() { stop(); }

    const std::string& value() const { return value_; }

private:
    void stop() const;

    int process_ = 0;
    int lifeline_ = -1;  ///< The other end of its standard input.
    std::string value_;
};

}  // namespace tideline::lessons
