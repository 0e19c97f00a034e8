// What a result says about itself.
#pragma once

#include "sheets/result_source.h"
#include "theme/theme.h"

namespace tideline::widgets {

struct ResultWords {
    QString state;  ///< With a symbol, such as "● Live".
    Ink ink = Ink::Muted;
    QString time;
    QString summary;
    QString emptiness;  ///< To show in place of no lines.
};

/// `on_dates` says that its timeline is a log's own.
ResultWords describe_result(const ResultSource& source, const Statement& statement, SheetPart part,
                            bool is_stalled, bool on_dates);

}  // namespace tideline::widgets
