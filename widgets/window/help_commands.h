#pragma once

#include "help/help_window.h"
#include "window/main_window.h"

namespace tideline::widgets {

/// The Help menu. F1 looks up the word at the caret.
class HelpCommands : public QObject {
public:
    explicit HelpCommands(MainWindow& window);

private:
    HelpWindow& open();
    QString word_at_caret() const;

    MainWindow& window_;
    HelpWindow* help_ = nullptr;  ///< Made when it is first asked for.
};

}  // namespace tideline::widgets
