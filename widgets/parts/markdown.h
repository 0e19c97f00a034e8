#pragma once

#include <QTextDocument>

namespace tideline::widgets {

/// Fills the document, in its own default font and the theme's colours. HTML is shown as text unless it is
/// trusted.
void set_markdown(QTextDocument& document, const QString& markdown, bool trusts_html = false);
/// Shrinks the pictures that are wider than that.
void fit_pictures(QTextDocument& document, int width);

}  // namespace tideline::widgets
