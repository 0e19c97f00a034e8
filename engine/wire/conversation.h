// The simple and extended query protocols, with a client that has logged in.
#pragma once

#include "wire/portal.h"
#include "wire/settings.h"

namespace tideline::wire {

class Conversation {
public:
    Conversation(Channel& channel, Services& services)
        : channel_(channel), services_(services), link_(services, channel), settings_(channel, link_) {}

    /// Returns when the client says goodbye, or throws Fatal.
    Async<> run(const Login& login);

private:
    Async<> handle(const Message& message);
    /// Reports any error but a Fatal one, and returns whether there was none.
    Async<bool> attempt(Async<> work);
    void report(Error error);
    Async<> become_ready();

    // One for each message.
    Async<> query(Reader& in);
    Async<> parse(Reader& in);
    void bind(Reader& in);
    Async<> describe(Reader& in);
    Async<> execute(Reader& in);
    void close(Reader& in);

    Async<> run_portal(Portal& portal, std::size_t limit, bool more_follows);
    bool deallocate(const std::string& name);
    const PreparedPtr& find_statement(const std::string& name) const;
    Async<std::shared_ptr<Portal>> find_portal(std::string name);

    Channel& channel_;
    Services& services_;
    EngineLink link_;
    ClientSettings settings_;
    std::map<std::string, PreparedPtr> statements_;
    std::map<std::string, std::shared_ptr<Portal>> portals_;
    Origin origin_;  ///< Of the statement in hand.
};

}  // namespace tideline::wire
