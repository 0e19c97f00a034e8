#include "bridge/turns.h"

#include <QCoreApplication>
#include <QPointer>
#include <QTimer>
#include <deque>

namespace tideline::widgets {
namespace {

class TurnQueue : public QTimer {
public:
    TurnQueue() : QTimer(QCoreApplication::instance()) { callOnTimeout(this, &TurnQueue::run_first); }

    void add(const QObject* context, std::function<void()> job) {
        jobs_.emplace_back(context, std::move(job));
        if (!isActive()) start(0);
    }

private:
    void run_first() {
        const auto [context, job] = std::move(jobs_.front());
        jobs_.pop_front();
        if (jobs_.empty()) stop();
        if (context) job();
    }

    std::deque<std::pair<QPointer<const QObject>, std::function<void()>>> jobs_;
};

}  // namespace

void in_own_turn(const QObject* context, std::function<void()> job) {
    static QPointer<TurnQueue> queue;
    if (!queue) queue = new TurnQueue;
    queue->add(context, std::move(job));
}

}  // namespace tideline::widgets
