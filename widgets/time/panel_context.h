#pragma once

#include "bridge/overview_feed.h"
#include "time/time_cursor.h"

namespace tideline::widgets {

/// What every panel shares: the engine, its latest state, and the moment that the user is looking at.
struct PanelContext {
    explicit PanelContext(api::Engine& engine) : engine(engine), feed(engine), cursor(engine, feed) {}

    /// Valid until the event loop next runs.
    const api::Overview& overview() const { return *feed.latest(); }

    api::Engine& engine;
    OverviewFeed feed;
    TimeCursor cursor;
};

}  // namespace tideline::widgets
