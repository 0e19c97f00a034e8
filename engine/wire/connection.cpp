#include "wire/connection.h"

#include "wire/conversation.h"

namespace tideline::wire {

Async<> Connection::live() {
    try {
        co_await serve();
    } catch (const std::exception&) {
        reply::fatal(channel_.out(), current_error());
    }
    co_await channel_.flush();
    socket_.close();
}

Async<> Connection::serve() {
    const auto startup = co_await receive_startup(channel_, socket_);
    if (const auto* key = std::get_if<CancelKey>(&startup)) {
        // There is no reply, so that a guess learns nothing.
        if (const auto found = services_.links.find(*key); found != services_.links.end())
            found->second->cancel();
        co_return;
    }
    const auto& login = std::get<Login>(startup);
    if (secret_ != nullptr) co_await authenticate(channel_, *secret_, login.user);
    reply::authentication(channel_.out(), reply::Authentication::Ok);
    socket_.admit();

    Conversation conversation(channel_, services_);
    co_await conversation.run(login);
}

}  // namespace tideline::wire
