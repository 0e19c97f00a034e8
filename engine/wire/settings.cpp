#include "wire/settings.h"

#include "adapter/session/settings.h"
#include "core/values/ascii.h"
#include "wire/messages/replies.h"

namespace tideline::wire {
namespace {

constexpr const char* kApplicationName = "application_name";

/// The session's settings that have only one value.
constexpr std::array kFixedSettings{
    "server_version", "server_encoding", "client_encoding",   "DateStyle",
    "IntervalStyle",  "TimeZone",        "integer_datetimes", "standard_conforming_strings"};

/// Drivers send these from the user's locale unasked, and then go by the value that is reported back.
bool follows_locale(std::string_view name) {
    return name == "timezone" || name == "datestyle" || name == "client_encoding";
}

template <class Node>
sql::ast::StatementPtr statement_of(Node node) {
    return std::make_shared<sql::ast::Statement>(sql::ast::Statement{std::move(node), {}});
}

}  // namespace

Async<> ClientSettings::start(const Login& login) {
    for (const auto& [name, value] : login.settings) {
        const sql::ast::StatementPtr set = statement_of(sql::ast::SetVariable{name, value});
        try {
            co_await link_.run(set, false);
            if (name == kApplicationName) application_name_ = value;
        } catch (const Error& error) {
            if (!follows_locale(name)) throw Fatal(error);
            link_.note_error();
            reply::notice(channel_.out(),
                          fmt::format("{} \"{}\" is ignored: {}", name, value, error.message));
        }
    }
    for (const char* name : kFixedSettings)
        reply::parameter_status(channel_.out(), name, adapter::Settings().get(name));
    reply::parameter_status(channel_.out(), "default_transaction_read_only", "off");
    reply::parameter_status(channel_.out(), "in_hot_standby", "off");
    reply::parameter_status(channel_.out(), "is_superuser", "on");
    reply::parameter_status(channel_.out(), "session_authorization", login.user);
    reply::parameter_status(channel_.out(), kApplicationName, application_name_);
}

void ClientSettings::before(const sql::ast::Statement& statement) {
    const auto* set = statement.as<sql::ast::SetVariable>();
    may_have_changed_ |=
        statement.as<sql::ast::DiscardAll>() != nullptr ||
        (set != nullptr && (set->name == "all" || ascii::lowered(set->name) == kApplicationName));
}

Async<> ClientSettings::report_changes() {
    if (!may_have_changed_ || link_.status() == adapter::TransactionStatus::Failed) co_return;
    link_.forget_cancellation();
    Answer answer(link_, {.statement = statement_of(sql::ast::ShowVariable{kApplicationName})});
    co_await answer.await_result();
    may_have_changed_ = link_.status() != adapter::TransactionStatus::Idle;  // A rollback would undo it.
    const std::string_view value = answer.rows.value().front(0).bytes;
    if (value == application_name_) co_return;
    application_name_ = value;
    reply::parameter_status(channel_.out(), kApplicationName, value);
}

}  // namespace tideline::wire
