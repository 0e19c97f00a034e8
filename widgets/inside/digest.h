#pragma once

#include "inside/question.h"
#include "sheets/sheet.h"

namespace tideline::widgets {

/// What an answer's rows come to, in words.
struct Digest {
    bool is_empty = true;
    QString count;  ///< For its tab, such as "65 (+14)".
    QString note;
    std::optional<std::size_t> first_change;  ///< The line to bring into view.
};

/// With `is_past`, the sheet's marks are those of one moment. This may read every line.
Digest digest_of(const Sheet& sheet, SheetPart part, std::size_t columns, Question::Reading reading,
                 bool is_past);
/// "JOIN routes USING (origin), in enriched". Both may be null.
QString name_clause(const QString& view, const QString& clause);

}  // namespace tideline::widgets
