// Something temporary that goes when this does, or when the program ends in any way: a script makes it, and
// clears it away once its standard input closes.
#pragma once

#include <string>

namespace tideline::lessons {

class Keeper {
public:
    /// Runs that script of the resources, and waits for it to print `ready` and a value. Throws
    /// std::runtime_error, with whatever else it printed.
    explicit Keeper(const std::string& script);
    Keeper(const Keeper&) = delete;
    Keeper& operator=(const Keeper&) = delete;
    ~Keeper() { stop(); }

    const std::string& value() const { return value_; }

private:
    void stop() const;

    int process_ = 0;
    int lifeline_ = -1;  ///< The other end of its standard input.
    std::string value_;
};

}  // namespace tideline::lessons
