#pragma once

#include "bridge/operator_feed.h"
#include "bridge/overview_feed.h"
#include "time/time_cursor.h"

namespace tideline::widgets {

/// What every panel shares: the engine, its latest state, and the moment that the user is looking at.
struct PanelContext {
    explicit PanelContext(api::Engine& engine)
        : engine(engine), feed(engine), operators(engine), cursor(engine, feed) {}

    /// Valid until the event loop next runs.
    const api::Overview& overview() const { return *feed.latest(); }

    api::Engine& engine;
    OverviewFeed feed;
    OperatorFeed operators;
    TimeCursor cursor;
};

}  // namespace tideline::widgets
