#pragma once

#include <QPointer>

#include "sheets/result_source.h"

namespace tideline::widgets {

/// Takes results to the time cursor together. They travel in rounds: all in sight fetch one moment, and then
/// all show it in the same event. One that keeps the rest waiting shows no rows meanwhile, and never old
/// ones.
class TimeTravelSync : public QObject {
    Q_OBJECT

public:
    struct Member {
        ResultSource* source;
        bool is_in_sight;
    };

    TimeTravelSync(const TimeCursor& cursor, std::function<std::vector<Member>()> members);

    /// Says that the members, or which are in sight, have changed.
    void regroup();

private:
    void follow_cursor();
    void start_round();
    void finish_round_if_ready();
    void finish_round();

    const TimeCursor& cursor_;
    std::function<std::vector<Member>()> members_;
    QList<QPointer<ResultSource>> round_;
    QTimer patience_;
};

}  // namespace tideline::widgets
