#pragma once

class QTextDocument;

namespace tideline::widgets {

/// Colours the SQL in a document as the editor does.
void color_sql(QTextDocument& document);

}  // namespace tideline::widgets
