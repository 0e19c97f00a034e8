#pragma once

#include "time/panel_context.h"

namespace tideline::widgets {

/// The times whose updates the user is looking at.
struct Span {
    std::string timeline;
    Moment moment;
    bool is_step = false;

    bool operator==(const Span&) const = default;
};

/// The cursor's moment; or while the clock is paused, its latest step or the latest write after that. Nothing
/// while time is passing.
std::optional<Span> span_in_view(const PanelContext& context, const std::string& timeline);

}  // namespace tideline::widgets
