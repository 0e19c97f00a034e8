// Small dialogs that delete themselves.
#pragma once

#include <QWidget>
#include <functional>

namespace tideline::widgets {

/// Asks for a name, without waiting. `then` gets it, trimmed, unless it is empty or the user cancels.
void ask_for_text(QWidget* parent, const QString& title, const QString& initial,
                  std::function<void(const QString&)> then);

/// Likewise asks before something that cannot be undone. The text is shown as it is.
void ask_to_confirm(QWidget* parent, const QString& title, const QString& text, const QString& verb,
                    std::function<void()> then);

}  // namespace tideline::widgets
