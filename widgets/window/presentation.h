#pragma once

#include "window/main_window.h"

namespace tideline::widgets {

/// Presenting: the full screen, and every panel large enough to read across a room.
class Presentation : public QObject {
public:
    explicit Presentation(MainWindow& window);

protected:
    /// Catches the widgets that are made meanwhile.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void present(bool is_on);
    void resize(QWidget& widget, bool is_large) const;

    MainWindow& window_;
};

}  // namespace tideline::widgets
