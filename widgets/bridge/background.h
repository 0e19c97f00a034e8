// Work that would hold up the window's thread.
#pragma once

#include <QThreadPool>

#include <stop_token>

#include "bridge/mailbox.h"

namespace tideline::widgets {

/// One job at a time, on a pooled thread. A job may outlive this, so it must own all that it uses.
class Background {
public:
    Background() = default;
    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;
    ~Background() { hurry(); }

    bool busy() const { return mailbox_ != nullptr; }
    /// Asks a job that takes a `std::stop_token` to cut its work short. Its result still comes.
    void hurry() { stop_.request_stop(); }
    /// Likewise, and drops the result.
    void abandon() {
        hurry();
        mailbox_.reset();
    }

    /// Abandons any earlier job. `then` gets the result on this thread.
    template <class Work, class Then>
    void run(Work work, Then then) {
        std::exchange(stop_, {}).request_stop();
        mailbox_ =
            std::make_unique<Mailbox<std::function<void()>>>([this](const std::function<void()>& finish) {
                mailbox_.reset();
                finish();
            });
        QThreadPool::globalInstance()->start([work = std::move(work), then = std::move(then),
                                              send = mailbox_->sender(), stop = stop_.get_token()] {
            if constexpr (std::is_invocable_v<Work, std::stop_token>)
                send([then, result = work(stop)] { then(result); });
            else
                send([then, result = work()] { then(result); });
        });
    }

private:
    std::unique_ptr<Mailbox<std::function<void()>>> mailbox_;
    std::stop_source stop_;
};

/// Shares something that is slow to destroy. Whoever lets go last, a pooled thread does that.
template <class Value>
std::shared_ptr<Value> freed_in_background(std::unique_ptr<Value> value) {
    return {value.release(), [](Value* last) {
                if (QThreadPool* pool = QThreadPool::globalInstance())
                    pool->start([last] { delete last; });
                else
                    delete last;
            }};
}

}  // namespace tideline::widgets
