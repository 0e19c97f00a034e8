#include "running_statement.h"

#include <iostream>

#include "output/terminal_text.h"

namespace tideline::cli {

RunningStatement::RunningStatement(api::Engine& engine, api::Session& session, Inbox& inbox,
                                   std::string statement)
    : session_(session), inbox_(inbox), progress_(engine, session.id()) {
    session.execute(std::move(statement), inbox.sender());
}

std::optional<RunningStatement::Next> RunningStatement::next_before(Inbox::Instant until) {
    while (true) {
        const bool updates_first = progress_.next_update() < until;
        auto next = inbox_.next_before(updates_first ? progress_.next_update() : until, is_subscription_);
        if (!next && !updates_first) return std::nullopt;
        const api::Event* event = next ? std::get_if<api::Event>(&*next) : nullptr;
        if (!next) {
            progress_.update();
        } else if (const auto* notice = std::get_if<api::Notice>(event)) {
            progress_.erase();
            std::cerr << "notice: " << printable_lines(notice->message) << '\n';
        } else if (const auto* started = std::get_if<api::Started>(event)) {
            is_subscription_ = started->subscription;
            return next;
        } else {
            progress_.finish();
            return next;
        }
    }
}

api::Event RunningStatement::cancel() {
    was_canceled_ = true;
    session_.cancel();
    while (true) {
        inbox_.carry_on();
        Next passed = next();
        if (auto* event = std::get_if<api::Event>(&passed); event != nullptr && is_last(*event))
            return std::move(*event);
    }
}

}  // namespace tideline::cli
