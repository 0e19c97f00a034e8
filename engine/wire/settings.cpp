#include "wire/settings.h"

#include "core/values/ascii.h"
#include "wire/messages/replies.h"

namespace tideline::wire {
namespace {

/// Drivers send these from the user's locale unasked, and then go by the value that is reported back.
bool follows_locale(std::string_view name) {
    return name == "timezone" || name == "datestyle" || name == "client_encoding";
}

}  // namespace

Async<> ClientSettings::start(const Login& login) {
    for (const auto& [name, value] : login.settings) {
        adapter::Request request{.statement = std::make_shared<sql::ast::Statement>(
                                     sql::ast::Statement{sql::ast::SetVariable{name, value}, {}}),
                                 .is_login = true};
        try {
            Answer answer(link_, std::move(request));
            co_await answer.await_result();
        } catch (const Error& error) {
            if (!follows_locale(name)) throw Fatal(error);
            link_.note_error();
            reply::notice(channel_.out(),
                          fmt::format("{} \"{}\" is ignored: {}", name, value, error.message));
        }
    }
    report_changes();
    reply::parameter_status(channel_.out(), "in_hot_standby", "off");
    reply::parameter_status(channel_.out(), "is_superuser", "on");
    reply::parameter_status(channel_.out(), "session_authorization", login.user);
}

void ClientSettings::report_changes() {
    if (reported_ == link_.settings().values) return;
    for (const auto& [name, value] : link_.settings().values) {
        if (!reported_.contains(name) || reported_.at(name) != value)
            reply::parameter_status(channel_.out(), name, value);
    }
    reported_ = link_.settings().values;
}

}  // namespace tideline::wire
