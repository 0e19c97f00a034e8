// Watermarks, late rows and open windows, in plain sentences.
#pragma once

#include "inspector/inquiry.h"
#include "time/panel_context.h"

namespace tideline::widgets {

/// Why a view's window has not closed: the one with that end, or else any that is open. It may say that the
/// window has closed, or that it never will.
Explanation explain_window(const api::Overview& overview, const api::Object& view, std::optional<double> end);
/// Nothing unless it is a view with windows that a watermark has yet to close.
std::optional<Explanation> explain_open_windows(const api::Overview& overview, const api::Object& view);
/// Nothing unless it has some.
std::optional<Explanation> explain_late_rows(const api::Overview& overview, const api::Object& relation);

/// Keeps `explain_window` up to date as the watermark moves.
class WindowInquiry : public Inquiry {
    Q_OBJECT

public:
    WindowInquiry(PanelContext& context, api::Id view, std::optional<double> end);
};

}  // namespace tideline::widgets
